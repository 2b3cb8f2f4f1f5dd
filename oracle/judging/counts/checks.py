"""One table of an answer, held to the truth a part at a time."""

import functools
import itertools
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.base.arrays import Array, Flags, Floats, quiet_floats
from hmm_verify.exact.sums.decisions import too_far
from hmm_verify.exact.sums.floats import UNIT

from ...base.number_text import as_float
from ...formats.sums.answers import TableAnswer
from ...formats.sums.numbers import value_of
from ...model.policy import UNIT_ROUNDOFF, Tolerance
from ..sums.allowance import Allowance, Rounding, stored_error
from ..sums.rounding.profile import SMALLEST_CELL
from ..sums.tables import first_wrong, worst_cell
from ..window import Cell
from .solving import Part, Truth

_UNDERFLOW = {"float64": 1e-270, "float32": 1e-30, "bfloat16": 1e-30, "float16": 1e-3}
"""Baum-Welch in each type may lose a row whose counts add up to less."""

_MOST_LOST = 0.01
"""Of a row's size: the most that its true values may come to, if the answer has only zeros there."""

_PLAINLY_WRONG = 0.1
_LEAST_FLOAT16 = 2.0**-24


class Miss(NamedTuple):
    """One cell."""

    cell: tuple[int, ...]  # in the whole table
    answer: float
    true: float
    is_padding: bool

    @property
    def error(self) -> float:
        """NaN is worst of all."""
        return float(np.nan_to_num(abs(self.answer - self.true), nan=np.inf, posinf=np.inf))


class TableOutcome(NamedTuple):
    """Of one part."""

    key: str
    batch_row: int | None
    n_wrong: int  # cells
    n_wrong_rows: int  # those with a wrong cell, or whose errors add up to too much
    first: Miss  # of the wrong cells, or else the worst
    worst: Miss
    row_error: float  # the most that one row's errors add up to, beyond its digits, in proportion to the row
    error_sum: float  # of all its cells, beyond what printing cut off
    true_sum: float  # of the magnitudes of the true values, without those for which any answer passes
    float_type: str  # the one that `allowance` is for
    allowance: Allowance | None
    is_unused: bool  # whether no path uses any of it


def outcomes(truth: Truth, key: str, table: TableAnswer) -> Iterator[TableOutcome]:
    """The table must have one of the truth's shapes."""
    tolerance = truth.problem.policy.tolerance
    if table.values.size:
        found = (_Check(part, table, tolerance).outcome(key) for part in truth.parts(key, table.values.shape))
        for _, blocks in itertools.groupby(found, lambda outcome: outcome.batch_row):
            yield _joined(list(blocks))


def _joined(blocks: list[TableOutcome]) -> TableOutcome:
    telling = [block for block in blocks if block.n_wrong_rows] or blocks
    with_wrong_cells = [block for block in blocks if block.n_wrong] or blocks
    return max(telling, key=lambda block: block.row_error)._replace(
        n_wrong=sum(block.n_wrong for block in blocks),
        n_wrong_rows=sum(block.n_wrong_rows for block in blocks),
        error_sum=sum(block.error_sum for block in blocks),
        true_sum=sum(block.true_sum for block in blocks),
        first=telling[0].first,
        worst=max((block.worst for block in with_wrong_cells), key=lambda miss: miss.error),
    )


def fits(truth: Truth, key: str, table: TableAnswer) -> bool:
    """Whether it would pass, for a hint. What is plainly wrong is spared the work of an allowance."""
    if key not in truth.forms or table.values.shape not in truth.shapes(key) or truth.is_void:
        return False
    for part in truth.parts(key, table.values.shape):
        check = _Check(part, table, truth.problem.policy.tolerance or "auto")  # not 0, as a replay is not exact
        if not check.errors.sum() <= _PLAINLY_WRONG * check.sizes.sum() or check.outcome(key).n_wrong_rows:
            return False
    return True


class _Check:
    """Its arrays have the part's last axis as columns, and all the others as rows."""

    @quiet_floats
    def __init__(self, part: Part, table: TableAnswer, tolerance: Tolerance) -> None:
        self.part, self.table, self.tolerance = part, table, tolerance
        self.given, self.sizes = self._rows(self._own(table.values)), self._rows(part.sizes)
        self.errors, self.magnitudes = np.abs(self.given - self._rows(part.values)), np.abs(self._rows(part.values))
        self.cut = self._rows(self._own(table.cut)) if isinstance(table.cut, np.ndarray) else table.cut
        self.is_padding = None if part.is_read is None or part.is_read.all() else ~self._rows(part.is_read)
        self.scale = max((abs(float(member.scale)) for member in part.members), default=0) or 1.0
        self._leave_out(part.leeway == np.inf)

    def _own(self, whole: Array) -> Array:
        axis = self.part.batch_axis
        own = whole if axis is None else np.moveaxis(whole, axis, 0)[self.part.row]
        return own[self.part.first_frame : self.part.first_frame + len(self.part.values)]

    def _rows(self, array: Array | float) -> Array:
        shape = self.part.values.shape
        return np.broadcast_to(array, shape).reshape(-1, shape[-1])

    def _leave_out(self, is_free: Flags | bool) -> None:
        if np.any(is_free):
            self.errors[self._rows(is_free)] = self.magnitudes[self._rows(is_free)] = 0

    @quiet_floats
    def outcome(self, key: str) -> TableOutcome:
        rounding, row_error, overfull = None, 0.0, np.zeros(len(self.errors), bool)
        if isinstance(self.tolerance, Fraction):
            wrong = self._past(self.tolerance)
        elif self.part.members:
            rounding, wrong, overfull, row_error = self._past_rounding()
        else:
            wrong = self.errors != 0
        if self.is_padding is not None:
            wrong |= self.is_padding & (self.given != 0)
        wrong_rows, worst = overfull | wrong.any(axis=1), worst_cell(self.errors, wrong)
        unprinted = np.maximum(self.errors - self.cut, 0) if np.any(self.cut) else self.errors
        return TableOutcome(
            key=key,
            batch_row=None if self.part.batch_axis is None else self.part.row,
            n_wrong=int(np.count_nonzero(wrong)),
            n_wrong_rows=int(np.count_nonzero(wrong_rows)),
            first=self._miss(first_wrong(self.errors, wrong, wrong_rows) if wrong_rows.any() else worst),
            worst=self._miss(worst),
            row_error=row_error,
            error_sum=float(unprinted.sum()),
            true_sum=float(self.magnitudes.sum()),
            float_type=rounding.float_type if rounding else "",
            allowance=rounding.widest.unnormalised if rounding else None,
            is_unused=not self.part.members,
        )

    def _miss(self, cell: Cell) -> Miss:
        index = [*map(int, np.unravel_index(cell[0], self.part.values.shape[:-1])), cell[1]]
        true, given = float(self.part.values[tuple(index)]), float(self.given[cell]) + 0.0  # never -0
        true = true if self.errors[cell] else given
        index[0] += self.part.first_frame
        if self.part.batch_axis is not None:
            index.insert(self.part.batch_axis, self.part.row)
        is_padding = self.is_padding is not None and bool(self.is_padding[cell])
        return Miss(tuple(index), given, 0.0 if abs(true) < 1e-270 else true, is_padding)

    def _past(self, tolerance: Fraction) -> Flags:
        """The cells that are proved to be off by more. If there are none, every cell is proved right."""
        part, errors, allowed = self.part, self.errors, as_float(tolerance)
        doubt = part.error * self.sizes + part.floor + 8 * UNIT * (self.sizes + errors)
        wrong: Flags = ~np.isfinite(errors) | (errors - doubt > allowed)
        if wrong.any() and not all(member.sums.is_small for member in part.members):
            return wrong
        doubtful = np.flatnonzero(~wrong & (errors + doubt >= allowed) & (self._rows(part.leeway) < np.inf))
        if len(doubtful):
            items = self._own(self.table.values if self.table.items is None else self.table.items).flat[doubtful]

            def truths(digits: int | None) -> list[Fraction] | None:
                found = part.closely(digits)
                return None if found is None else found.flat[doubtful].tolist()

            is_cheap = all(member.sums.integers_are_cheap for member in part.members)
            claims = [Fraction(value_of(item)) for item in items.tolist()]
            wrong.flat[doubtful] = too_far(claims, tolerance, truths, is_cheap)
        return wrong

    def _past_rounding(self) -> tuple[Rounding, Flags, Flags, float]:
        """A table that several problems share may be off by as much as any of them allows."""
        part, types = self.part, self.table.float_types
        members = sorted(part.members, key=lambda member: -member.sums.n_steps)
        roundings = [each for member in members if (each := member.rounding(self.tolerance, types))]
        if part.divisors is not None:
            self._leave_out(part.divisors < _UNDERFLOW[roundings[0].float_type])

        # A gradient may be rounded once as it is added up, and stored once for each of its two terms.
        unit = float(UNIT_ROUNDOFF[roundings[0].float_type])
        in_proportion = unit + float(2 * stored_error(self.tolerance, types))
        blur = self._rows(part.blur) if np.ndim(part.blur) else part.blur
        beyond = self.errors - self.sizes * (in_proportion + part.error)
        beyond -= self.cut + blur + part.floor + (_LEAST_FLOAT16 if "float16" in types else 0)
        np.maximum(beyond, 0, out=beyond)
        leeway = self._rows(part.leeway) if np.ndim(part.leeway) else 1
        beyond /= leeway * self.scale
        sizes: Floats = self.sizes / self.scale
        row_errors, row_sizes = beyond.sum(axis=1), np.maximum(sizes.sum(axis=1), SMALLEST_CELL)

        # Rounding puts no weight where there is no term. Where all terms have one sign, it never gives the other.
        strays = np.where(sizes == 0, beyond, 0)
        is_reversed = (self.given * np.sign(self._rows(part.values)) < 0) & (self.magnitudes == self.sizes)
        strays[is_reversed] = np.minimum(np.abs(self.given[is_reversed]) / self.scale, beyond[is_reversed])
        # Nor does it take away a whole row, however much is allowed.
        is_lost = (row_errors > _MOST_LOST * row_sizes) & ~self.given.any(axis=1)
        if len(members) > 1:  # each is one more addition. However many there are, they excuse none of the above
            np.maximum(beyond - sizes * ((len(members) - 1) * unit / leeway), 0, out=beyond)
            row_errors = beyond.sum(axis=1)

        @functools.cache
        def wrong_under(allowance: Allowance) -> tuple[Flags, Flags]:
            own = allowance.unnormalised
            cells = ~(beyond <= own.of_cells(sizes)) | own.stray_cells(strays)
            return cells, is_lost | (row_errors > own.of_rows(row_sizes))

        def passes(allowance: Allowance) -> bool:
            return not any(wrong.any() for wrong in wrong_under(allowance))

        rounding = next((each for each in roundings if each.accepting(passes)), None)
        rounding = rounding or max(roundings, key=lambda each: each.widest.row_of_counts)
        return rounding, *wrong_under(rounding.widest), float((row_errors / row_sizes).max())
