"""An instance is what a solver gets in one run: a problem, a file of them, or a padded batch."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from ..case import Case
from ..space import Space

_Item = TypeVar("_Item")

Pass = Iterator[Any]
"""One way to simplify an instance. It makes candidates of the same class as they are asked for, the boldest first."""


class Complexity(NamedTuple):
    """Simpler means less, in this order."""

    problems: int
    steps: int
    states: int
    detail: tuple[int, ...]  # such as symbols and digits


class Instance(ABC):
    """It compares and hashes by value."""

    @property
    @abstractmethod
    def complexity(self) -> Complexity: ...

    @abstractmethod
    def is_valid(self, space: Space) -> bool:
        """Whether a solver can be held to it. Above all, some path must be possible."""

    @abstractmethod
    def passes(self, space: Space) -> list[Pass]: ...

    def as_case(self, space: Space) -> Case:
        """For a Python decoder, which is never given a file: rounded to floats, in arrays of its own."""
        raise NotImplementedError


class Single(Instance):
    """One model with one sequence."""

    @abstractmethod
    def at_steps(self, steps: Sequence[int]) -> "Single":
        """With only the evidence of these steps, in this order."""

    @abstractmethod
    def passes_keeping_steps(self, space: Space) -> list[Pass]: ...

    def passes(self, space: Space) -> list[Pass]:
        fewer_steps = map(self.at_steps, without_spans(range(self.complexity.steps)))
        return [fewer_steps, *self.passes_keeping_steps(space)]


def without_spans(items: Sequence[_Item]) -> Iterator[tuple[_Item, ...]]:
    """What is left after removing a half, a quarter and so on. Of many spans, only some at each end are tried."""
    span = len(items) // 2
    while span:
        firsts = list(range(0, len(items), span))
        if len(firsts) > 16:
            firsts = firsts[:2] + firsts[-2:]
        for first in firsts:
            yield *items[:first], *items[first + span :]
        span //= 2
