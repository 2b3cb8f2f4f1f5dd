"""The verdict on a Viterbi, forward or backward table, and how its wrong cells hang together."""

import decimal
import itertools
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

import numpy as np

from hmm_verify.exact.arithmetic.digits import context, decimal_of
from hmm_verify.exact.arithmetic.terms import Terms
from hmm_verify.exact.arithmetic.weight import ZERO, Weight
from hmm_verify.exact.base.arrays import Array, Flags, quiet_floats
from hmm_verify.exact.sums.path_sums import PathSums

from ...formats.sums.answers import TableAnswer
from ...formats.sums.digits_shown import FEWEST_SHOWN, MATLAB_DIGITS, Digits, digits_of
from ...model.policy import UNIT_ROUNDOFF, Tolerance
from ..finding import Finding, Verdict
from ..sums.allowance import FLOAT64_CAP, NARROW_FLOOR, stored_error, working_type
from ..sums.rounding.chains import ChainProfile
from ..window import Cell
from .solving import DIGITS, SolvedCells, cell_by_cell

_CONTEXT = context(2 * DIGITS)
_DOUBT = Decimal(f"1e{1 - DIGITS}")  # in proportion to a cell, or to 1 if that is more and the cells are logs
_FINEST_CUT = 1e-299  # the reader's cuts are floats, and stop just below this
_MOST_IN_PROPORTION = 0.5
_FURTHEST_FOLLOWED = 10**15  # nats


@dataclass(frozen=True, eq=False)
class CellCheck:
    """An answer of the right shape, held to one tolerance. Its tables are of Decimals, which do not underflow."""

    solved: SolvedCells
    answer: TableAnswer
    tolerance: Tolerance
    _from_own_cells: dict[int, list[Array]] = field(default_factory=dict, init=False)  # by step

    @cached_property
    def given(self) -> Array:
        given = np.empty(self.answer.values.shape, object)
        for cell in np.ndindex(*given.shape):
            value = self.answer.entry(*cell)
            given[cell] = decimal_of(value, _CONTEXT) if isinstance(value, Fraction) else Decimal(value)
        return given

    @cached_property
    def _shown(self) -> Digits | None:
        """None if the answer was not printed."""
        is_printed = isinstance(self.answer.cut, np.ndarray)
        return digits_of(self.answer.items) if is_printed and self.answer.items is not None else None

    @cached_property
    def _own_cut(self) -> Array:
        """Half a unit in the last place of each printed decimal."""
        cut = np.full(self.given.shape, Decimal(0))
        if shown := self._shown:
            places = shown.places[shown.is_decimal].tolist()
            cut[shown.is_decimal] = [Decimal((0, (5,), -each - 1)) for each in places]
        return cut

    @cached_property
    def cut(self) -> Array:
        """What printing may have changed each cell by: to the table's last place, or to its own if it shows enough.

        Plain cells matter in proportion, however small they are. So a 0 is not taken for a rounded one.
        """
        shown = self._shown
        if shown is None:
            return self._own_cut
        of_table = cell_by_cell(Decimal, np.where(self.answer.cut > _FINEST_CUT, self.answer.cut, 0))
        if self.solved.is_log:
            shows_enough = (shown.places >= FEWEST_SHOWN) | (shown.significant >= MATLAB_DIGITS)
        else:
            shows_enough = shown.significant >= FEWEST_SHOWN
            of_table[shown.significant == 0] = Decimal(0)
        return np.where(shows_enough, np.maximum(self._own_cut, of_table), of_table)

    def is_right_as_written(self, cell: Cell) -> bool:
        """A wrong cell may be, if it shows too few digits to be taken as rounded."""
        return bool(self.errors[cell] <= self._own_cut[cell])

    @cached_property
    @quiet_floats
    def rounding(self) -> Array:
        """What a correct solver's rounding can change each cell by, in nats.

        A cell is the total of a shorter problem, so the worst case for a total holds, with the cell's own log.
        """
        problem, logs = self.solved.problem, self.solved.logs.astype(np.float64)
        is_auto = self.tolerance == "auto"
        float_type = working_type(problem.precision, self.answer.float_types) if is_auto else str(self.tolerance)
        unit = float(UNIT_ROUNDOFF[float_type])
        n_roundings, growth, n_states = ChainProfile(PathSums(problem.trellis)).worst_case()
        nats = unit * n_roundings * (growth + np.log(n_states) + 4 - np.minimum(logs, 0))
        if is_auto:
            least = FLOAT64_CAP if float_type == "float64" else NARROW_FLOOR
            nats = np.minimum(nats, np.maximum(least, (problem.n_steps + 4) * unit * abs(logs)))
        nats += float(stored_error(self.tolerance, self.answer.float_types)) * (abs(logs) if self.solved.is_log else 1)
        if not self.solved.is_log:  # or else 0 would pass for any cell
            nats = np.minimum(nats, _MOST_IN_PROPORTION)
        return cell_by_cell(Decimal, np.where(np.isfinite(nats), nats, 0))

    @cached_property
    def allowed(self) -> Array:
        if not isinstance(self.tolerance, str):
            return np.full(self.given.shape, decimal_of(self.tolerance, _CONTEXT))
        with decimal.localcontext(_CONTEXT):
            allowed: Array = self.cut + self.rounding * (1 if self.solved.is_log else self.solved.values)
        return allowed

    @cached_property
    def errors(self) -> Array:
        return _distances(self.given, self.solved.values)

    @cached_property
    def wrong(self) -> Flags:
        """Cells that are proved to be off by more than is allowed. If there are none, every cell is proved right."""
        with decimal.localcontext(_CONTEXT):
            sizes = np.abs(self.solved.values) + (1 if self.solved.is_log else 0)
            doubt = np.where(sizes < np.inf, sizes, 0) * _DOUBT
            wrong: Flags = self.errors > self.allowed + doubt
            doubtful = np.argwhere(~wrong & (self.errors + doubt > self.allowed)).tolist()
        if not wrong.any() or self.solved.is_small:
            for step, state in doubtful:
                wrong[step, state] = self._is_exactly_wrong(step, state)
        return wrong

    def _is_exactly_wrong(self, step: int, state: int) -> bool:
        """A sum of logs with too many terms gets the benefit of the doubt."""
        if self.solved.exact is None:
            return False
        value = self.answer.exact(step, state)
        reach = Fraction(self.allowed[step, state]) if isinstance(self.tolerance, str) else self.tolerance
        low, high = (Terms.of(self._as_weight(bound)) for bound in (value - reach, value + reach))
        is_negative = not self.solved.is_log and value + reach < 0
        return is_negative or not low <= self.solved.exact[step, state] <= high

    def _as_weight(self, value: Fraction) -> Weight:
        return Weight(Fraction(1), value) if self.solved.is_log else Weight(max(value, Fraction(0)))

    @cached_property
    def wrong_cells(self) -> list[Cell]:
        """In the order in which a table is filled."""
        steps = self.solved.recurrence.steps
        return [(step, state) for step in steps for state in np.flatnonzero(self.wrong[step]).tolist()]

    def follows(self, cell: Cell) -> bool:
        """Whether it is what the answer's own cells at the step before would give. Only hints rest on this."""
        step, state = cell
        if step not in self._from_own_cells:
            self._from_own_cells[step] = self._bounds_from_own_cells(step)
        if not (bounds := self._from_own_cells[step]) or self.given[cell].is_nan():
            return False
        with decimal.localcontext(_CONTEXT):
            (least, most), reach = bounds, self._reach(cell)
            return bool(least[state] - reach <= self.given[cell] <= most[state] + reach)

    def _bounds_from_own_cells(self, step: int) -> list[Array]:
        """A cell grows with those that it comes from, so the least that they may stand for gives the least."""
        solved = self.solved
        before = step - solved.recurrence.steps.step
        if before not in solved.recurrence.steps:
            return []
        bounds = []
        with decimal.localcontext(solved.numbers.context):
            if not all(value == -np.inf or abs(value) < _FURTHEST_FOLLOWED for value in self.given[before]):
                return []
            if all(value == (-np.inf if solved.is_log else 0) for value in self.given[before]):
                return []  # going on from nothing but zeros shows no working
            ranges = [self._stands_for((before, state)) for state in range(solved.problem.n_states)]
            for own in zip(*ranges, strict=True):
                weights = [self._as_weight(Fraction(value)) if value.is_finite() else ZERO for value in own]
                numbers = np.fromiter(map(solved.numbers.of, weights), object)
                bounds.append(solved.as_asked(solved.recurrence.cells(step, numbers)))
        return bounds

    def _stands_for(self, cell: Cell) -> list[Decimal]:
        """The least and the most that its writer may have gone on with: as it is written, or before it was rounded."""
        given = self.given[cell]
        if self.wrong[cell]:
            return [given - self._reach(cell), given + self._reach(cell)]
        return sorted([given, self.solved.values[cell]])

    def _reach(self, cell: Cell) -> Decimal:
        given: Decimal = self.given[cell]
        in_proportion = Decimal("1e-9") if self.solved.problem.score_type == "float64" else Decimal("1e-5")
        reach: Decimal = self.cut[cell] + (abs(given) * in_proportion if given.is_finite() else 0)
        return reach

    def is_like(self, table: Array) -> bool:
        """Whether the answer could be this other table of Decimals."""
        with decimal.localcontext(_CONTEXT):
            distances = _distances(self.given, table)
            return all(distances[cell] <= self._reach(cell) for cell in np.ndindex(*table.shape))


def _distances(one: Array, other: Array) -> Array:
    """Infinite where either is NaN, and 0 between equal infinities."""

    def distance(first: Decimal, second: Decimal) -> Decimal:
        if first.is_finite() and second.is_finite():
            return _CONTEXT.subtract(first, second).copy_abs()
        return Decimal(0 if first.compare_total(second) == 0 and not first.is_nan() else "Infinity")

    return cell_by_cell(distance, one, other)


@dataclass(frozen=True, eq=False, kw_only=True)
class CellsFinding(Finding):
    solved: SolvedCells
    answer: TableAnswer
    check: CellCheck | None = None  # None if there is nothing to compare

    @property
    def gap(self) -> Fraction | None:
        largest = self.check.errors.max() if self.check else None
        return Fraction(largest) if largest is not None and largest.is_finite() else None

    @property
    def first_difference(self) -> int | None:
        return self.check.wrong_cells[0][0] if self.check and not self.accepted else None

    @cached_property
    def slips(self) -> list[Cell]:
        """The first wrong cell, and the others that do not follow from the answer's own earlier cells.

        Of a large table, only the first of the others is sought.
        """
        if not self.check or self.accepted:
            return []
        first, *others = self.check.wrong_cells
        slips = itertools.filterfalse(self.check.follows, others)
        return [first, *itertools.islice(slips, None if self.solved.is_small else 1)]

    @cached_property
    def passing_type(self) -> str | None:
        """A float type that, as the tolerance, would let a wrong table pass."""
        if not self.check or self.accepted:
            return None
        passing = (name for name in ("float64", "float32") if not replace(self.check, tolerance=name).wrong.any())
        return next(passing, None)

    @cached_property
    def causes(self) -> list[str]:
        from .causes import cell_causes

        return [] if self.accepted else cell_causes(self)


def judge_cells(solved: SolvedCells, answer: TableAnswer) -> CellsFinding:
    """A table is defined even if no path is possible."""
    check = CellCheck(solved, answer, solved.problem.policy.tolerance) if answer.has(solved.shape()) else None
    verdict: Verdict = "malformed" if check is None else "wrong-value" if check.wrong.any() else "correct"
    return CellsFinding(verdict=verdict, problem=solved.problem, solved=solved, answer=answer, check=check)
