"""An instance is what a solver gets in one run: a problem, a file of them, or a padded batch."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from ..case import Case
from ..space import Space

Pass = Callable[[Space], Iterator[Any]]
"""One way to simplify an instance. It yields candidates of the same class, the boldest first."""


class Complexity(NamedTuple):
    """Simpler means less, in this order."""

    problems: int
    steps: int
    states: int
    detail: tuple[int, ...]  # such as symbols and digits


class Instance(ABC):
    @property
    @abstractmethod
    def complexity(self) -> Complexity: ...

    @property
    @abstractmethod
    def key(self) -> Hashable:
        """Equal for equal instances."""

    @abstractmethod
    def is_valid(self, space: Space) -> bool:
        """Whether a solver can be held to it. Above all, some path must be possible."""

    @abstractmethod
    def passes(self) -> list[Pass]: ...


class Decodable(Instance):
    """One that a Python decoder can be given."""

    @abstractmethod
    def as_case(self, space: Space) -> Case:
        """Rounded to floats, in arrays of its own."""


class Single(Decodable):
    """One model with one sequence."""

    @abstractmethod
    def at_steps(self, steps: Sequence[int]) -> "Single":
        """With only the evidence of these steps, in this order."""

    @abstractmethod
    def passes_keeping_steps(self) -> list[Pass]: ...

    def passes(self) -> list[Pass]:
        return [self.fewer_steps, *self.passes_keeping_steps()]

    def fewer_steps(self, space: Space) -> Iterator["Single"]:
        for kept in without_spans(self.complexity.steps):
            yield self.at_steps(kept)


class Transcribed(Single):
    """One that has a transcript, of which the rows of a ragged batch take their own."""

    @property
    @abstractmethod
    def n_tokens(self) -> int: ...

    @abstractmethod
    def at_tokens(self, tokens: Sequence[int]) -> "Transcribed":
        """With only the tokens at these places, in this order."""


def without_spans(length: int) -> Iterator[list[int]]:
    """The indices left after removing a half, a quarter and so on. Of many spans, only some at each end are tried."""
    span = length // 2
    while span:
        firsts = list(range(0, length, span))
        if len(firsts) > 16:
            firsts = firsts[:2] + firsts[-2:]
        for first in firsts:
            yield [*range(first), *range(first + span, length)]
        span //= 2
