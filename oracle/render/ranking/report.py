"""What a report says about a list of paths. Ranks count from 1."""

from hmm_verify.exact.base.arrays import Ints

from ...base.number_text import rounded_text
from ...base.wording import counted, shortened
from ...formats.path.answers import reader_for
from ...judging.ranking.order import Overtaking
from ...judging.ranking.verdict import ListFinding
from ..numbers import worse_text
from ..path import report as path_report

_MOST_PATH = 400  # characters


def reason(finding: ListFinding) -> str:
    rank = f"rank {finding.place + 1:,}"
    if finding.fault == "unreadable":
        return finding.answer.unreadable
    if finding.fault == "repeat":
        return f"{rank} repeats rank {finding.repeated + 1:,}"
    if finding.fault == "padding":
        return f"{rank} is an impossible path used as padding: {_how_many(finding)}"
    if finding.fault == "count":
        return f"expected {counted(len(finding.solved.paths), 'path')}, found {len(finding.paths) or 'none'}"
    if finding.fault == "tie":
        rule, step = finding.problem.policy.tie, f"{finding.problem.step_noun} {finding.first_difference}"
        return f"{rank} has the right weight, but {rule} puts another path there, first differing at {step}"
    if finding.entry:
        return f"{rank}: {path_report.reason(finding.entry)}"
    if finding.overtaking:
        return _overtaking_reason(finding, finding.overtaking)
    if finding.verdict == "no-path":
        return "no path is possible, and none is listed"
    if finding.order and finding.gap:
        ranks = counted(len(finding.order.errors), "rank")
        return f"the weight is off at {ranks}, by up to {rounded_text(finding.gap)} nats, which the tolerance allows"
    return ""


def details(finding: ListFinding) -> list[str]:
    if finding.accepted or finding.fault == "unreadable":
        return []
    if finding.verdict == "wrong-score" and finding.entry:
        return path_report.details(finding.entry)
    overtaking, close_loss = finding.overtaking, None
    if overtaking:
        close = path_report.is_close(overtaking.loss.ratio.log, overtaking.allowed, finding.remedies)
        lines, close_loss = _overtaking_lines(finding, overtaking, close), finding.gap if close else None
    else:
        lines = path_report.comparison(finding.comparison) if finding.comparison else _list_lines(finding)
    ties = "every rank has the right weight" if finding.fault == "tie" else None
    return lines + path_report.remedy_lines(finding.problem, finding.remedies, close_loss, ties)


def _how_many(finding: ListFinding) -> str:
    """For a problem with fewer possible paths than were asked for."""
    count = len(finding.solved.paths)
    if count == 0:
        return "no path is possible, so the list should be empty"
    return f"only {counted(count, 'path')} {'is' if count == 1 else 'are'} possible, so the list should end there"


def _list_lines(finding: ListFinding) -> list[str]:
    """For an answer that is not distinct possible paths, as many as there should be."""
    lines, n_true, n_listed = [], len(finding.solved.paths), len(finding.paths)
    if finding.fault == "padding":
        if finding.entry and finding.entry.verdict == "impossible":
            lines.append(path_report.reason(finding.entry))
    elif n_true < min(n_listed, finding.solved.top):
        lines.append(_how_many(finding))
    is_readable = finding.entry is None or finding.entry.verdict != "malformed"
    if is_readable and finding.left_out is not None:
        lines.append(_path_line(finding, "the best path that is left out", finding.left_out))
    return lines


def _overtaking_reason(finding: ListFinding, overtaking: Overtaking) -> str:
    worse = f"rank {overtaking.place + 1:,} is {worse_text(finding.problem, overtaking.loss.ratio.log)} than"
    later = finding.place_in_answer(overtaking.loss.best)
    if later is None:
        return f"{worse} a path that is left out"
    return f"the order is wrong: {worse} rank {later + 1:,}"


def _overtaking_lines(finding: ListFinding, overtaking: Overtaking, close: bool) -> list[str]:
    assert finding.comparison
    what = "between these two paths"
    if overtaking.loss.ratio.log <= overtaking.allowed:
        what += "; but a part of the answer's path loses more than rounding explains there"
    return [
        _path_line(finding, "the better path", overtaking.loss.best),
        *path_report.comparison(finding.comparison, title="better"),
        *path_report.allowance_lines(finding.problem, overtaking.allowed, "at each rank", what, close),
    ]


def _path_line(finding: ListFinding, title: str, path: Ints) -> str:
    place = finding.true_place(path)
    text = reader_for(finding.problem, finding.answer.base).written(finding.problem.labels_of(path), " ")
    if place is not None:
        title += f", whose true rank is {place + 1:,}"
    return f"{title}: {shortened(text, _MOST_PATH)}"
