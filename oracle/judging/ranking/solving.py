"""A problem with its k best paths."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from hmm_verify.exact.base.arrays import Ints
from hmm_verify.exact.lattice.ties import TIE_RULES

from ...base import limits
from ...base.errors import InputError
from ...base.wording import described
from ...model.checked import CheckedProblem
from ..algorithms.choice import algorithms_on
from ..path.solving import SolvedPath, WeighedPath
from .margin import Margin, margin_of


class _ListedPath(WeighedPath):
    @property
    def possible(self) -> bool:
        """Known without looking at its factors."""
        return True


@dataclass(frozen=True, eq=False)
class RankedPaths:
    best: SolvedPath
    top: int  # how many were asked for
    paths: list[Ints]  # that many, or all that are possible: best first, and equal ones in the tie rule's order

    @property
    def problem(self) -> CheckedProblem:
        return self.best.problem

    @cached_property
    def margin(self) -> Margin | None:
        return margin_of(self.best)

    def scored(self) -> Iterator[WeighedPath]:
        return (_ListedPath(self.problem, path) for path in self.paths)


def read_top(value: Any, name: str = "top") -> int:
    try:
        top = 0 if isinstance(value, bool) else operator.index(value)
    except TypeError:
        top = 0
    if top < 1:
        raise InputError(f"{name} must be a whole number of paths, at least 1, not {described(value)}")
    return top


def check_limits(problem: CheckedProblem, top: int) -> int:
    """Refuses a list that is too long, before any work. Returns a length that the list cannot exceed."""
    limits.LISTED_STEPS.check(top * problem.n_steps)
    most = algorithms_on(problem.lattice).most_paths(top)
    limits.LISTED_PATHS.check(most)
    return most


def rank_paths(best: SolvedPath, top: int) -> RankedPaths:
    """By the tie rule and the engine that found the best path."""
    count = check_limits(best.problem, top)
    return RankedPaths(best, top, best.algorithms.best_paths(best.best, count, TIE_RULES[best.tie]))
