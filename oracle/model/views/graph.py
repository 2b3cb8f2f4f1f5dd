"""Any acyclic graph. A path is the numbers of its edges, and an answer is the labels along it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.base.arrays import Array, Floats, Ints
from hmm_verify.exact.graphs.graph import Graph
from hmm_verify.exact.graphs.spelling import SILENT, best_spelling
from hmm_verify.exact.lattice.ties import TIE_RULES
from hmm_verify.exact.lattice.trellis import Trellis

from ...base.errors import InputError
from ...base.wording import counted
from ..checked import CheckedProblem
from ..spelling import Labels, Spelling
from .chain import Chain


class Origin(NamedTuple):
    """Where some edges got their weights: each from one cell of an array that the user gave."""

    key: str  # the array's keyword
    shape: tuple[int, ...]
    first_edge: int  # the others follow it
    cells: Ints  # as flat indices
    factors: Floats | float = 1.0  # the derivative of each edge's log by its cell
    logits: Array | None = None  # the array itself, if the edges have its log-softmax


@dataclass(frozen=True, eq=False, kw_only=True)
class GraphProblem(CheckedProblem):
    lattice: Graph  # type: ignore[assignment]
    spelling: Spelling
    node_names: Labels
    in_costs: bool = False  # whether the user gave costs, which are negated logs
    grid: tuple[int, int] | None = None  # the shape of time warping's costs
    origins: tuple[Origin, ...] = ()  # none if the user gave the edges themselves
    chain: Chain | None = None  # the HMM with silent states that it stands for

    kind = "graph"
    labels_are_states = False

    @property
    def trellis(self) -> Trellis:
        raise InputError("this needs steps and states, and the problem is a graph")

    @property
    def n_labels(self) -> int:
        return len(self.spelling.values)

    @property
    def size_text(self) -> str:
        return f"{counted(self.lattice.n_nodes, 'node')}, {counted(self.lattice.n_edges, 'edge')}"

    def labels_of(self, path: Ints) -> Ints:
        codes, first = self.spelling.codes[path], self.spelling.first
        return codes[codes != SILENT] if first is None else np.append(first, codes)

    def path_of(self, labels: Ints) -> Ints | None:
        if self.spelling.first is not None:
            if labels[:1].tolist() != [self.spelling.first]:
                return None
            labels = labels[1:]
        spelt = best_spelling(self.lattice, self.spelling.codes, labels, TIE_RULES["lex-min"])
        return spelt.path if spelt.is_whole else None

    def given_tables(self) -> dict[str, Table]:
        return self.chain.given_tables() if self.chain else {}

    def given_indices(self) -> dict[str, object]:
        return self.chain.given_indices() if self.chain else {}
