"""Reads paths in order from edges whose losses are known: best first, and equal ones in a tie rule's order.

A node's *first choice* is its preferred edge among those with no loss, and any other edge is a *sidetrack*. A path's
*parent* takes first choices in place of its last sidetrack, and so comes before it. So a heap gives out all paths in
order if it takes in the children of each path that leaves it. Siblings are sorted, and enter it one at a time.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arithmetic.weight import ONE, Weight
from ..base.arrays import Ints, ranges
from ..lattice.ties import TieRule
from .losses import EdgeLosses
from .network import Network


class _Parent(NamedTuple):
    loss: Weight
    places: Ints
    positions: Ints  # for each child in order: how many of the parent's edges it begins with
    sidetracks: Ints  # and the edge that it takes next


class _Child(NamedTuple):
    """Children compare as their paths do. No two have the same `preferences`, so the later fields are not compared."""

    loss: Weight
    preferences: bytes
    places: Ints
    parent: _Parent
    rank: int  # among its siblings


class Listing:
    """Paths are compared from the network's source. For a rule that begins at the end, mirror the network first."""

    def __init__(self, losses: EdgeLosses, rule: TieRule) -> None:
        self._losses, self._rule = losses, rule
        self._network = network = losses.network
        is_reversed = np.where(network.sources == network.source, rule.greatest_first, rule.greatest_later)
        self._preferences = np.where(is_reversed, ~network.numbers, network.numbers)  # the least comes first
        optimal = np.flatnonzero(losses.is_optimal)
        least = np.full(network.n_nodes, np.iinfo(self._preferences.dtype).max, self._preferences.dtype)
        np.minimum.at(least, network.sources[optimal], self._preferences[optimal])
        chosen = optimal[self._preferences[optimal] == least[network.sources[optimal]]]
        self._first_choices = np.zeros(network.n_nodes, np.int32)
        self._first_choices[network.sources[chosen]] = chosen

    @classmethod
    def of_equals(cls, network: Network, rule: TieRule) -> Listing:
        none = np.zeros(network.n_edges, np.bool_)
        return cls(EdgeLosses(network, none, ~none, lambda _: ONE), rule)

    def paths(self, count: int | None = None) -> Iterator[Ints]:
        """The first `count` paths, or all of them, as the numbers of their edges."""
        numbers, heap = self._network.numbers, list[_Child]()
        loss, places, first_free = ONE, self._way_on(self._network.source), 0
        while True:
            yield numbers[places]
            count = count and count - 1
            if count == 0:
                return
            self._offer(heap, self._with_children(loss, places, first_free, count), 0)
            if not heap:
                return
            loss, _, places, parent, rank = heapq.heappop(heap)
            first_free = parent.positions[rank] + 1
            self._offer(heap, parent, rank + 1)

    def runner_up(self) -> Ints | None:
        """The first path that is strictly worse than the best, if there is one. Just one of its edges has a loss."""
        network, is_optimal = self._network, self._losses.is_optimal
        is_reached = network.mirrored.longest(np.where(is_optimal, 0.0, -np.inf)[::-1].copy()) == 0
        leaves = ~is_optimal & is_reached[network.sources]
        if not leaves.any():
            return None
        leaves &= self._levels == self._levels[leaves].min()
        # In this network, a path ends as soon as it has taken one of those edges.
        cut_short = replace(network, targets=np.where(leaves, np.int32(network.sink), network.targets))
        beginnings = cut_short.trimmed(leaves | (is_optimal & (network.targets != network.sink)))
        assert beginnings is not None
        beginning = next(Listing.of_equals(beginnings, self._rule).paths())
        (node,) = network.targets[network.numbers == beginning[-1]]
        return np.append(beginning, network.numbers[self._way_on(int(node))])

    def _way_on(self, node: int) -> Ints:
        """The places of the first choices from a node to the sink."""
        places, first_choice, target = [], self._first_choices.item, self._network.targets.item
        while node != self._network.sink:
            places.append(first_choice(node))
            node = target(places[-1])
        return np.array(places, np.int32)

    @cached_property
    def _levels(self) -> Ints:
        """Whole numbers in the order of the losses, with 0 for none."""
        levels, has_loss = np.zeros(self._network.n_edges, np.int64), ~self._losses.is_optimal
        levels[has_loss] = 1 + np.unique(self._losses.values[has_loss], return_inverse=True)[1]
        return levels

    def _with_children(self, loss: Weight, places: Ints, first_free: int, most: int | None) -> _Parent:
        """A path whose edges from position `first_free` on are first choices, with the best that leave it there."""
        starts, exits = self._network.exits
        nodes = self._network.sources[places[first_free:]]
        counts = starts[nodes + 1] - starts[nodes]
        edges, positions = exits[ranges(starts[nodes], counts)], np.arange(first_free, len(places)).repeat(counts)
        is_sidetrack = edges != places[positions]
        edges, positions = edges[is_sidetrack], positions[is_sidetrack]
        # The earlier a child leaves, the farther it is from its parent in the rule's order, on one side or the other.
        preferences, distances = self._preferences[edges], len(places) - positions
        sides = np.where(preferences < self._preferences[places[positions]], -distances, distances)
        order = np.lexsort((preferences, sides, self._levels[edges]))[:most]
        return _Parent(loss, places, positions[order], edges[order])

    def _offer(self, heap: list[_Child], parent: _Parent, rank: int) -> None:
        if rank < len(parent.sidetracks):
            edge = parent.sidetracks[rank]
            rest = self._way_on(int(self._network.targets[edge]))
            places = np.concatenate([parent.places[: parent.positions[rank]], [edge], rest], dtype=np.int32)
            in_order = (self._preferences[places].astype(np.int64) + 2**31).astype(">u4").tobytes()
            loss = parent.loss * self._losses.weight(self._losses.values[edge])
            heapq.heappush(heap, _Child(loss, in_order, places, parent, rank))
