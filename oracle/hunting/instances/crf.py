"""A linear-chain CRF, in log scores."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hmm_verify.exact.base.arrays import Floats, quiet_floats

from ...formats.decimal_model import DecimalModel, Matrix, Row
from ..case import Case
from ..space import Space, has_path
from .hmm import as_floats
from .instance import Complexity, Pass, Single, without_spans
from .scores import rounder_tables, written_digits


@dataclass(frozen=True, eq=False)
class Crf(Single):
    start: Floats
    transition: Floats
    likelihoods: Floats
    end: Floats

    @classmethod
    @quiet_floats
    def of(cls, model: DecimalModel) -> "Crf":
        """The logs of an HMM that has end weights."""

        def logs(weights: Row | Matrix) -> Floats:
            scores: Floats = np.log(as_floats(weights, model.scale))
            return scores

        assert model.end is not None
        likelihoods = logs(model.emission).T[list(model.observations)]
        return cls(logs(model.start), logs(model.transition), likelihoods, logs(model.end))

    @property
    def tables(self) -> dict[str, Floats]:
        return {"start": self.start, "transition": self.transition, "likelihoods": self.likelihoods, "end": self.end}

    def times(self, factor: float) -> "Crf":
        return Crf(**{name: table * factor for name, table in self.tables.items()})

    @cached_property
    def complexity(self) -> Complexity:
        steps, states = self.likelihoods.shape
        zeros = sum(int(np.isinf(table).sum()) for table in self.tables.values())
        return Complexity(1, steps, states, (zeros, written_digits(*self.tables.values())))

    @property
    def key(self) -> Hashable:
        return tuple(table.tobytes() for table in self.tables.values())

    def is_valid(self, space: Space) -> bool:
        return has_path(*(np.isfinite(table) for table in self.tables.values()))

    def at_steps(self, steps: Sequence[int]) -> "Crf":
        return replace(self, likelihoods=self.likelihoods[list(steps)])

    def passes_keeping_steps(self) -> list[Pass]:
        return [self._fewer_states, self._rounder_scores]

    def _fewer_states(self, space: Space) -> Iterator["Crf"]:
        if not space.states:
            for kept in without_spans(len(self.start)):
                transition = self.transition[np.ix_(kept, kept)]
                yield Crf(self.start[kept], transition, self.likelihoods[:, kept], self.end[kept])

    def _rounder_scores(self, space: Space) -> Iterator["Crf"]:
        for name, table in self.tables.items():
            for rounder in rounder_tables(table):
                yield replace(self, **{name: rounder})

    def as_case(self, space: Space) -> Case:
        return Case(**{f"log_{name}": space.rounded(table) for name, table in self.tables.items()})
