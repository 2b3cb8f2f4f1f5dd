"""The wording of a finding about a Viterbi, forward or backward table, for a student who has not read the manual."""

from fractions import Fraction

from ...base.number_text import rounded_text
from ...base.wording import counted, shortened
from ...judging.cells.verdict import CellCheck, CellsFinding
from ...judging.window import Cell, observed_texts, row_titles
from ..notation import Notation
from ..sums.report import remedy_lines, shape_reason
from ..sums.values import cell_text

_MOST_WAYS = 12  # that are written out


def reason(finding: CellsFinding) -> str:
    check = finding.check
    if check is None:
        return shape_reason(finding.answer, finding.solved.shape())
    if finding.accepted:
        return ""
    n_wrong = len(check.wrong_cells)
    return f"{n_wrong:,} of {counted(check.wrong.size, 'cell')} {'is' if n_wrong == 1 else 'are'} wrong"


def details(finding: CellsFinding) -> list[str]:
    check = finding.check
    if check is None or finding.accepted:
        return []
    first, *other_slips = finding.slips
    n_later = len(check.wrong_cells) - 1
    lines = _cell_lines("the first wrong cell", check, first)
    if isinstance(check.tolerance, Fraction):
        lines.append(f"  a cell may be off by {rounded_text(check.tolerance)}")
    elif check.is_right_as_written(first):
        enough = "two decimal places" if finding.solved.is_log else "two significant digits"
        lines.append(f"  that may be rounding, but it has too few digits to judge; give at least {enough}")
    elif check.follows(first):
        lines.append("  it does follow from the rounded numbers before it, so keep more digits as you go")
    if not n_later:
        lines.append("every other cell is right")
    elif not other_slips:
        cells = "other wrong cell follows" if n_later == 1 else f"other {n_later:,} wrong cells follow"
        lines.append(f"the {cells} from that one slip: the working after it is right")
    else:
        lines.append(_slips_text(len(other_slips), n_later) if finding.solved.is_small else "it is not the only slip")
        lines += _cell_lines("the next slip", check, other_slips[0])[:1]
    return [*lines, *remedy_lines(finding.passing_type)]


def _slips_text(n_slips: int, n_wrong: int) -> str:
    """Of the wrong cells after the first."""
    text = f"{counted(n_slips, 'more wrong cell')} {'does' if n_slips == 1 else 'do'} not follow from it"
    if n_following := n_wrong - n_slips:
        text += f", and {n_following:,} {'is' if n_following == 1 else 'are'} only carried on from earlier ones"
    return text


def _cell_lines(name: str, check: CellCheck, cell: Cell) -> list[str]:
    from .arithmetic import Arithmetic  # sympy is slow to import

    (step, state), solved, base = cell, check.solved, check.answer.base
    problem = solved.problem
    title = row_titles(problem, base)[state]
    place = f"{title if problem.states else f'state {title}'} at {problem.step_noun} {step:,}"
    observed = [f", observing {text}" for text in observed_texts(problem, base, range(step, step + 1))]
    place += f" (the {_ordinal(step + 1)}{''.join(observed)})"  # students may count from 1
    given, true = _as_fractions(check, cell) or _told_apart(check, cell)
    lines = [f"{name} is {place}: it has {given}, and should have {true}"]
    working = solved.working(step, state)
    if sum(1 for way in working.ways if way.weight) <= _MOST_WAYS:
        equation = Arithmetic(Notation.of(problem, solved.is_log)).equation(working, solved.algorithm == "viterbi")
        lines.append(f"  {equation}")
    return lines


def _ordinal(number: int) -> str:
    ending = "th" if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number:,}{ending}"


def _as_fractions(check: CellCheck, cell: Cell) -> tuple[str, str] | None:
    """The answer's cell and the true one, if the first was typed as a fraction and the second is a short one."""
    word = None if check.answer.items is None else check.answer.items[cell]
    if not (isinstance(word, str) and "/" in word):
        return None
    true = Notation(in_fractions=True, in_logs=check.solved.is_log).exact_text(check.solved.weight(*cell))
    return (shortened(word), true) if true else None


def _told_apart(check: CellCheck, cell: Cell) -> tuple[str, str]:
    """The answer's cell and the true one, with enough digits to differ."""
    for digits in 6, 12, 20, 36:
        given, true = (cell_text(table[cell], digits) for table in (check.given, check.solved.values))
        if given != true:
            break
    return given, true
