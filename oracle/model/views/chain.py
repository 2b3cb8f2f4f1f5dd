"""An HMM or a linear-chain CRF. An answer is the path itself: a state for each step."""

from dataclasses import dataclass, replace

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.base.arrays import Ints

from ...base.wording import counted
from ..checked import CheckedProblem


@dataclass(frozen=True, eq=False, kw_only=True)
class Chain(CheckedProblem):
    matrix_shape: tuple[int, ...] | None = None  # of `transition` as it was given, if the trellis holds it otherwise

    kind = "chain"

    @property
    def n_labels(self) -> int:
        return self.n_states

    @property
    def size_text(self) -> str:
        return f"{counted(self.n_states, 'state')}, {counted(self.n_steps, 'step')}"

    def labels_of(self, path: Ints) -> Ints:
        return path

    def path_of(self, labels: Ints) -> Ints:
        return labels.astype(np.int32, copy=False)

    def given_tables(self) -> dict[str, Table]:
        trellis = replace(self.trellis, likelihood=self.by_symbol) if self.has_unobserved else self.trellis
        return trellis.named_tables()

    def given_indices(self) -> dict[str, object]:
        silent = [self.states[state] if self.states else state for state in self.silent]
        return {"columns": self.trellis.columns, "silent": silent or None}
