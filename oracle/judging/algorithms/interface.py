"""What judging needs to know of a lattice. A path is a row of *moves*: one in each layer, or else its edges."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.arithmetic.weight import Weight
from hmm_verify.exact.base.arrays import Floats, Ints
from hmm_verify.exact.lattice.factors import Factors, Powers
from hmm_verify.exact.lattice.ties import TieName, TieRule

if TYPE_CHECKING:
    from hmm_verify.exact.sums.lattice_sums import LatticeSums

    from ..path.causes.beams import Beam
    from ..path.verdict import PathFinding

ZERO_FACTORS = Factors((Powers(Table(np.zeros(1), is_log=False), np.zeros(1, np.int64), np.ones(1, np.int64)),))


class PathsByRule(Protocol):
    @property
    def count(self) -> int: ...

    @property
    def rough_count(self) -> int | Decimal: ...

    def path(self, rule: TieRule) -> Ints: ...

    def paths(self, rule: TieRule) -> Iterator[Ints]: ...

    def __contains__(self, path: Ints) -> bool: ...


class Possible(PathsByRule, Protocol):
    @property
    def is_tied(self) -> bool: ...

    def closest(self, path: Ints) -> Ints:
        """The one that has most in common with this path."""


class BestPaths(NamedTuple):
    optima: PathsByRule
    possible: Possible | None  # the same, if they weigh more than 0
    by_textbook: bool  # whether the engine that uses no floats found them, and so should find the rest
    weight: Weight | None = None  # if the engine found it on its way


class Stretches(NamedTuple):
    """Where a path is apart from another. A *stretch* runs from leaving the other to rejoining it."""

    moves: Ints  # their places along the path
    starts: Ints  # where each stretch begins among them

    def moves_in(self, stretch: int) -> Ints:
        stop = self.starts[stretch + 1] if stretch + 1 < len(self.starts) else None
        return self.moves[self.starts[stretch] : stop]

    def holding(self, move: int) -> int:
        return int(self.moves[self.starts].searchsorted(move, "right")) - 1


class PathTerms(NamedTuple):
    """The logs that one table gives to some moves."""

    table: str  # its keyword, such as start
    moves: slice  # which of those moves
    logs: Floats


class Diagnosis(NamedTuple):
    causes: list[str]
    beams: list["Beam"]  # those that make `pruned` one of them


class RoundingInLists(Protocol):
    def allowance(self, listed: Ints, rival: Ints) -> Fraction: ...

    def usual_allowance(self, listed: Ints, rival: Ints) -> Fraction: ...

    def could_keep(self, listed: Ints, count: int) -> bool: ...


class Algorithms(ABC):
    """All that judging does differently for a trellis and for a graph. `unit` and `forwards` describe a decoder."""

    @abstractmethod
    def best(self, by_textbook: bool) -> BestPaths: ...

    def has_a_path(self) -> bool:
        return self.best(by_textbook=False).possible is not None

    @abstractmethod
    def best_paths(self, best: BestPaths, count: int, rule: TieRule) -> list[Ints]: ...

    @abstractmethod
    def runner_up(self, best: BestPaths, rule: TieRule) -> Ints | None: ...

    @abstractmethod
    def most_paths(self, top: int) -> int:
        """A length that a list of the `top` best cannot exceed."""

    @abstractmethod
    def float_path(self, rule: TieRule) -> Ints: ...

    @abstractmethod
    def float_paths(self, count: int, rule: TieRule) -> list[Ints]: ...

    @abstractmethod
    def sums(self, by_column: bool = False, by_textbook: bool = False) -> "LatticeSums":
        """With `by_column`, a table has the columns that the states read."""

    @abstractmethod
    def factors(self, path: Ints, moves: Ints | None = None) -> Factors:
        """Of these moves, or of the whole path."""

    def log(self, path: Ints) -> Fraction:
        """Of a possible path, for display."""
        return self.factors(path).log

    def typical_size(self, best: Ints) -> Fraction:
        """What the caps and the warnings count as one nat. Only costs have a unit of their own."""
        return Fraction(1)

    def size_floor(self, unit: Fraction) -> Fraction:
        """Rounding treats a smaller log as one of this size."""
        return Fraction(1)

    @abstractmethod
    def terms(self, path: Ints, moves: Ints | None = None) -> list[PathTerms]: ...

    @abstractmethod
    def have_equal_terms(self, path: Ints, other: Ints) -> bool:
        """Exactly, and in the same order."""

    @abstractmethod
    def stretches(self, path: Ints, other: Ints) -> tuple[Stretches, Stretches]:
        """Each one's own, which pair up in order."""

    @abstractmethod
    def could_return(self, path: Ints, unit: Fraction, forwards: bool) -> bool:
        """Whether rounding explains this possible path."""

    @abstractmethod
    def must_return(self, path: Ints, unit: Fraction, forwards: bool) -> bool:
        """Whether rounding is proved to explain no other."""

    @abstractmethod
    def allowances(self, best: Ints, answer: Ints, unit: Fraction, forwards: bool) -> list[Floats]:
        """What the test of `answer` allows each move of the two paths, in nats. For display only."""

    @abstractmethod
    def rounding_in_lists(self, unit: Fraction, forwards: bool) -> RoundingInLists: ...

    @abstractmethod
    def diagnose(self, finding: "PathFinding", among: Collection[str]) -> Diagnosis:
        """The faults that could have given a failed path. Those not `among` these may go untried."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """The problem, as a certificate has it."""

    @abstractmethod
    def prove(self, tie: TieName, path: Ints, possible: bool) -> dict[str, Any]:
        """One case of a certificate."""
