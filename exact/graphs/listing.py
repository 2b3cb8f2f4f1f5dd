"""A graph's edges and their losses, as ranking/listing.py needs them, and the runner-up that they give."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..arithmetic.weight import ONE
from ..base.arrays import Ints
from ..lattice.ties import TieRule
from ..ranking.listing import NO_LOSS, Choices, LossFactor
from .losses import EdgeLosses
from .network import Network


class EdgeChoices(Choices):
    """A move is an edge. The network must run in the rule's direction, as `Network.facing` gives it."""

    def __init__(self, losses: EdgeLosses, rule: TieRule) -> None:
        network, has_loss = losses.network, ~losses.is_optimal
        levels = np.zeros(network.n_edges, np.int64)
        levels[has_loss] = 1 + np.unique(losses.values[has_loss], return_inverse=True)[1]
        is_reversed = np.where(network.sources == network.source, rule.greatest_first, rule.greatest_later)
        super().__init__(network.sources, levels, np.where(is_reversed, -network.numbers, network.numbers))
        self._network, self._losses, self._rule = network, losses, rule
        self._targets = network.targets[self.order]

    @classmethod
    def of_equals(cls, network: Network, rule: TieRule) -> EdgeChoices:
        none = np.zeros(network.n_edges, np.bool_)
        return cls(EdgeLosses(network, none, ~none, lambda _: ONE), rule)

    def loss(self, move: int) -> LossFactor:
        return LossFactor(self._losses.weight(self._losses.values[self.order[move]])) if self.levels[move] else NO_LOSS

    def first_route(self) -> Ints:
        return self._way_on(self._network.source)

    def turned(self, route: Ints, place: int, move: int) -> Ints:
        return np.concatenate([route[:place], [move], self._way_on(self._targets.item(move))], dtype=np.int32)

    def _way_on(self, node: int) -> Ints:
        """The first moves from a node to the sink."""
        moves, first_move, target = [], self.starts.item, self._targets.item
        while node != self._network.sink:
            moves.append(first_move(node))
            node = target(moves[-1])
        return np.array(moves, np.int32)

    def path(self, route: Ints) -> Ints:
        numbers: Ints = np.abs(self.preferences[route])
        return numbers[::-1] if self._rule.from_end else numbers

    def paths(self, count: int | None = None) -> Iterator[Ints]:
        return (found.path for found in self.best_paths(count))

    def runner_up(self) -> Ints | None:
        """The first path that is strictly worse than the best, if there is one. Just one of its edges has a loss."""
        network, is_optimal = self._network, self._losses.is_optimal
        is_reached = network.mirrored.longest(np.where(is_optimal, 0.0, -np.inf)[::-1].copy()) == 0
        leaves = ~is_optimal & is_reached[network.sources]
        if not leaves.any():
            return None
        moves = np.empty(network.n_edges, np.int32)  # by place
        moves[self.order] = np.arange(network.n_edges)
        leaves &= self.levels[moves] == self.levels[moves[leaves]].min()
        # In this network, a path ends as soon as it has taken one of those edges.
        cut_short = replace(network, targets=np.where(leaves, np.int32(network.sink), network.targets))
        beginnings = cut_short.trimmed(leaves | (is_optimal & (network.targets != network.sink)))
        assert beginnings is not None
        beginning = next(EdgeChoices.of_equals(beginnings, self._rule).paths())
        route = moves[np.isin(network.numbers, beginning)]
        return self.path(self.turned(route, len(route) - 1, route[-1]))
