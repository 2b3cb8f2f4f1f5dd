"""A problem as an acyclic graph. A path is the numbers of its edges, from the source to the sink."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arithmetic.table import Table
from ..arithmetic.weight import Weight
from ..base.arrays import Floats, Ints
from ..lattice.factors import Factors, Powers
from .network import Network


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes are counted from 0. Edges may be parallel, and need not lie on any path."""

    n_nodes: int
    sources: Ints  # by the edges' numbers, as int32
    targets: Ints
    tables: tuple[Table, ...]  # flat; the first has the weights of the first edges, and so on
    source: int
    sink: int
    in_pairs: bool = False  # whether two edges in a row may be one move to a decoder, as a transition and an emission
    has_costs: bool = False  # whether a decoder only ever adds its logs, negated, and so takes no log or exponential
    is_ordered: bool = False  # whether it is known that the edges into each node come before those out of it

    @property
    def n_edges(self) -> int:
        return len(self.sources)

    @cached_property
    def network(self) -> Network:
        """Raises Cycle."""
        network = Network(self.n_nodes, self.sources, self.targets, self.source, self.sink)
        return network if self.is_ordered else network.ordered()

    @cached_property
    def logs(self) -> Floats:
        """As `Table.logs`, for each edge."""
        parts = [table.logs for table in self.tables]
        return np.ascontiguousarray(parts[0]) if len(parts) == 1 else np.concatenate(parts)

    @cached_property
    def depth(self) -> int:
        """The most edges on any way to the sink."""
        return int(self.network.longest(np.ones(self.n_edges)).max())

    def weight(self, edge: int) -> Weight:
        for table in self.tables:
            if edge < len(table.keys):
                break
            edge -= len(table.keys)
        return table.weight(table.keys[edge].item())

    def entries(self, edges: Ints) -> Iterator[tuple[Table, Ints, Ints]]:
        """Each table, with where its own edges stand among these, and where they stand in it."""
        first = 0
        for table in self.tables:
            own = np.flatnonzero((edges >= first) & (edges < first + len(table.keys)))
            yield table, own, edges[own] - first
            first += len(table.keys)

    def factors(self, edges: Ints) -> Factors:
        """The product of these edges' weights."""
        parts = (Powers(table, indices, np.ones(len(own), np.int64)) for table, own, indices in self.entries(edges))
        return Factors(tuple(parts))

    def edges_from(self, node: int) -> Ints:
        """Ascending."""
        starts, places = self.network.exits
        own = places[starts[node] : starts[node + 1]]
        return own if self.network.renumbering is None else self.network.renumbering[own]

    def nodes_of(self, path: Ints) -> Ints:
        return np.append(self.source, self.targets[path])
