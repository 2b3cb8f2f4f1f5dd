"""A graph's optimal paths: floats discard the edges that are proved worse, and exact numbers decide among the rest."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np

from ..base.arrays import Ints, quiet_floats
from ..base.progress import tracked
from ..lattice.counting import roughly
from ..lattice.ties import TIE_RULES, TieRule
from .float_sums import log_of_count
from .graph import Graph
from .listing import EdgeChoices
from .losses import exact_losses
from .network import Network

ERROR = 2.0**-48
"""How far each bound is moved outwards, in proportion. It covers LOG_ERROR and the roundings of one edge."""


@dataclass(frozen=True, eq=False)
class GraphOptima:
    """The paths of a network of exactly optimal edges."""

    network: Network

    @property
    def is_tied(self) -> bool:
        return not self.network.is_one_path

    @property
    def edges(self) -> Ints:
        """Those that some optimal path takes."""
        return self.network.numbers

    def path(self, rule: TieRule) -> Ints:
        return next(self.paths(rule)) if self.is_tied else self.edges

    def paths(self, rule: TieRule) -> Iterator[Ints]:
        """All of them, in the rule's order."""
        return EdgeChoices.of_equals(self.network.facing(rule), rule).paths()

    @cached_property
    def count(self) -> int:
        if not self.is_tied:
            return 1
        network, ways = self.network, {self.network.sink: 1}
        sources, targets = network.sources.tolist(), network.targets.tolist()
        unread = np.bincount(network.targets).tolist()  # a count may be long, so it is dropped after its last use
        for place in tracked("counting paths", range(network.n_edges - 1, -1, -1)):
            source, target = sources[place], targets[place]
            unread[target] -= 1
            ways[source] = ways.get(source, 0) + (ways[target] if unread[target] else ways.pop(target))
        return ways[network.source]

    @property
    def rough_count(self) -> int | Decimal:
        """The count if it is short, and otherwise its leading digits."""
        return roughly(log_of_count(self.network), lambda: self.count) if self.is_tied else 1

    def __contains__(self, path: Ints) -> bool:
        """For a path of the graph."""
        return bool(np.isin(path, self.edges).all())

    def closest(self, path: Ints) -> Ints:
        """The optimal path that shares the most edges with `path`; the lex-min one if several do."""
        nearest = self.network.best_part(np.isin(self.edges, path).astype(np.float64))
        assert nearest is not None
        return GraphOptima(nearest).path(TIE_RULES["lex-min"])


@quiet_floats
def solve(graph: Graph) -> GraphOptima | None:
    """None if no path is possible."""
    network = graph.network.best_part(graph.network.by_place(graph.logs), ERROR)
    if network is not None and not network.is_one_path:
        # A huge term that no path avoids blunts the bounds before it, but not those of a sweep from the other end.
        mirror = network.mirrored.best_part(network.mirrored.by_place(graph.logs), ERROR)
        assert mirror is not None
        network = mirror.mirrored
        if not network.is_one_path:
            network = network.trimmed(exact_losses(graph, network).is_optimal)
    return None if network is None else GraphOptima(network)
