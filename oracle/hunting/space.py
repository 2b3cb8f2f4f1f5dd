"""The problems that a hunt or a generator may use."""

from dataclasses import dataclass, replace

import numpy as np

from hmm_verify.exact.base.arrays import Array, quiet_floats

from ..formats.decimal_model import DecimalModel
from ..formats.rules import Rules


@dataclass(frozen=True)
class Space:
    rules: Rules
    end: bool = False
    normalized: bool = True
    model: str = "hmm"  # a key of MODELS
    states: int | None = None  # exactly this many
    float_type: str = "float64"  # what the solver computes in
    batch: str | None = None  # where the padding goes: "right", "left" or "holes"
    several_cases: bool = False  # whether the solver reads files of them
    ragged: bool = False  # whether each row of a batch has its own transcript
    scaled: bool = False  # whether a case has scales, for gradients

    @property
    def is_half(self) -> bool:
        return self.float_type in ("float16", "bfloat16")

    @property
    def array_type(self) -> str:
        """NumPy has no bfloat16. A float32 has the same range, and holds each one exactly."""
        return "float32" if self.float_type == "bfloat16" else self.float_type

    @quiet_floats
    def rounded(self, numbers: Array) -> Array:
        """A new array, of the nearest numbers in the float type."""
        if self.float_type == "bfloat16":
            fractions, exponents = np.frexp(numbers)
            numbers = np.ldexp(np.round(fractions * 2**8), exponents - 8)
        return numbers.astype(self.array_type, order="C")

    @property
    def has_end(self) -> bool:
        return self.end or self.rules.has_end

    def conformed(self, model: DecimalModel) -> DecimalModel:
        """With the start that the format will really use."""
        if self.rules.start == "first row":
            return replace(model, start=model.transition[0])
        if self.rules.start == "uniform":
            return replace(model, start=(model.scale,) * model.n_states)
        return model

    def admits(self, model: DecimalModel) -> bool:
        """Whether some path is possible, and there are no zeros if none are allowed."""
        rows = [*model.rows, model.end] if model.end else model.rows
        if not any(0 in row for row in rows):
            return True
        if self.rules.positive:
            return False
        emits = np.array(model.emission, bool).T[list(model.observations)]
        ends = np.array(model.end or [1] * model.n_states, bool)
        return has_path(np.array(model.start, bool), np.array(model.transition, bool), emits, ends)


def has_path(starts: Array, moves: Array, emits: Array, ends: Array) -> bool:
    """Each table says where the weights are above 0. `emits` is steps × states."""
    reached = starts & emits[0]
    for step in emits[1:]:
        reached = (reached @ moves) & step
    return bool((reached & ends).any())
