"""From listed edges to a problem."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.base.arrays import Array, Ints, smallest
from hmm_verify.exact.graphs.graph import Graph
from hmm_verify.exact.graphs.network import Cycle
from hmm_verify.exact.graphs.spelling import SILENT

from ....base.wording import counted
from ...placement import Reads
from ...policy import Policy, read_precision
from ...spelling import CodedLabels, Spelling
from ...views.graph import GraphProblem, Origin

_MOST_SHOWN = 12


def graph_problem(
    graph: Graph, spelling: Spelling, node_names: CodedLabels, float_types: Collection[str], **more: Any
) -> GraphProblem:
    """With the default policy. An edge with no label is taken to be one half of a move."""
    return GraphProblem(
        lattice=replace(graph, in_pairs=smallest(spelling.codes) == SILENT, has_costs=more.get("in_costs", False)),
        spelling=spelling,
        node_names=node_names,
        states=None,
        symbols=None,
        policy=Policy(),
        precision=read_precision(None, float_types),
        float_types=frozenset(float_types),
        **more,
    )


def cycle_in(graph: Graph) -> list[int] | None:
    """The numbers of some edges that lead back to where they began."""
    try:
        _ = graph.network
    except Cycle as cycle:
        return cycle.edges
    return None


def cycle_text(nodes: Ints, name: Callable[[int], str]) -> str:
    names = [name(node) for node in nodes[:_MOST_SHOWN].tolist()]
    if len(nodes) > _MOST_SHOWN:
        names.append(f"({counted(len(nodes) - _MOST_SHOWN, 'other')})")
    return " → ".join([*names, names[0]])


class EdgeGroup(NamedTuple):
    """Edges that take their weights from one table. The four arrays are broadcast together."""

    key: str | None  # the table's keyword, unless it is not the user's
    table: Table
    cells: Array  # as flat indices
    sources: Array | int
    targets: Array | int
    codes: Array | int = SILENT


def of_groups(groups: list[EdgeGroup], n_nodes: int) -> tuple[Graph, Ints, tuple[Origin, ...]]:
    """The graph from the first node to the last, its edges' codes, and their origins."""
    columns: list[list[Array]] = []
    tables, origins, n_edges = [], [], 0
    for group in groups:
        cells, *others = np.broadcast_arrays(group.cells, group.sources, group.targets, group.codes)
        columns.append(others)
        tables.append(group.table.rearranged(group.table.keys.take(cells).ravel()))
        if group.key:
            origins.append(Origin(group.key, Reads(group.table.keys.shape, n_edges, cells.ravel())))
        n_edges += cells.size
    sources, targets, codes = (np.concatenate(parts, axis=None, dtype=np.int32) for parts in zip(*columns, strict=True))
    return Graph(n_nodes, sources, targets, tuple(tables), 0, n_nodes - 1), codes, tuple(origins)
