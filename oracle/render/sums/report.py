"""The wording of findings about totals, tables and posterior paths."""

import math
from fractions import Fraction

import numpy as np

from ...base.number_text import rounded_text
from ...base.wording import counted
from ...formats.sums.answers import Shape, TableAnswer
from ...judging.finding import NEAR
from ...judging.sums.allowance import Rounding
from ...judging.sums.posterior_path import PosteriorPathFinding
from ...judging.sums.rounding.profile import SMALLEST_CELL
from ...judging.sums.solving import NO_POSTERIORS
from ...judging.sums.tables import TableCheck, TableFinding
from ...judging.sums.totals import TotalFinding
from ...judging.window import Cell
from ...model.checked import label_texts
from ..layout import columns
from .values import true_total_text, value_text

_MOST_TIMES = 100  # an error of more times the allowance has nothing to do with rounding


def total_reason(finding: TotalFinding) -> str:
    check = finding.check
    what = "log total" if finding.asked_for_log else "total"
    if check.answer.value is None:
        return check.answer.unreadable
    if not check.solved.possible:
        return f"no path is possible, so the {what} is {_true_total(finding)}"
    if finding.has_few_digits:
        return f"{value_text(check.answer.value)} has too few digits to show that it is the {what}; give more"
    if check.error is None:
        return f"the answer is {value_text(check.answer.value)}, and the {what} is {_true_total(finding)}"
    if finding.accepted:
        return f"the {what} is off by {size_text(abs(check.error))} nats" if check.error else ""
    return f"the {what} is {size_text(abs(check.error))} nats too {'high' if check.error > 0 else 'low'}"


def total_details(finding: TotalFinding) -> list[str]:
    check, value = finding.check, finding.check.answer.value
    if value is None or (finding.accepted and not check.solved.possible):
        return []
    given = ("e^" if check.answer.is_power else "") + value_text(value)
    rows = [["answer", given], ["true", _true_total(finding)]]
    rounding, lines = check.rounding, []
    if check.solved.possible and (not rounding or check.is_within_times(NEAR)):
        allowed = f"{size_text(check.allowance)} nats"
        if rounding:
            allowed += f" {_rounding_text(rounding, finding.accepted)}"
        if check.cut:
            allowed += f", and {size_text(check.cut)} for the digits given"
        rows.append(["allowance", allowed])
    if rounding and rounding.is_estimated and not finding.accepted and check.is_within_times(_MOST_TIMES):
        lines = _comparison_lines("the error", abs(check.error or Fraction(0)), rounding.losses.total, rounding)
    return [*columns(rows), *lines, *remedy_lines(finding.passing_type)]


def _true_total(finding: TotalFinding) -> str:
    return true_total_text(finding.check.solved.all_paths, finding.asked_for_log)


def table_reason(finding: TableFinding) -> str:
    check = finding.check
    if finding.verdict == "no-path":
        return NO_POSTERIORS
    if check is None:
        return shape_reason(finding.answer, finding.solved.shape())
    if finding.accepted:
        return f"the largest error is {size_text(finding.gap)}" if finding.gap else ""
    where = f"from step {finding.first_difference:,}"
    if n_wrong := int(check.wrong.sum()):
        return f"{n_wrong:,} of {counted(check.wrong.size, 'cell')} {'is' if n_wrong == 1 else 'are'} wrong, {where}"
    return f"the errors add up to too much in {check.wrong_rows.sum():,} of {counted(len(check.wrong), 'row')}, {where}"


def shape_reason(answer: TableAnswer, shape: Shape) -> str:
    """Why a table is malformed."""
    expected = f"{counted(shape.n_steps, 'row')} of {counted(len(shape.labels), 'number')},"
    if shape.either_way:
        expected += " or a row for each state after its name;"
    n_rows, width = answer.values.shape
    found = f"{counted(n_rows, 'row')} of {width:,}" if n_rows else "none"
    return answer.unreadable or f"expected {expected} found {found}"


def table_details(finding: TableFinding) -> list[str]:
    check = finding.check
    if check is None:
        return []
    cells = {"worst": check.worst} if finding.accepted else {"first": check.first, "worst": check.worst}
    shows_allowance = not check.rounding or finding.accepted or (check.is_within_times(NEAR) and not _is_stray(check))
    rows = [["", finding.problem.step_noun, finding.problem.label_noun, "answer", "true", "error", "allowance"]]
    rows += [[name, *_cell_row(check, cell)] for name, cell in cells.items()]
    lines = columns([row if shows_allowance else row[:-1] for row in rows])
    if not finding.accepted:
        lines += _wrong_row_lines(check)
    if check.rounding and check.allowance and shows_allowance:
        cell, row = size_text(check.allowance.cell), size_text(check.allowance.row)
        line = f"a cell may be off by {cell} of itself (or of {SMALLEST_CELL}), and a row by {row} in all,"
        line += f" {_rounding_text(check.rounding, finding.accepted)}"
        lines.append(f"{line}, and by what the digits leave out" if np.any(check.cut) else line)
    if finding.accepted and check.wrong_rows.any():
        lines.append("the rows are right once each is divided by its sum, which is within the rounding of the total")
    return [*lines, *remedy_lines(finding.passing_type)]


def _wrong_row_lines(check: TableCheck) -> list[str]:
    """What the cells that are shown do not tell."""
    step, lines = int(check.row_errors.argmax()), []
    error, rounding = float(check.row_errors[step]), check.rounding
    if not rounding or not math.isfinite(error):
        return []
    if error > 3 * check.errors[step].max():
        entries = check.answer.values[step].sum()
        lines.append(f"at step {step:,} the errors add up to {size_text(error)}, and the entries to {entries:.6g}")
    if _is_stray(check):
        lines.append("rounding excuses no negative entry, and no weight where the truth is 0")
    elif rounding.is_estimated and check.is_within_times(_MOST_TIMES):
        lost = max(rounding.losses.row, math.expm1(min(rounding.losses.total, 1)))
        lines += _comparison_lines("the worst row's error", error, lost, rounding)
    return lines


def _is_stray(check: TableCheck) -> bool:
    """Whether a cell that is shown is negative, or has weight where the truth is 0."""
    return bool(check.strays[check.worst] or check.strays[check.first])


def _comparison_lines(what: str, error: Fraction | float, lost: float, rounding: Rounding) -> list[str]:
    """`lost` is the same kind of error, from the correct solvers that were replayed."""
    if not 0 < 2 * lost < error:
        return []
    times = float(rounded_text(Fraction(error) / Fraction(lost), 2))
    return [f"{what} is {times:,.0f} times what correct {rounding.float_type} solvers lose here"]


def _cell_row(check: TableCheck, cell: Cell) -> list[str]:
    label = label_texts(check.solved.problem, check.answer.base)[cell[1]]
    texts = cell_texts(float(check.answer.values[cell]), float(check.truth[cell]), bool(check.wrong[cell]))
    return [f"{cell[0]:,}", label, *texts, size_text(float(check.allowed(check.allowance)[cell]))]


def cell_texts(answer: float, true: float, is_wrong: bool) -> list[str]:
    """Those two, and the error."""
    error = abs(answer - true)
    # repr tells any two floats apart, and adds no digits to those that the solver printed.
    values = [repr(value).removesuffix(".0") if error < 1e-7 else f"{value:.9g}" for value in (answer, true)]
    return [*values, "under 1e-16" if error == 0 and is_wrong else size_text(error)]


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
        rows.append([*row, "under 1e-16" if loss == 0 and finding.verdict != "wrong-tie" else size_text(loss)])
    lines = columns(rows)
    if finding.allowance and finding.is_close:
        proportion, float_type = size_text(finding.allowance.cell), finding.problem.score_type
        lines.append(f"allowance: {proportion} of the answer's posterior, for {float_type} rounding")
    elif not finding.allowance and finding.verdict != "wrong-tie":
        lines.append(f"allowance: {size_text(Fraction(finding.problem.policy.allowed))}")
    if finding.passing_rules:
        lines.append(f"it would pass with the tie rule {' or '.join(finding.passing_rules)}")
    return lines


def _rounding_text(rounding: Rounding, has_passed: bool) -> str:
    """It follows an allowance. An estimate is worked out only as far as a pass needs."""
    text = f"for {rounding.float_type} rounding over {counted(rounding.sums.n_steps, 'step')}"
    return f"or more, {text}" if has_passed and rounding.is_estimated else text


def remedy_lines(float_type: str | None) -> list[str]:
    return [f"it would pass with tolerance {float_type}"] if float_type else []


def size_text(number: Fraction | float) -> str:
    if isinstance(number, float) and not math.isfinite(number):
        return str(number)
    return rounded_text(Fraction(number), 3)
