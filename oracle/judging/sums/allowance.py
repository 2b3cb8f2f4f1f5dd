"""How far rounding may put a correct solver's total or table from the truth. See docs/sums-rounding.md.

A float type as the tolerance allows the proved worst case. `auto` allows no more than what correct solvers really lose.
Both depend on the problem and the type, and never on the answer.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.arithmetic.table import LARGEST_FLOAT
from hmm_verify.exact.base.arrays import Flags, Floats
from hmm_verify.exact.graphs.sums import GraphSums
from hmm_verify.exact.sums.lattice_sums import LatticeSums
from hmm_verify.exact.sums.path_sums import PathSums

from ...base.number_text import as_float, rounded_text
from ...model.policy import UNIT_ROUNDOFF, Tolerance
from ..finding import NEAR
from .rounding.chains import ChainProfile
from .rounding.graphs import GraphProfile
from .rounding.profile import SMALLEST_CELL, Losses, Profile
from .solving import SolvedSums

FLOAT64_CAP = 5e-5
NARROW_FLOOR = 1e-3
"""`auto` is never stricter than these, unless the worst case is: in nats for a total, and in proportion for a table."""

SIGMAS = 4
TIMES_REPLAYED = 3
MOST_UNREPLAYED = 0.1  # only a replay can show that a table whose rows sum to 1 may be further off than this
MOST_UNREPLAYED_COUNTS = 0.25  # and likewise a row of counts

STRAY_WEIGHT = 1e-4
"""In one row, the most that may be negative, or lie where the truth is 0."""

FAR_OFF = Fraction(1, 10)
"""A pass gets a warning if a total is off by more nats than this, or the errors of a row add up to more."""

MOST_WORK = 2 * 10**7
"""For one sweep of a replay, in additions of two logs."""

_GLANCE_WORK = 5 * 10**5
_HOPELESS = 30  # times the estimate from a glance
_LARGEST_REPLAYED = 2**50  # at a larger log total, the float64 that a replay is compared with is lost too

_OWN_ERROR = 1e-9  # so much of our own sweep's bound may be added, which spares a second sweep in decimals
_MOST_NATS = 100  # keeps a proportion within the floats


class Allowance(NamedTuple):
    total: Fraction  # in nats
    cell: float  # in proportion to the cell
    row: float  # for the sum of a row's errors, in proportion to the row's sum
    factor: float  # in nats: a whole row may first be off by this much, as exp(α + β - total) is
    row_of_counts: float  # like `row`, for counts and gradients, whose rows cannot be divided by their sums
    unit: float  # the type's unit roundoff

    @property
    def unnormalised(self) -> "Allowance":
        """For counts and gradients."""
        return self._replace(cell=self.cell + _proportion(self.factor), row=self.row_of_counts, factor=0)

    def of_cells(self, sizes: Floats) -> Floats:
        return np.maximum(sizes, SMALLEST_CELL) * self.cell + 2 * self.unit

    def of_rows(self, sizes: Floats | float) -> Floats:
        allowed: Floats = np.asarray(sizes) * self.row + 2 * self.unit
        return allowed

    def stray_cells(self, strays: Floats) -> Flags:
        """Those that are to blame in rows with too much stray weight."""
        most = STRAY_WEIGHT + 2 * self.unit
        blamed: Flags = (strays.sum(axis=1, keepdims=True) > most) & (strays > most / strays.shape[1])
        return blamed


@dataclass(frozen=True, eq=False)
class Rounding:
    """For a problem in which some path is possible."""

    sums: LatticeSums
    float_type: str
    is_auto: bool
    _tried: list[Allowance] = field(default_factory=list, repr=False)

    @classmethod
    def under(cls, tolerance: Tolerance, sums: LatticeSums, precision: str) -> "Rounding | None":
        """None if the tolerance is a number."""
        if not isinstance(tolerance, str):
            return None
        return cls(sums, precision, True) if tolerance == "auto" else cls(sums, tolerance, False)

    def accepting(self, passes: Callable[[Allowance], bool]) -> Allowance | None:
        """An allowance under which an answer passes. Cheap ones are tried first, and larger, costlier ones after."""
        for allowance in self._growing(passes):
            self._tried.append(allowance)
            if passes(allowance):
                return allowance
        return None

    @property
    def widest(self) -> Allowance:
        """The last that was tried, which is the one to report a failure with."""
        if not self._tried:
            self.accepting(lambda _: False)
        return self._tried[-1]

    @cached_property
    def full_estimate(self) -> Allowance:
        return self._estimate(self._repeats, self.losses)

    @property
    def is_estimated(self) -> bool:
        """Whether it follows what correct solvers lose."""
        return self.is_auto and self.float_type != "float64"

    @cached_property
    def losses(self) -> Losses:
        return self._replayed(MOST_WORK)

    @cached_property
    def worst_case(self) -> Allowance:
        """u × R × (M + 3) for a total."""
        log, unit = self.sums.rough_log, UNIT_ROUNDOFF[self.float_type]
        n_roundings, growth, n_states = self._profile.worst_case()
        size = Fraction(min(growth + math.log(n_states) + 4, LARGEST_FLOAT)) - min(log.middle, Fraction(0))
        total = unit * n_roundings * size + min(2 * log.radius, Fraction(_OWN_ERROR))
        proportion = _proportion(2 * unit * n_roundings * (size - Fraction(math.log(SMALLEST_CELL))))
        proportion += min(6 * as_float(log.radius), _OWN_ERROR)
        return Allowance(_rounded_up(total), proportion, proportion, 0, proportion, float(unit))

    def _growing(self, passes: Callable[[Allowance], bool]) -> Iterator[Allowance]:
        if not self.is_auto:
            yield self.worst_case
        elif self.float_type == "float64":
            of_sums = (self.sums.n_steps // 2 + 4) * UNIT_ROUNDOFF["float64"] * abs(self.sums.rough_log.middle)
            total = max(Fraction(str(FLOAT64_CAP)), of_sums)
            yield self._capped(total, FLOAT64_CAP, FLOAT64_CAP, 2 * as_float(total), MOST_UNREPLAYED_COUNTS)
        else:
            yield self._estimate(self._profile.fewest_repeats(), Losses())
            if self.worst_case.cell > NARROW_FLOOR:
                yield self._estimate(self._repeats, Losses())
                yield self.full_estimate if self._profile.work <= _GLANCE_WORK else self._after_a_glance(passes)

    def _after_a_glance(self, passes: Callable[[Allowance], bool]) -> Allowance:
        """A long replay is spared if a short one shows that the answer is hopeless."""
        rough = self._estimate(self._repeats, self._replayed(_GLANCE_WORK))
        generous = Allowance._make(amount * _HOPELESS for amount in rough)._replace(unit=rough.unit)
        return self.full_estimate if passes(generous) else rough

    def _replayed(self, most_work: int) -> Losses:
        if abs(self._log) > _LARGEST_REPLAYED:
            return Losses()
        return self._profile.replayed_losses(self._log, self.float_type, most_work)

    def _estimate(self, repeats: float, losses: Losses) -> Allowance:
        """The larger of some standard deviations, and some times what the replayed solvers lost."""
        variance, spacing = (repeats + 3 * self.sums.n_steps + 3) / 12, self._spacing(losses.largest_sum)
        nats = max(SIGMAS * spacing * math.sqrt(variance), NARROW_FLOOR)
        proportion = min(nats, MOST_UNREPLAYED)
        total, cell, row = (TIMES_REPLAYED * lost for lost in (losses.total, losses.cell, losses.row))
        drift = total + 2 * spacing if total else 0  # a replay does not form α + β - total, which is rounded too
        most_of_counts = max(MOST_UNREPLAYED_COUNTS, _proportion(drift), row)
        total = min(max(nats, total, TIMES_REPLAYED * losses.guessed_total), LARGEST_FLOAT)
        cell, row = max(proportion, _proportion(cell)), max(proportion, row)
        return self._capped(Fraction(str(total)), cell, row, total, most_of_counts)

    def _capped(self, total: Fraction, cell: float, row: float, factor: float, most_of_counts: float) -> Allowance:
        most = self.worst_case
        factor = min(factor, 2 * as_float(most.total)) if row < most.row else 0
        total, cell, row = min(_rounded_up(total), most.total), min(cell, most.cell), min(row, most.row)
        return Allowance(total, cell, row, factor, min(max(row, _proportion(factor)), most_of_counts), most.unit)

    def _spacing(self, largest_sum: float = 0) -> float:
        """Between the type's numbers, at the largest forward value."""
        size = max(largest_sum, min(abs(self._log), 1e300), 1)
        return math.ldexp(float(UNIT_ROUNDOFF[self.float_type]), math.frexp(size)[1])

    @cached_property
    def _repeats(self) -> float:
        return self._profile.repeats(self._spacing())

    @cached_property
    def _profile(self) -> Profile:
        if isinstance(self.sums, GraphSums):
            return GraphProfile(self.sums)
        assert isinstance(self.sums, PathSums)
        return ChainProfile(self.sums)

    @property
    def _log(self) -> float:
        return as_float(self.sums.rough_log.middle)


@dataclass(frozen=True, eq=False)
class Check(ABC):
    """A total or a table, held to one tolerance."""

    solved: SolvedSums
    tolerance: Tolerance
    precision: str  # what `auto` takes the solver to work in

    @cached_property
    def rounding(self) -> Rounding | None:
        return Rounding.under(self.tolerance, self.solved.all_paths, self.precision)

    @property
    @abstractmethod
    def passes(self) -> bool: ...

    @abstractmethod
    def is_within_times(self, times: int) -> bool:
        """Whether it would pass with so many times the allowance of a float type."""

    def passing_type(self, float_types: Iterable[str] = ("float64", "float32")) -> str | None:
        """The first that, as the tolerance, would pass a wrong answer, if its solvers really lose as much."""
        for name in float_types:
            usual = replace(self, tolerance="auto", precision=name)
            if replace(self, tolerance=name).passes and (
                usual.passes or (name == "float64" and usual.is_within_times(NEAR))  # its cap is no estimate
            ):
                return name
        return None


def _proportion(nats: Fraction | float) -> float:
    return math.expm1(min(nats, _MOST_NATS))


def _rounded_up(nats: Fraction) -> Fraction:
    return Fraction(rounded_text(nats, 2, up=True)) if nats else nats


def proves_little(float_type: str, effect: str, advice: str = "test on shorter sequences") -> str:
    """The warning on a pass that rests on a large allowance."""
    return f"{float_type} cannot resolve this problem: its rounding {effect}, so this pass proves little; {advice}"


def working_type(precision: str, answer_types: frozenset[str]) -> str:
    """An answer that comes in a narrow type was not worked out in float64."""
    is_narrow = bool(answer_types & {"float32", "float16", "bfloat16"})
    return "float32" if precision == "float64" and is_narrow else precision


def stored_error(tolerance: Tolerance, answer_types: frozenset[str]) -> Fraction:
    """What is forgiven for storing a result in a half type, in proportion. Only `auto` looks at an answer's type."""
    if tolerance != "auto":
        return Fraction(0)
    return max((UNIT_ROUNDOFF[name] for name in answer_types & {"float16", "bfloat16"}), default=Fraction(0))
