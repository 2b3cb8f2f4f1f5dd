"""A problem with its best paths."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from hmm_verify.exact.arithmetic.weight import Weight
from hmm_verify.exact.base.arrays import Ints
from hmm_verify.exact.lattice.factors import Factors
from hmm_verify.exact.lattice.ties import TIE_NAMES, TIE_RULES, TieName

from ...base.number_text import as_float
from ...model.checked import CheckedProblem
from ...model.policy import Policy, read_choice
from ..algorithms.choice import algorithms_on
from ..algorithms.interface import ZERO_FACTORS, Algorithms, BestPaths, PathsByRule

ENGINES = ["filtered", "fraction"]


@dataclass(frozen=True, eq=False)
class WeighedPath:
    """Any path, with its weight. Whatever is costly is worked out when it is first read."""

    problem: CheckedProblem
    path: Ints

    @property
    def algorithms(self) -> Algorithms:
        return algorithms_on(self.problem.lattice)

    @property
    def edges(self) -> list[int] | None:
        return self.problem.edges_of(self.path)

    @property
    def labels(self) -> Ints:
        return self.problem.labels_of(self.path)

    @property
    def possible(self) -> bool:
        return not self.factors.is_zero

    @cached_property
    def factors(self) -> Factors:
        return self.algorithms.factors(self.path)

    @property
    def weight(self) -> Weight:
        return self.factors.weight

    @cached_property
    def log_probability(self) -> float:
        return as_float(self.algorithms.log(self.path)) if self.possible else -math.inf


class _Misspelt(WeighedPath):
    """Labels that no path spells, which `path` holds instead."""

    @property
    def labels(self) -> Ints:
        return self.path

    @cached_property
    def factors(self) -> Factors:
        return ZERO_FACTORS

    @property
    def edges(self) -> None:
        return None


@dataclass(frozen=True, eq=False)
class SolvedPath(WeighedPath):
    """Its `path` is the optimal one that the tie rule picks."""

    tie: TieName
    best: BestPaths

    @property
    def optima(self) -> PathsByRule:
        return self.best.optima

    @property
    def possible(self) -> bool:
        """Whether some path has a probability above 0."""
        return self.best.possible is not None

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
        return self.factors.weight if self.best.weight is None else self.best.weight

    @property
    def is_tied(self) -> bool:
        """Whether several possible paths are best."""
        return self.best.possible is not None and self.best.possible.is_tied

    def closest(self, path: Ints) -> Ints:
        """The optimal path that has most in common with this one."""
        assert self.best.possible is not None
        return self.best.possible.closest(path)

    def paths(self) -> Iterator[Ints]:
        """Every optimal path, in the tie rule's order."""
        return self.optima.paths(TIE_RULES[self.tie])

    def held_to(self, policy: Policy) -> "SolvedPath":
        """The policy's tie rule, if it has one, must be the one that picked the path."""
        return replace(self, problem=self.problem.held_to(policy))


def score_labels(problem: CheckedProblem, labels: Ints) -> WeighedPath:
    """From valid labels."""
    problem.require_paths()
    path = problem.path_of(labels)
    return _Misspelt(problem, labels) if path is None else WeighedPath(problem, path)


def solve_path(problem: CheckedProblem, tie: str = "lex-min", engine: str = "filtered") -> SolvedPath:
    rule = read_choice("tie", tie, TIE_NAMES)
    by_textbook = read_choice("engine", engine, ENGINES) == "fraction"
    problem.require_paths()
    best = algorithms_on(problem.lattice).best(by_textbook)
    return SolvedPath(problem, best.optima.path(TIE_RULES[rule]), rule, best)


def solve_as_judged(problem: CheckedProblem, tie: str | None = None, engine: str = "filtered") -> SolvedPath:
    """Solve under `tie`, else the problem's own rule; under lex-min where that leaves any path acceptable."""
    rule = tie or problem.policy.tie
    return solve_path(problem, "lex-min" if rule == "any" else rule, engine)
