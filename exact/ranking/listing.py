"""Reads paths in order from moves whose losses are known: best first, and equal ones in a tie rule's order.

A move's *loss* is the best weight of going on from its node, over the best weight of going on by that move. So a path's
losses multiply to the best path's weight over its own.

A node's *first move* is its preferred one among those with no loss, and any other is a *sidetrack*. A path is known by
its sidetracks, and its *parent* is the path without the last of them. A parent comes before its children in the order,
so a heap that starts with the best path, and takes in the children of each path that leaves it, gives out all paths in
order. Siblings are sorted, and each enters the heap only when the one before it leaves.
"""

from __future__ import annotations

import heapq
import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arithmetic.table import nearest_float
from ..arithmetic.weight import ONE, Weight
from ..base.arrays import Ints
from ..base.progress import tracked

_LONGEST = 2**31  # no path has so many moves


@dataclass(frozen=True)
class LossFactor:
    """A weight of at least 1 that is quick to compare."""

    factor: Weight

    @cached_property
    def _nats(self) -> float:
        return nearest_float(self.factor.log())

    def __mul__(self, other: LossFactor) -> LossFactor:
        return self if other is NO_LOSS else LossFactor(self.factor * other.factor)

    def __lt__(self, other: LossFactor) -> bool:
        # Each log has 15 right digits, unless it is out of the floats' range. Closer calls are made exactly.
        if math.isclose(self._nats, other._nats, rel_tol=1e-12, abs_tol=1e-300):
            return self.factor < other.factor
        return self._nats < other._nats


NO_LOSS = LossFactor(ONE)


class Found(NamedTuple):
    loss: LossFactor
    path: Ints


class _Parent(NamedTuple):
    loss: LossFactor
    turns: tuple[int, ...]  # two numbers for each sidetrack: its side and its preference
    route: Ints
    branches: Ints  # places after its last sidetrack, in the order of the best child that leaves at each


class _Child(NamedTuple):
    """Children compare as their paths do. No two have the same `turns`, so the later fields are never compared."""

    loss: LossFactor
    turns: tuple[int, ...]  # with a 0 at the end, for "no more sidetracks"
    parent: _Parent
    branch: int  # an index into the parent's `branches`
    move: int


class Choices(ABC):
    """Moves, numbered node by node, and from each node by loss and then by the tie rule. A *route* is a path's moves.

    A move's *level* is a whole number in the order of the losses, and 0 for none. Of a node's moves, the tie rule
    prefers the one with the lower *preference*.
    """

    def __init__(self, nodes: Ints, levels: Ints, preferences: Ints) -> None:
        """For each move, in any order. `order` then says which of these each numbered move is."""
        self.order = np.lexsort((preferences, nodes.astype(np.int64) * _LONGEST + levels))
        self.levels, self.preferences = levels[self.order], preferences[self.order]
        self.starts = np.append(0, np.bincount(nodes).cumsum())  # node n has the moves from starts[n] to starts[n + 1]
        self._is_first = np.zeros(len(nodes) + 1, np.bool_)
        self._is_first[self.starts] = True

    @abstractmethod
    def loss(self, move: int) -> LossFactor: ...

    @abstractmethod
    def first_route(self) -> Ints:
        """The one with no sidetrack."""

    @abstractmethod
    def turned(self, route: Ints, place: int, move: int) -> Ints:
        """A route that has only first moves from this place on, with a sidetrack there, and first moves after it."""

    @abstractmethod
    def path(self, route: Ints) -> Ints: ...

    def best_paths(self, count: int | None = None) -> Iterator[Found]:
        """The first `count` paths, or all of them."""
        heap: list[_Child] = []
        turns: tuple[int, ...] = (0,)
        loss, route, place = NO_LOSS, self.first_route(), -1  # `place` is that of the route's last sidetrack
        yield Found(loss, self.path(route))
        countdown = range(sys.maxsize, 0, -1) if count is None else tracked("listing paths", range(count - 1, 0, -1))
        for n_wanted in countdown:
            branches = self._branches(route, place + 1, n_wanted)
            self._offer(heap, _Parent(loss, turns[:-1], route, branches), branch=0)
            if not heap:
                return
            loss, turns, parent, branch, move = heapq.heappop(heap)
            place = parent.branches[branch]
            route = self.turned(parent.route, place, move)
            yield Found(loss, self.path(route))

            sidetrack = move - parent.route[place]
            self._offer(heap, parent, branch, sidetrack + 1)
            if sidetrack == 1:
                self._offer(heap, parent, branch + 1)

    def _offer(self, heap: list[_Child], parent: _Parent, branch: int, sidetrack: int = 1) -> None:
        """Add the child that takes this sidetrack, counted from 1, at one of the parent's branches, if there is one."""
        if branch == len(parent.branches):
            return
        place = parent.branches[branch]
        move = parent.route[place] + sidetrack
        if not self._is_first[move]:
            turns = (*parent.turns, int(self._sides(parent.route, place, move)), int(self.preferences[move]), 0)
            heapq.heappush(heap, _Child(parent.loss * self.loss(move), turns, parent, branch, move))

    def _sides(self, route: Ints, places: Ints, sidetracks: Ints) -> Ints:
        """Where sidetracks put a path in the tie rule's order: before its parent if negative, and otherwise after it.

        The earlier the place, the farther from the parent.
        """
        distances = np.int64(_LONGEST - 1) - places
        return np.where(self.preferences[sidetracks] < self.preferences[route[places]], -distances, distances)

    def _branches(self, route: Ints, first_place: int, most: int) -> Ints:
        """Of the places from this one on, those at which the route's best children leave it, in their order."""
        places = first_place + np.flatnonzero(~self._is_first[route[first_place:] + 1])
        sidetracks = route[places] + 1
        keys = self.levels[sidetracks].astype(np.int64) * (2 * _LONGEST) + self._sides(route, places, sidetracks)
        if len(keys) > most:
            kept = keys.argpartition(most)[:most]
            places, keys = places[kept], keys[kept]
        branches: Ints = places[keys.argsort()].astype(np.int32)
        return branches
