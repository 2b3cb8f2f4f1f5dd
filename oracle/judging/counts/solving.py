"""A problem with its expected counts, and what an answer that is made of counts is held to."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

import numpy as np

from hmm_verify.exact.base.arrays import Array, Flags, Floats
from hmm_verify.exact.sums.lattice_sums import NEGLIGIBLE_COUNT, LatticeSums
from hmm_verify.exact.sums.path_sums import PathSums

from ...model.checked import CheckedProblem
from ...model.counted import CountedTables, Tables, tables_of
from ...model.placement import TableForm
from ...model.policy import Tolerance
from ..sums.allowance import Rounding, working_type
from ..sums.solving import solve_sums


@dataclass(frozen=True, eq=False)
class Counts:
    """One problem's counts, in the shapes of its tables. With no possible path they are all 0."""

    problem: CheckedProblem
    sums: LatticeSums
    scale: Fraction = Fraction(1)  # of its term in a gradient
    uses: Tables | None = None  # how often a path uses each entry, if that term is the path's log posterior
    replayed: Tables | None = None  # what a fault would make of them, as `sums` lays them out
    is_fused: bool = False  # whether that solver takes each step's counts to add up to 1, in the softmax's term
    roundings: dict[tuple[Tolerance, str], Rounding | None] = field(default_factory=dict)  # shared with its variants
    _precise: dict[int | None, Tables] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, problem: CheckedProblem, engine: str = "filtered") -> "Counts":
        return cls(problem, solve_sums(problem, engine=engine).all_paths)

    @property
    def possible(self) -> bool:
        return not self.sums.is_zero

    @property
    def counts_anything(self) -> bool:
        return self.possible and not self.tables.is_empty

    @cached_property
    def tables(self) -> CountedTables:
        return tables_of(self.problem)

    @property
    def forms(self) -> dict[str, TableForm]:
        return self.tables.forms

    def as_given(self, counts: Tables) -> Tables:
        return self.tables.as_given(counts)

    @property
    def rough(self) -> Tables:
        """As `sums` lays them out. Some path must be possible."""
        return self.replayed or {name: estimate.table for name, estimate in self.sums.rough_counts.items()}

    @cached_property
    def floats(self) -> Tables:
        """Each is within `error` × itself + `floor` of the truth."""
        return self.as_given(self.rough) if self.possible else {n: np.zeros(f.shape) for n, f in self.forms.items()}

    @property
    def error(self) -> float:
        return max(estimate.error for estimate in self.sums.rough_counts.values())

    @property
    def floor(self) -> float:
        return max(estimate.floor for estimate in self.sums.rough_counts.values())

    def rounding(self, tolerance: Tolerance, answer_types: frozenset[str]) -> Rounding | None:
        key = tolerance, working_type(self.problem.precision, answer_types)
        if key not in self.roundings:
            self.roundings[key] = Rounding.under(tolerance, self.sums, key[1])
        return self.roundings[key]

    def precise(self, digits: int | None) -> Tables:
        """As Decimals, each good to so many digits. With None as Fractions, where the sums have one term."""
        if digits not in self._precise:
            counts = self.sums.exact_counts() if digits is None else self.sums.precise_counts(digits)
            self._precise[digits] = self.as_given(counts)
        return self._precise[digits]


class PairPosteriors(Counts):
    """Its sums keep each step's moves apart."""

    NAME = "pair-posteriors"

    @classmethod
    def of(cls, problem: CheckedProblem, engine: str = "filtered") -> "Counts":
        is_reference = Counts.of(problem, engine).sums.reference
        return cls(problem, PathSums(problem.trellis, reference=is_reference, by_step=True))

    @property
    def forms(self) -> dict[str, TableForm]:
        problem = self.problem
        names = problem.states if problem.labels_are_states else None
        return {self.NAME: TableForm((problem.n_steps - 1, problem.n_states, problem.n_states), (names, names))}

    def as_given(self, counts: Tables) -> Tables:
        return {self.NAME: self.problem.trellis.arcs.as_matrices(counts["transition"])}


def shown(table: Floats) -> Floats:
    """A read-only copy, without the tiny numbers that only stand for a count that is not 0."""
    table = np.where(table < NEGLIGIBLE_COUNT, 0.0, table)
    table.flags.writeable = False
    return table


def as_fractions(numbers: Array, digits: int | None) -> Array:
    """Of Decimals, or of Fractions if `digits` is None. In full, e^-1000000000 would not fit in memory."""
    if digits is None:
        return numbers
    least = Decimal(f"1e-{digits + 1000}")
    return np.asarray(np.frompyfunc(lambda number: Fraction(number if number > least else 0), 1, 1)(numbers))


@dataclass(frozen=True, eq=False)
class Part:
    """The truth for one table of an answer, or for one row of a batch in it."""

    values: Floats
    sizes: Floats  # the sum of the magnitudes of the terms behind each value
    error: float  # each value is within `error` × its size + `floor` of the truth
    floor: float
    members: list[Counts]  # the problems behind it in which some path is possible
    closely: Callable[[int | None], Array | None]  # Fractions within 10^-digits; with None exact ones, if there are any
    batch_axis: int | None = None
    row: int = 0
    is_read: Flags | None = None  # false on padding
    blur: Floats | float = 0.0  # how much the rounding of the problem's own tables leaves each value open
    leeway: Floats | float = 1.0  # how many times a count's rounding error it may have; inf if any answer passes
    divisors: Floats | None = None  # the counts that the values were divided by, if any
    first_frame: int = 0  # where it begins along the first axis, if it is only a block of that table or row


class Truth(ABC):
    """Some tables that follow from the counts of one problem, or of several."""

    def __init__(self, members: list[Counts]) -> None:
        self.members, self.problem = members, members[0].problem

    @property
    def is_void(self) -> bool:
        """Whether there is nothing to compare an answer with. In a gradient, a problem with no path adds 0."""
        return False

    @property
    def warning(self) -> str | None:
        return None

    @property
    @abstractmethod
    def forms(self) -> dict[str, TableForm]:
        """Of the tables that an answer may have."""

    def shapes(self, key: str) -> list[tuple[int, ...]]:
        """Those that one of them may come in."""
        return [self.forms[key].shape]

    @abstractmethod
    def parts(self, key: str, shape: tuple[int, ...]) -> Iterator[Part]:
        """Which together cover that table."""

    @abstractmethod
    def tables(self) -> dict[str, Floats]:
        """For display, and for one problem unless they are pooled."""
