"""A problem with its best paths."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.arithmetic.weight import Weight
from hmm_verify.exact.base.arrays import Ints
from hmm_verify.exact.best import filtered
from hmm_verify.exact.lattice import reference
from hmm_verify.exact.lattice.factors import Factors, Powers, path_log
from hmm_verify.exact.lattice.optima import AllPaths, Optima
from hmm_verify.exact.lattice.ties import TIE_NAMES, TIE_RULES, TieName
from hmm_verify.exact.lattice.trellis import Moves

from ...base.number_text import as_float
from ...model.checked import CheckedProblem
from ...model.policy import Policy, read_choice

ENGINES = ["filtered", "fraction"]


@dataclass(frozen=True, eq=False)
class WeighedPath:
    """Any path, with its weight. Whatever is costly is worked out when it is first read."""

    problem: CheckedProblem
    path: Ints

    @property
    def labels(self) -> Ints:
        return self.problem.labels_of(self.path)

    @property
    def possible(self) -> bool:
        return not self.factors.is_zero

    @cached_property
    def factors(self) -> Factors:
        return Factors.of(self.problem.trellis, Moves.along(self.path))

    @property
    def weight(self) -> Weight:
        return self.factors.weight

    @cached_property
    def log_probability(self) -> float:
        return as_float(path_log(self.problem.trellis, self.path)) if self.possible else -math.inf


class _Misspelt(WeighedPath):
    """Labels that do not collapse to an alignment's transcript. They have no states, so `path` holds them instead."""

    @property
    def labels(self) -> Ints:
        return self.path

    @cached_property
    def factors(self) -> Factors:
        zero = Table(np.zeros(1), is_log=False)
        return Factors((Powers(zero, np.zeros(1, np.int64), np.ones(1, np.int64)),))


@dataclass(frozen=True, eq=False)
class SolvedPath(WeighedPath):
    """Its `path` is the optimal one that the tie rule picks."""

    tie: TieName
    engine: str
    optima: Optima | AllPaths
    swept_weight: Weight | None  # the Fraction engine finds the probability on its way

    @property
    def possible(self) -> bool:
        """Whether some path has a probability above 0."""
        return not isinstance(self.optima, AllPaths)

    @property
    def needs_no_path_word(self) -> bool:
        return self.problem.policy.no_path is not None and not self.possible

    @property
    def count(self) -> int:
        return self.optima.count

    @property
    def rough_count(self) -> int | Decimal:
        """For people: only the leading digits of a long count, which may take hours to find exactly."""
        return self.optima.rough_count

    @property
    def weight(self) -> Weight:
        return self.factors.weight if self.swept_weight is None else self.swept_weight

    def paths(self) -> Iterator[Ints]:
        """Every optimal path, in the tie rule's order."""
        return self.optima.paths(TIE_RULES[self.tie])

    def held_to(self, policy: Policy) -> "SolvedPath":
        """The policy's tie rule, if it has one, must be the one that picked the path."""
        return replace(self, problem=self.problem.held_to(policy))


def score_labels(problem: CheckedProblem, labels: Ints) -> WeighedPath:
    """From one valid label for each step."""
    path = problem.path_of(labels)
    return _Misspelt(problem, labels) if path is None else WeighedPath(problem, path)


def solve_path(problem: CheckedProblem, tie: str = "lex-min", engine: str = "filtered") -> SolvedPath:
    rule = read_choice("tie", tie, TIE_NAMES)
    if read_choice("engine", engine, ENGINES) == "fraction":
        weight, optima = reference.solve(problem.trellis)
    else:
        weight, optima = None, filtered.solve(problem.trellis)
    return SolvedPath(problem, optima.path(TIE_RULES[rule]), rule, engine, optima, weight)


def solve_as_judged(problem: CheckedProblem, tie: str | None = None, engine: str = "filtered") -> SolvedPath:
    """Solve under `tie`, else the problem's own rule; under lex-min where that leaves any path acceptable."""
    rule = tie or problem.policy.tie
    return solve_path(problem, "lex-min" if rule == "any" else rule, engine)
