"""The exact loss of each move in a path set, and the order in which each node prefers its moves.

A *node* is a state in one of the set's layers. A move's *loss* is the best weight of going on from its source, over
the best weight of going on by that move. So a path's losses multiply to the best path's weight over its own.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arithmetic.table import nearest_float
from ..arithmetic.weight import ONE, Weight
from ..base.arrays import Ints
from ..best import filtered
from ..best.continuations import Continuations, Step
from ..lattice.path_set import Layer, PathSet
from ..lattice.ties import TieRule
from ..lattice.trellis import Trellis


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


class _Kind(NamedTuple):
    """Contested layers are of one kind if they have the same moves with the same losses."""

    moves: Layer
    losses: Ints  # for each move, a number of `Continuations`
    greatest: bool  # whether the tie rule prefers greater states here


@dataclass(frozen=True, eq=False)
class Choices:
    """A path set's moves, node by node, and from each node by loss and then by the tie rule.

    Layers of one kind share their nodes. The node at position p in contested layer i is `first_nodes[i] + p`.
    """

    path_set: PathSet
    losses: list[LossFactor]  # distinct and ascending, from NO_LOSS
    first_nodes: Ints
    starts: Ints  # the moves from node n are those from starts[n] up to starts[n + 1]
    levels: Ints  # for each move, an index into `losses`
    targets: Ints  # the position of its target
    preferences: Ints  # among the moves from one node, the tie rule prefers the lower

    @classmethod
    def of(cls, trellis: Trellis, path_set: PathSet, rule: TieRule, budget: float) -> Choices | None:
        """For a rule that compares from the first step. None if it takes more than `budget` exact products."""
        continuations = Continuations(trellis)
        kinds: list[_Kind] = []
        numbers: dict[tuple[Layer, bytes], int] = {}

        def number_kind(moves: Layer, step: Step) -> int:
            losses = continuations.losses(step).astype(np.int32)
            number = numbers.setdefault((moves, losses.tobytes()), len(kinds))
            if number == len(kinds):
                kinds.append(_Kind(moves, losses, rule.greatest_later))
            return number

        sequence = filtered.steps_back(continuations, path_set, budget, number_kind)
        if sequence is None:
            return None
        if path_set.contested[0] == 0:
            kinds.append(kinds[sequence[0]]._replace(greatest=rule.greatest_first))
            sequence[0] = len(kinds) - 1

        in_use = np.flatnonzero(np.bincount(np.concatenate([kind.losses for kind in kinds]))).tolist()
        by_number = {number: LossFactor(continuations.weight(number)) for number in in_use if number}
        ascending = sorted(by_number, key=by_number.__getitem__)
        level_of = np.zeros(in_use[-1] + 1, np.int32)
        level_of[ascending] = np.arange(1, len(ascending) + 1)

        levels, targets, preferences, counts = zip(*(_in_order(kind, level_of) for kind in kinds), strict=True)
        first_nodes = np.cumsum([0, *map(len, counts)])[sequence]
        starts = np.append(0, np.concatenate(counts).cumsum())
        losses = [NO_LOSS, *(by_number[number] for number in ascending)]
        return cls(path_set, losses, first_nodes, starts, *map(np.concatenate, (levels, targets, preferences)))

    @cached_property
    def _first_choices(self) -> tuple[list[int], list[int]]:
        """`first_nodes`, and the target of each node's first move, as lists."""
        return self.first_nodes.tolist(), self.targets[self.starts[:-1]].tolist()

    def first_route(self) -> Ints:
        """A *route* is a path's position before each contested layer and after the last. This is the best path's."""
        return self.turned(np.full(len(self.first_nodes) + 1, -1, np.int32), 0, 0)

    def turned(self, route: Ints, index: int, position: int) -> Ints:
        """A route that is at `position` before this layer, and takes first moves from there, as `route` must too."""
        first_nodes, first_targets = self._first_choices
        route = route.copy()
        while route[index] != position:  # once the two meet, they stay together
            route[index] = position
            if index == len(first_nodes):
                break
            position = first_targets[first_nodes[index] + position]
            index += 1
        return route


def _in_order(kind: _Kind, level_of: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """The levels, targets and preferences of a layer's moves as `Choices` orders them, and how many each source has."""
    levels, targets, sources = level_of[kind.losses], kind.moves.targets.positions, kind.moves.sources.positions
    preferences = -targets if kind.greatest else targets
    order = np.lexsort((preferences, levels, sources))
    return levels[order], targets[order], preferences[order], np.bincount(sources)
