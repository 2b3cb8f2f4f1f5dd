"""A row of a batch that has no steps. Its one path, if it has any, uses no entry and has weight 1."""

from dataclasses import dataclass, fields

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.lattice.trellis import Trellis

from ...base.errors import InputError
from ..checked import CheckedProblem
from .alignment import Alignment
from .chain import Chain


@dataclass(frozen=True, eq=False, kw_only=True)
class EmptySequence(Chain):
    """Its lattice is one step that stands for that path, so that it can be summed like any other."""

    sample: CheckedProblem  # the same model with one step

    kind = "empty"

    @classmethod
    def like(cls, sample: CheckedProblem) -> "EmptySequence":
        one = Table(np.ones((1, 1)), is_log=False)
        weight = 0.0 if isinstance(sample, Alignment) and len(sample.targets) else 1.0
        shared = {field.name: getattr(sample, field.name) for field in fields(CheckedProblem)}
        shared["lattice"] = Trellis(Table(np.array([weight]), is_log=False), one, one)
        return cls(**shared, sample=sample)

    def require_paths(self) -> None:
        raise InputError("this sequence has no steps, so it has only a total, counts and gradients")

    def require_steps(self, what: str, advice: str = "") -> None:
        self.require_paths()

    def before_unrolling(self) -> CheckedProblem:
        raise InputError("this sequence has no steps, and no file can hold such a problem")

    @property
    def n_states(self) -> int:
        return self.sample.n_states

    @property
    def n_steps(self) -> int:
        return 0

    @property
    def n_labels(self) -> int:
        return self.sample.n_labels

    @property
    def size_text(self) -> str:
        return "no steps"
