"""A file of several cases, for a solver that keeps something from one case to the next."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from ..space import Space
from .hmm import Hmm
from .instance import Complexity, Instance, Pass, without_spans


@dataclass(frozen=True)
class CaseFile(Instance):
    cases: tuple[Hmm, ...]

    @cached_property
    def complexity(self) -> Complexity:
        each = [case.complexity for case in self.cases]
        details = zip(*(one.detail for one in each), strict=True)
        steps, states = sum(one.steps for one in each), sum(one.states for one in each)
        return Complexity(len(each), steps, states, tuple(map(sum, details)))

    @property
    def key(self) -> Hashable:
        return self.cases

    def is_valid(self, space: Space) -> bool:
        return all(case.is_valid(space) for case in self.cases)

    def passes(self) -> list[Pass]:
        passes: list[Pass] = [self._fewer_cases]
        for number, case in enumerate(self.cases):
            passes += [partial(self._simpler_case, number, each) for each in case.passes()]
        return passes

    def _fewer_cases(self, space: Space) -> Iterator["CaseFile"]:
        for kept in without_spans(len(self.cases)):
            yield CaseFile(tuple(self.cases[number] for number in kept))

    def _simpler_case(self, number: int, simplify: Pass, space: Space) -> Iterator["CaseFile"]:
        for simpler in simplify(space):
            yield CaseFile((*self.cases[:number], simpler, *self.cases[number + 1 :]))
