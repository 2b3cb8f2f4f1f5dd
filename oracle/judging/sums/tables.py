"""The verdict on a table of posteriors, or of filtering."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial

import numpy as np

from hmm_verify.exact.base.arrays import Flags, Floats, quiet_floats
from hmm_verify.exact.sums.decisions import Range, outside
from hmm_verify.exact.sums.floats import TINY, UNIT

from ...base.number_text import as_float, rounded_text
from ...formats.sums.answers import TableAnswer
from ..finding import NEAR, Finding
from ..window import Cell
from .allowance import FAR_OFF, STRAY_WEIGHT, Allowance, Check, Rounding, proves_little, stored_error, working_type
from .causes import table_causes
from .rounding.profile import SMALLEST_CELL
from .solving import SolvedSums

VISIBLE_ERROR = 0.01
"""A pass with a larger error than this in one cell, beyond what printing explains, gets a warning."""


@dataclass(frozen=True, eq=False)
class TableCheck(Check):
    """Of an answer of the right shape, to a problem in which some path is possible."""

    answer: TableAnswer
    smoothed: bool

    @cached_property
    def truth(self) -> Floats:
        return self.solved.table(self.smoothed)

    @cached_property
    def cut(self) -> Floats | float:
        """What printing or storing may have changed each cell by."""
        stored = float(stored_error(self.tolerance, self.answer.float_types))
        return self.answer.cut + self.truth * stored if stored else self.answer.cut

    @cached_property
    @quiet_floats
    def errors(self) -> Floats:
        errors: Floats = np.abs(self.answer.values - self.truth)
        return errors

    @cached_property
    @quiet_floats
    def row_errors(self) -> Floats:
        """The sum of each row's errors."""
        sums: Floats = self.errors.sum(axis=1)
        return sums

    @cached_property
    @quiet_floats
    def row_excesses(self) -> Floats:
        """The same, without what printing or storing explains."""
        sums: Floats = np.maximum(self.errors - self.cut, 0).sum(axis=1) if np.any(self.cut) else self.row_errors
        return sums

    @cached_property
    def passes(self) -> bool:
        return self._accepting is not None if self.rounding else not self.wrong.any()

    @cached_property
    def allowance(self) -> Allowance | None:
        """None if the tolerance is a number. For a pass, it may be only as much of an estimate as was needed."""
        return (self._accepting or self.rounding.widest) if self.rounding else None

    @cached_property
    def wrong(self) -> Flags:
        """Cells that are off by more than is allowed. With `passes`, their rows are right once normalised."""
        return self._wrong_cells(self.allowance)

    @cached_property
    def wrong_rows(self) -> Flags:
        """Those that have a wrong cell, or whose errors add up to too much."""
        rows: Flags = np.asarray(self.wrong.any(axis=1))
        return rows | self._overfull_rows(self.allowance) if self.allowance else rows

    def allowed(self, allowance: Allowance | None) -> Floats:
        """For each cell."""
        if allowance:
            return allowance.of_cells(self.truth) + self.cut
        return np.broadcast_to(as_float(Fraction(self.tolerance)), self.truth.shape)

    def is_within_times(self, times: int) -> bool:
        """It looks only at the rows."""
        return self.allowance is not None and bool(self.row_excesses.max() <= times * self.allowance.row_of_counts)

    @cached_property
    def _accepting(self) -> Allowance | None:
        assert self.rounding
        return self.rounding.accepting(self._passes_under)

    @quiet_floats
    def _passes_under(self, allowance: Allowance) -> bool:
        """exp(α + β - total) is off by the whole rounding error of the total, but by nearly the same along a row.

        So a row may be off by such a factor, if it is right otherwise.
        """
        if self.is_right(allowance):
            return True
        row_sums = self.answer.values.sum(axis=1, keepdims=True)
        return bool(np.all(np.abs(np.log(row_sums)) < allowance.factor)) and self._normalised.is_right(allowance)

    @cached_property
    def _normalised(self) -> "TableCheck":
        values = self.answer.values / self.answer.values.sum(axis=1, keepdims=True)
        return replace(self, answer=replace(self.answer, values=values, items=None))

    def is_right(self, allowance: Allowance) -> bool:
        if self.row_errors.max() + self._doubt_of_a_row < min(allowance.cell * SMALLEST_CELL, STRAY_WEIGHT):
            return True  # no cell needs a look of its own
        return not self._overfull_rows(allowance).any() and not self._wrong_cells(allowance).any()

    @quiet_floats
    def _overfull_rows(self, allowance: Allowance) -> Flags:
        """A row with no weight at all is wrong however much is allowed."""
        is_within = self.row_excesses - self._doubt_of_a_row <= allowance.of_rows(1)
        overfull: Flags = ~(is_within & (self.answer.values.sum(axis=1) > 0))
        return overfull

    @quiet_floats
    def _wrong_cells(self, allowance: Allowance | None) -> Flags:
        """They are proved to be off by more than is allowed. If there are none, every cell is proved right."""
        errors, allowed = self.errors, self.allowed(allowance)
        doubt = self._own_error * self.truth + TINY + 8 * UNIT * (self.truth + errors)
        wrong: Flags = ~np.isfinite(errors) | (errors - doubt > allowed)
        if allowance:
            wrong |= allowance.stray_cells(self.strays)
        if not wrong.any() or self.solved.sums.is_small:
            claims = []
            for step, column in np.argwhere(~wrong & (errors + doubt > allowed)).tolist():
                value = self.answer.exact(step, column)
                reach = Fraction(allowed[step, column] if allowance else self.tolerance)
                claims.append(Range(step, column, value - reach, value + reach))
            for claim in outside(self.solved.sums, self.smoothed, claims):
                wrong[claim.step, claim.column] = True
        return wrong

    @cached_property
    def strays(self) -> Floats:
        """The size of each entry that is negative, or that stands where the truth is 0."""
        values = self.answer.values
        return np.where((values < 0) | (self.truth == 0), np.abs(values), 0)

    @property
    def _own_error(self) -> float:
        """Of `truth`, in proportion."""
        truth, bound = self.truth, self.solved.sums.rough_marginals(self.smoothed)
        assert bound is not None and bound.table is truth
        return bound.error

    @property
    def _doubt_of_a_row(self) -> float:
        return self._own_error + len(self.truth.T) * TINY + 16 * UNIT

    @property
    def first(self) -> Cell:
        return first_wrong(self.errors, self.wrong, self.wrong_rows)

    @property
    def worst(self) -> Cell:
        return worst_cell(self.errors, self.wrong)


def first_wrong(errors: Floats, wrong: Flags, wrong_rows: Flags) -> Cell:
    """In the first wrong row: its first wrong cell, or else the one that is furthest off."""
    row = int(wrong_rows.argmax())
    return row, int((wrong if wrong[row].any() else errors)[row].argmax())


def worst_cell(errors: Floats, wrong: Flags) -> Cell:
    """Of the wrong cells, or of all if none is. NaN is worst of all."""
    rivals = np.where(wrong, errors, -1) if wrong.any() else errors
    return divmod(int(rivals.argmax()), len(errors.T))


@dataclass(frozen=True, eq=False, kw_only=True)
class TableFinding(Finding):
    solved: SolvedSums
    answer: TableAnswer
    smoothed: bool
    check: TableCheck | None = None  # None if there is nothing to compare

    @property
    def gap(self) -> Fraction | None:
        largest = float(self.check.errors.max()) if self.check else np.nan
        return Fraction(largest) if np.isfinite(largest) else None

    @property
    def first_difference(self) -> int | None:
        return self.check.first[0] if self.check and not self.accepted else None

    @cached_property
    def passing_type(self) -> str | None:
        """Not one whose worst case could explain any table."""
        if not self.check or self.accepted:
            return None
        roundings = (Rounding(self.solved.sums, name, is_auto=False) for name in ("float64", "float32"))
        return self.check.passing_type(each.float_type for each in roundings if each.worst_case.row < 1)

    @cached_property
    def causes(self) -> list[str]:
        if self.accepted or not self.solved.possible or not self.answer.values.size:
            return []
        allowance = self.check.allowance if self.check else None
        causes = table_causes(self.solved, self.answer, self.smoothed, noise=allowance.row if allowance else 0)
        return [*causes, "rounding"] if self.passing_type else causes

    @cached_property
    def warning(self) -> str | None:
        check = self.check
        if not (self.accepted and check):
            return None
        of_a_row = float(check.row_errors.max())
        row_text = f"a row whose errors add up to {rounded_text(Fraction(of_a_row), 2)}"
        if not check.rounding or not check.allowance:
            if of_a_row > max(FAR_OFF, NEAR * Fraction(check.tolerance)):
                return f"the tolerance is for each cell, so it passes {row_text}"
            return None
        excess = float(check.row_excesses.max())
        of_a_cell = float((check.errors - check.cut).max()) if excess > VISIBLE_ERROR else 0
        if excess > FAR_OFF:
            effect = f"explains {row_text}"
        elif of_a_row > FAR_OFF:
            return f"the answer has so few digits that it passes with {row_text}; print more digits"
        elif of_a_cell > VISIBLE_ERROR:
            effect = f"explains a probability that is off by {rounded_text(Fraction(of_a_cell), 2)}"
        elif check.allowance.row >= 1:
            effect = "could explain almost any table"
        else:
            return None
        return proves_little(check.rounding.float_type, effect, "normalise each row, or test on shorter sequences")


def judge_table(solved: SolvedSums, answer: TableAnswer, smoothed: bool) -> TableFinding:
    found = partial(TableFinding, problem=solved.problem, solved=solved, answer=answer, smoothed=smoothed)
    has_its_shape = answer.values.shape == (solved.problem.n_steps, solved.sums.width)
    if not solved.possible and not answer.unreadable and (has_its_shape or not answer.values.size):
        return found(verdict="no-path")
    if not has_its_shape:
        return found(verdict="malformed")
    precision = working_type(solved.problem.precision, answer.float_types)
    check = TableCheck(solved, solved.problem.policy.tolerance, precision, answer, smoothed)
    return found(verdict="correct" if check.passes else "wrong-value", check=check)
