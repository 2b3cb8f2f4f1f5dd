"""A finding as text that someone can act on. Each kind of finding brings its own wording."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..judging.cells.verdict import CellsFinding
from ..judging.counts.verdict import CountsFinding
from ..judging.faults.catalogue import MEANINGS
from ..judging.finding import FailedRun, Finding
from ..judging.path.verdict import PathFinding
from ..judging.ranking.verdict import ListFinding
from ..judging.sums.posterior_path import PosteriorPathFinding
from ..judging.sums.tables import TableFinding
from ..judging.sums.totals import TotalFinding
from .cells import report as cells_report
from .counts import report as counts_report
from .layout import columns
from .path import report as path_report
from .ranking import report as list_report
from .sums import report as sums_report


class Wording(NamedTuple):
    reason: Callable[[Any], str]  # what follows the verdict on the first line, if anything
    details: Callable[[Any], list[str]]  # the lines after it


_WORDINGS: dict[type[Finding], Wording] = {
    FailedRun: Wording(lambda run: run.reason, lambda run: []),
    PathFinding: Wording(path_report.reason, path_report.details),
    ListFinding: Wording(list_report.reason, list_report.details),
    TotalFinding: Wording(sums_report.total_reason, sums_report.total_details),
    TableFinding: Wording(sums_report.table_reason, sums_report.table_details),
    CellsFinding: Wording(cells_report.reason, cells_report.details),
    CountsFinding: Wording(counts_report.reason, counts_report.details),
    PosteriorPathFinding: Wording(sums_report.path_reason, sums_report.path_details),
}


def headline(finding: Finding) -> str:
    """The verdict and its reason, in one line."""
    reason = _WORDINGS[type(finding)].reason(finding)
    return f"{finding.verdict}: {reason}" if reason else finding.verdict


def report_text(finding: Finding) -> str:
    wording = _WORDINGS[type(finding)]
    lines = [headline(finding), *wording.details(finding)]
    lines += [f"note: {note}" for note in finding.answer.notes]
    if notice := finding.notice:
        lines.append(f"warning: {notice}")
    if finding.causes:
        lines += _cause_lines(finding.causes)
    if finding.error_tail and not finding.accepted:
        lines.append("the solver's last error output:")
        lines += [f"  | {line}" for line in finding.error_tail.split("\n")]
    return "\n".join(lines)


def _cause_lines(causes: Sequence[str]) -> list[str]:
    # Nearly any fault can land on the wrong side of a close call, so there the others get one line.
    main = ["rounding"] if "rounding" in causes and len(causes) > 3 else causes
    lines = ["possible causes:", *columns([[name, MEANINGS[name]] for name in main])]
    if others := [name for name in causes if name not in main]:
        lines.append(f"  on so close a call these fit too: {', '.join(others)}")
    return lines
