"""Any acyclic graph. A path is the numbers of its edges, and an answer is the labels along it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.base.arrays import Array, Ints, n_shared
from hmm_verify.exact.graphs.graph import Graph
from hmm_verify.exact.graphs.spelling import SILENT, Spelt, best_spelling
from hmm_verify.exact.lattice.ties import TIE_RULES

from ...base import limits
from ...base.errors import InputError
from ...base.number_text import table_texts
from ...base.wording import counted, either, quoted, shortened
from ..building.graphs.weights import scaled
from ..checked import CheckedProblem
from ..placement import Reads
from ..spelling import UNKNOWN, CodedLabels, Label, Spelling, shifted
from .chain import Chain

_MOST_SUGGESTED = 5


class Origin(NamedTuple):
    """Where some edges got their weights: each from one cell of an array that the user gave."""

    key: str  # the array's keyword
    reads: Reads
    logits: Array | None = None  # the array itself, if the edges have its log-softmax


@dataclass(frozen=True, eq=False, kw_only=True)
class GraphProblem(CheckedProblem):
    lattice: Graph
    spelling: Spelling
    node_names: CodedLabels
    grid: tuple[int, int] | None = None  # the shape of time warping's costs
    origins: tuple[Origin, ...] = ()  # none if the user gave the edges themselves
    chain: Chain | None = None  # the HMM with silent states that it stands for

    kind = "graph"
    labels_are_states = False

    def require_steps(self, what: str, advice: str = "") -> None:
        raise InputError(f"{what} needs one state for each step, and this problem is a graph{advice}")

    def require_showable(self) -> None:
        limits.SHOWN_EDGES.check(self.lattice.n_edges)

    @property
    def label_noun(self) -> str:
        return self.spelling.noun

    @property
    def is_numbered(self) -> bool:
        """Whether its labels are indices, which some languages count from 1."""
        return self.spelling.noun in ("state", "cell")

    @property
    def n_states(self) -> int:
        return self.chain.n_states if self.chain else self.lattice.n_nodes

    @property
    def n_steps(self) -> int:
        """The most edges on a path."""
        return self.lattice.depth

    @property
    def n_labels(self) -> int:
        return len(self.spelling.values)

    @cached_property
    def label_width(self) -> int | None:
        """A builder's labels are all alike."""
        values = self.spelling.values
        labels = [values[0]] if values.guess_code and len(values) else values
        widths = {len(label) if isinstance(label, tuple) else None for label in labels}
        return widths.pop() if len(widths) == 1 else None

    @property
    def longest_name(self) -> int:
        if self.spelling.values.guess_code:  # a builder's labels are a few numbers
            return super().longest_name
        return max((len(str(label)) for label in self.spelling.values), default=0)

    @property
    def size_text(self) -> str:
        if self.chain:
            return self.chain.size_text
        if self.grid:
            return f"{self.grid[0]:,} × {self.grid[1]:,} cells"
        return f"{counted(self.lattice.n_nodes, 'node')}, {counted(self.lattice.n_edges, 'edge')}"

    @property
    def no_path_text(self) -> str:
        return "no path is possible: nothing leads from the source to the sink with a probability above 0"

    def labels_of(self, path: Ints) -> Ints:
        codes, first = self.spelling.codes[path], self.spelling.first
        is_no_path = not len(path) and self.lattice.source != self.lattice.sink
        return codes[codes != SILENT] if first is None or is_no_path else np.append(first, codes)

    def n_labels_on(self, way: Ints) -> int:
        """For the beginning of a path. If the labels are nodes, the source is spelt before any edge."""
        return int(np.count_nonzero(self.spelling.codes[way] != SILENT)) + (self.spelling.first is not None)

    def path_of(self, labels: Ints, rank: int = 0) -> Ints | None:
        """The best of the paths that spell them; or the one of this rank among those, or the last if they are few."""
        spelt = self.spelt(labels, rank)
        return spelt.path if spelt.is_whole else None

    def spelt(self, labels: Ints, rank: int = 0) -> Spelt:
        """If no path spells them, the way that spells as many as any does."""
        first, rule = self.spelling.first, TIE_RULES["lex-min" if self.policy.tie == "any" else self.policy.tie]
        if first is None:
            return best_spelling(self.lattice, self.spelling.codes, labels, rule, rank)
        if labels[:1].tolist() != [first]:
            return Spelt(np.zeros(0, np.int32), 0, is_whole=False)
        spelt = best_spelling(self.lattice, self.spelling.codes, labels[1:], rule, rank)
        return spelt._replace(n_labels=spelt.n_labels + 1)

    def as_given(self, labels: Ints) -> list[Any]:
        return [self.spelling.values[code] for code in labels.tolist()]

    def label_names(self, labels: Ints, base: int) -> list[str]:
        if self.states:
            return super().label_names(labels, base)
        return [str(shifted(label, base)) for label in self.as_given(labels)]

    def label_text(self, code: int, base: int) -> str:
        """For a table, or a row of labels."""
        return shown(self._label(code, base))

    def edges_of(self, path: Ints) -> list[int]:
        return list(path.tolist())

    def first_difference(self, path: Ints, other: Ints) -> int:
        """A step is a place in an answer. Two paths that spell the same labels part at their end."""
        return n_shared(self.labels_of(path), self.labels_of(other))

    def misspelling(self, labels: Ints, base: int, given: Sequence[Label] = ()) -> str:
        """`given` are the labels as they were written, which matters for those that the graph lacks."""
        path, step, _ = self.spelt(labels)
        allowed = [_cited(self._label(code, base)) for code in self._codes_after(path, step)]
        if len(allowed) > _MOST_SUGGESTED + 1:
            allowed[_MOST_SUGGESTED:] = [counted(len(allowed) - _MOST_SUGGESTED, "other")]
        where = f"follow {_cited(self._label(labels[step - 1], base))} there" if step else "come first"
        choices = f"{either(allowed)} could {where}" if allowed else f"nothing can {where}"
        if step == len(labels):
            return f"it ends after {counted(step, 'step')}, where no path does; {choices}" if step else "it is empty"
        if labels[step] == UNKNOWN:
            return f"step {step} has {_cited(given[step])}, which is no {self.label_noun} of this problem; {choices}"
        return f"no edge allows {_cited(self._label(labels[step], base))} at step {step}; {choices}"

    def _label(self, code: int, base: int) -> Label:
        return self.states[code] if self.states else shifted(self.spelling.values[code], base)

    def _codes_after(self, way: Ints, n_labels: int) -> list[int]:
        """Those that could come next on a way from the source, which spells this many."""
        if self.spelling.first is not None and not n_labels:
            return [self.spelling.first]
        graph, codes = self.lattice, set[int]()
        nodes = [int(graph.nodes_of(way)[-1])]
        seen = set(nodes)
        for node in nodes:  # which grows on the way
            edges = graph.edges_from(node)
            edges = edges[graph.logs[edges] > -np.inf]
            codes.update(self.spelling.codes[edges].tolist())
            onward = set(graph.targets[edges[self.spelling.codes[edges] == SILENT]].tolist()) - seen
            nodes += onward
            seen |= onward
        return sorted(codes - {SILENT})

    def before_unrolling(self) -> CheckedProblem:
        return self.chain.held_to(self.policy) if self.chain else self

    def given_tables(self) -> dict[str, Table]:
        return self.chain.given_tables() if self.chain else {}

    def given_indices(self) -> dict[str, object]:
        """Its rows of edges, with the exact text of each weight. A builder's nodes are written as numbers."""
        graph, spelling = self.lattice, self.spelling
        names = range(graph.n_nodes) if self.origins else list(self.node_names)
        key = "cost_edges" if self.in_costs else "log_edges" if graph.tables[0].is_log else "edges"
        weights = [text for table in graph.tables for text in table_texts(scaled(table, -1 if self.in_costs else 1))]
        if self.in_costs:
            weights = ["inf" if text == "-inf" else text for text in weights]
        edges = zip(graph.sources.tolist(), graph.targets.tolist(), weights, strict=True)
        rows: list[list[Any]] = [[names[source], names[target], weight] for source, target, weight in edges]
        if spelling.first is None:
            for row, code in zip(rows, spelling.codes.tolist(), strict=True):
                row.append(None if code == SILENT else spelling.values[code])
        return {key: rows, "source": names[graph.source], "sink": names[graph.sink]}


def shown(label: Label) -> str:
    """Text is quoted only where it would not stand out as one word."""
    if isinstance(label, tuple):
        return shortened(f"({', '.join(map(shown, label))})")
    is_plain = isinstance(label, int) or label.replace("_", "").replace("▁", "").isalnum()
    return shortened(str(label), 32) if is_plain else quoted(str(label))


def _cited(label: Label) -> str:
    """In a sentence, where a word such as `a` must not read as ours."""
    return quoted(label) if isinstance(label, str) else shown(label)
