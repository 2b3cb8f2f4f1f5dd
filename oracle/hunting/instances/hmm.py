"""An HMM in decimal numbers."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hmm_verify.exact.base.arrays import Array, quiet_floats

from ...formats.decimal_model import DecimalModel, Matrix, Row
from ..case import Case
from ..space import Space
from . import simpler_decimals
from .instance import Complexity, Pass, Single


@dataclass(frozen=True)
class Hmm(Single):
    model: DecimalModel

    @cached_property
    def complexity(self) -> Complexity:
        model = self.model
        rows = {*model.rows, model.end or ()}
        written = sum(len(str(weight).rstrip("0")) for row in rows for weight in row if weight)
        return Complexity(1, model.n_steps, model.n_states, (model.n_symbols, model.digits, written))

    @property
    def key(self) -> Hashable:
        return self.model

    def is_valid(self, space: Space) -> bool:
        return space.admits(self.model)

    def at_steps(self, steps: Sequence[int]) -> "Hmm":
        observations = tuple(self.model.observations[step] for step in steps)
        return Hmm(replace(self.model, observations=observations))

    def fewer_steps(self, space: Space) -> Iterator[Single]:
        yield from super().fewer_steps(space)
        yield from self._pass(simpler_decimals.later_start)(space)

    def passes_keeping_steps(self) -> list[Pass]:
        return [
            self._pass(simpler_decimals.fewer_states),
            self._pass(simpler_decimals.fewer_symbols),
            self._pass(simpler_decimals.fewer_digits),
            self._pass(simpler_decimals.rounder_rows),
        ]

    def _pass(self, simplify: simpler_decimals.Simplify) -> Pass:
        return lambda space: (Hmm(space.conformed(model)) for model in simplify(self.model, space))

    @quiet_floats
    def as_case(self, space: Space) -> Case:
        model = self.model

        def rounded(weights: Row | Matrix) -> Array:
            return space.rounded(as_floats(weights, model.scale))

        def log(weights: Array) -> Array:
            return space.rounded(np.log(weights, dtype=np.float64))

        start, transition, emission = rounded(model.start), rounded(model.transition), rounded(model.emission)
        end = None if model.end is None else rounded(model.end)
        observations = np.array(model.observations, np.int64)
        likelihoods = emission.T[observations]
        return Case(
            start=start,
            transition=transition,
            emission=emission,
            likelihoods=likelihoods,
            end=end,
            log_start=log(start),
            log_transition=log(transition),
            log_emission=log(emission),
            log_likelihoods=log(likelihoods),
            log_end=None if end is None else log(end),
            observations=observations,
        )


def as_floats(weights: Row | Matrix, scale: int) -> Array:
    """The float64 nearest to each weight / scale."""
    # Small integers are exact as floats, and those divide much faster.
    quotients: Array = np.array(weights, np.float64 if scale <= 10**12 else object) / scale
    return quotients.astype(np.float64)
