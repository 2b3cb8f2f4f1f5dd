"""The verdict on a table of posteriors, or of filtering."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.base.arrays import Flags, Floats, quiet_floats
from hmm_verify.exact.sums.decisions import Range, outside
from hmm_verify.exact.sums.floats import TINY, UNIT

from ...base.number_text import as_float, rounded_text
from ...formats.sums.answers import TableAnswer
from ...model.policy import Tolerance
from ..finding import Finding, Verdict
from .allowance import Rounding, stored_error, working_type
from .causes import table_causes
from .solving import SolvedSums

VISIBLE_ERROR = 0.01
"""A pass with a larger error than this, beyond what printing explains, gets a warning."""


class Cell(NamedTuple):
    step: int
    column: int


@dataclass(frozen=True, eq=False)
class TableCheck:
    """An answer of the right shape, to a problem in which some path is possible, held to one tolerance."""

    solved: SolvedSums
    answer: TableAnswer
    smoothed: bool
    tolerance: Tolerance

    @cached_property
    def truth(self) -> Floats:
        table = self.solved.sums.shares(self.smoothed)
        assert table is not None
        return table

    @cached_property
    def rounding(self) -> Rounding | None:
        precision = working_type(self.solved.problem.precision, self.answer.float_types)
        return Rounding.under(self.tolerance, self.solved.sums, precision)

    @cached_property
    def cut(self) -> Floats:
        """What printing or storing may have changed each cell by."""
        return self.answer.cut + self.truth * float(stored_error(self.tolerance, self.answer.float_types))

    @cached_property
    def allowed(self) -> Floats:
        if self.rounding:
            return self.rounding.of_shares(self.truth, self.smoothed) + self.cut
        return np.broadcast_to(as_float(Fraction(self.tolerance)), self.truth.shape)

    @cached_property
    @quiet_floats
    def errors(self) -> Floats:
        errors: Floats = np.abs(self.answer.values - self.truth)
        return errors

    @cached_property
    @quiet_floats
    def wrong(self) -> Flags:
        """Cells that are proved to be off by more than is allowed. If there are none, every cell is proved right."""
        errors, allowed = self.errors, self.allowed
        bound = self.solved.sums.rough_shares(self.smoothed)
        assert bound is not None and bound.table is self.truth
        doubt = bound.error * self.truth + TINY + 8 * UNIT * (self.truth + errors)
        is_finite = np.isfinite(errors)
        wrong: Flags = ~is_finite | (errors - doubt > allowed)
        if not wrong.any() or self.solved.sums.is_small:
            doubtful = np.argwhere(~wrong & (errors + doubt > allowed)).tolist()
            for claim in outside(self.solved.sums, self.smoothed, [self._claim(*cell) for cell in doubtful]):
                wrong[claim.step, claim.column] = True
        return wrong

    def _claim(self, step: int, column: int) -> Range:
        value = self.answer.exact(step, column)
        reach = Fraction(self.allowed[step, column] if self.rounding else self.tolerance)
        return Range(step, column, value - reach, value + reach)

    @cached_property
    def passes(self) -> bool:
        return not self.wrong.any() or self._passes_once_normalised()

    @quiet_floats
    def _passes_once_normalised(self) -> bool:
        """exp(α + β - total) is off by the whole rounding error of the total, which may be past the cap of `auto`.

        That error is nearly the same along a row. So a row may be off by such a factor, if it is right otherwise.
        """
        if not self.rounding or not self.rounding.is_capped:
            return False
        nats = 2 * as_float(self.rounding.of_total)
        row_sums = self.answer.values.sum(axis=1, keepdims=True)
        if nats <= self.rounding.of_a_share(self.smoothed) or not np.all(np.abs(np.log(row_sums)) < nats):
            return False
        normalised = replace(self.answer, values=self.answer.values / row_sums, items=None)
        return not replace(self, answer=normalised).wrong.any()

    @property
    def first(self) -> Cell:
        """Of the wrong cells."""
        return Cell(*divmod(int(self.wrong.argmax()), self.wrong.shape[1]))

    @property
    def worst(self) -> Cell:
        """Of the wrong cells, or of all if none is. NaN is worst of all."""
        errors = np.where(self.wrong, self.errors, -1) if self.wrong.any() else self.errors
        return Cell(*divmod(int(errors.argmax()), errors.shape[1]))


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
        return self.check.first.step if self.check and not self.accepted else None

    @cached_property
    def passing_type(self) -> str | None:
        """A float type that, as the tolerance, would let a wrong table pass, and not just any table."""
        if not self.check or self.accepted:
            return None
        for name in "float64", "float32":
            check = replace(self.check, tolerance=name)
            if check.rounding and check.rounding.of_a_share(self.smoothed) < 1 and check.passes:
                return name
        return None

    @cached_property
    def causes(self) -> list[str]:
        if self.accepted or not self.solved.possible or not self.answer.values.size:
            return []
        causes = table_causes(self.solved, self.answer, self.smoothed)
        return [*causes, "rounding"] if self.passing_type else causes

    @cached_property
    def warning(self) -> str | None:
        check = self.check
        if not (self.accepted and check and check.rounding):
            return None
        error = float((check.errors - check.cut).max())
        if error > VISIBLE_ERROR:
            effect = f"explains a probability that is off by {rounded_text(Fraction(error), 2)}"
        elif check.rounding.of_a_share(self.smoothed) >= 1:
            effect = "could explain almost any table"
        else:
            return None
        return (
            f"{check.rounding.float_type} cannot resolve this problem: its rounding {effect}, so this pass proves "
            "little; normalise each row, or test on shorter sequences"
        )


def judge_table(solved: SolvedSums, answer: TableAnswer, smoothed: bool) -> TableFinding:
    def found(verdict: Verdict, check: TableCheck | None = None) -> TableFinding:
        return TableFinding(
            verdict=verdict, problem=solved.problem, solved=solved, answer=answer, smoothed=smoothed, check=check
        )

    has_its_shape = answer.values.shape == (solved.problem.n_steps, solved.sums.width)
    if not solved.possible and not answer.unreadable and (has_its_shape or not answer.values.size):
        return found("no-path")
    if not has_its_shape:
        return found("malformed")
    check = TableCheck(solved, answer, smoothed, solved.problem.policy.tolerance)
    return found("correct" if check.passes else "wrong-value", check)
