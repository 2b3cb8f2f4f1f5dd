"""The wording of findings about totals, tables and posterior paths."""

import math
from fractions import Fraction

from ...base.number_text import rounded_text
from ...base.wording import counted
from ...judging.sums.allowance import SMALLEST_SHARE, Rounding
from ...judging.sums.posterior_path import PosteriorPathFinding
from ...judging.sums.solving import NO_POSTERIORS
from ...judging.sums.tables import Cell, TableCheck, TableFinding
from ...judging.sums.totals import TotalFinding
from ...model.checked import label_texts
from ..layout import columns
from .values import log_text, total_text, value_text


def total_reason(finding: TotalFinding) -> str:
    check = finding.check
    what = "log total" if finding.asked_for_log else "total"
    if check.answer.value is None:
        return check.answer.unreadable
    if not check.solved.possible:
        return f"no path is possible, so the {what} is {_true_total(finding)}"
    if check.error is None:
        return f"the answer is {value_text(check.answer.value)}, and the {what} is {_true_total(finding)}"
    if finding.accepted:
        return f"the {what} is off by {_size(abs(check.error))} nats" if check.error else ""
    return f"the {what} is {_size(abs(check.error))} nats too {'high' if check.error > 0 else 'low'}"


def total_details(finding: TotalFinding) -> list[str]:
    check, value = finding.check, finding.check.answer.value
    if value is None or (finding.accepted and not check.solved.possible):
        return []
    given = ("e^" if check.answer.is_power else "") + value_text(value)
    rows = [["answer", given], ["true", _true_total(finding)]]
    if check.solved.possible:
        allowed = f"{_size(check.allowance)} nats"
        if check.rounding:
            allowed += f" for {_rounding_text(check.rounding)}"
        if check.cut:
            allowed += f", and {_size(check.cut)} for the digits given"
        rows.append(["allowance", allowed])
    return [*columns(rows), *_remedy(finding.passing_type)]


def _true_total(finding: TotalFinding) -> str:
    sums = finding.check.solved.sums
    if sums.is_zero:
        return "-inf" if finding.asked_for_log else "0"
    return log_text(sums.fine_log) if finding.asked_for_log else total_text(sums.fine_log)


def table_reason(finding: TableFinding) -> str:
    check = finding.check
    if finding.verdict == "no-path":
        return NO_POSTERIORS
    if check is None:
        return finding.answer.unreadable or _shape_text(finding)
    if finding.accepted:
        return f"the largest error is {_size(finding.gap)}" if finding.gap else ""
    n_wrong = int(check.wrong.sum())
    verb = "is" if n_wrong == 1 else "are"
    return f"{n_wrong:,} of {counted(check.wrong.size, 'cell')} {verb} wrong, from step {check.first.step:,}"


def _shape_text(finding: TableFinding) -> str:
    expected = f"{counted(finding.problem.n_steps, 'row')} of {counted(finding.solved.sums.width, 'number')}"
    n_rows, width = finding.answer.values.shape
    found = f"{counted(n_rows, 'row')} of {width:,}" if n_rows else "none"
    return f"expected {expected}, found {found}"


def table_details(finding: TableFinding) -> list[str]:
    check = finding.check
    if check is None:
        return []
    cells = {"worst": check.worst} if finding.accepted else {"first": check.first, "worst": check.worst}
    rows = [["", finding.problem.step_noun, finding.problem.label_noun, "answer", "true", "error", "allowance"]]
    rows += [[name, *_cell_row(check, cell)] for name, cell in cells.items()]
    lines = columns(rows)
    if check.rounding:
        share = _size(check.rounding.of_a_share(finding.smoothed))
        lines.append(
            f"a cell may be off by {share} of itself (or of {SMALLEST_SHARE}) for {_rounding_text(check.rounding)}"
        )
        if check.cut.any():
            lines[-1] += ", and by what its digits leave out"
    if finding.accepted and check.wrong.any():
        lines.append("the rows are right once each is divided by its sum, which is within the rounding of the total")
    return [*lines, *_remedy(finding.passing_type)]


def _cell_row(check: TableCheck, cell: Cell) -> list[str]:
    label = label_texts(check.solved.problem, check.answer.base)[cell.column]
    error = float(check.errors[cell])
    pair = [float(table[cell]) for table in (check.answer.values, check.truth)]
    if error < 1e-7:  # repr tells any two floats apart, and adds no digits to those that the solver printed
        values = [repr(value).removesuffix(".0") for value in pair]
    else:
        values = [f"{value:.9g}" for value in pair]
    shown_error = "under 1e-16" if error == 0 and check.wrong[cell] else _size(error)
    return [f"{cell.step:,}", label, *values, shown_error, _size(float(check.allowed[cell]))]


def path_reason(finding: PosteriorPathFinding) -> str:
    if finding.verdict == "no-path":
        return NO_POSTERIORS
    if finding.verdict == "malformed":
        return finding.answer.flaw(finding.problem) or ""
    if finding.verdict == "optimal":
        return ""
    where = f"at {counted(len(finding.steps), 'step')}, from step {finding.steps[0]:,}"
    if finding.verdict == "wrong-tie":
        return f"{finding.solved.tie} picks another of the most probable states {where}"
    return f"another state is more probable {where}"


def path_details(finding: PosteriorPathFinding) -> list[str]:
    path, best = finding.path, finding.solved.posterior_path
    if path is None or best is None or not len(finding.steps):
        return []
    labels = label_texts(finding.problem, finding.answer.base)
    rows = [["", "step", "answer", "posterior", "best", "posterior", "loss"]]
    for name, place in ("first", 0), ("worst", int(finding.losses.argmax())):
        step, loss = int(finding.steps[place]), float(finding.losses[place])
        row = [name, f"{step:,}"]
        for state in path[step], best[step]:
            row += [labels[state], f"{finding.posteriors[step, state]:.9g}"]
        rows.append([*row, "under 1e-16" if loss == 0 and finding.verdict != "wrong-tie" else _size(loss)])
    lines = columns(rows)
    if finding.rounding:
        share = _size(finding.rounding.of_a_share(smoothed=True))
        lines.append(f"allowance: {share} of the answer's posterior, for {_rounding_text(finding.rounding)}")
    elif finding.verdict != "wrong-tie":
        lines.append(f"allowance: {_size(Fraction(finding.problem.policy.allowed))}")
    if finding.passing_rules:
        lines.append(f"it would pass with the tie rule {' or '.join(finding.passing_rules)}")
    return lines


def _rounding_text(rounding: Rounding) -> str:
    return f"{rounding.float_type} rounding over {counted(rounding.sums.trellis.n_steps, 'step')}"


def _remedy(float_type: str | None) -> list[str]:
    return [f"it would pass with tolerance {float_type}"] if float_type else []


def _size(number: Fraction | float) -> str:
    if isinstance(number, float) and not math.isfinite(number):
        return str(number)
    return rounded_text(Fraction(number), 3)
