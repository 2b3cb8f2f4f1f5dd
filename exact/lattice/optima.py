"""The optimal paths of a problem: picking one by rule, counting, listing and searching them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np

from ..base.arrays import Flags, Ints
from .counting import count_paths, rough_count, roughly
from .path_set import Layer, PathSet
from .ties import TieRule
from .trellis import Moves


class Optima:
    """The paths of a set of exactly optimal moves."""

    def __init__(self, path_set: PathSet) -> None:
        self.path_set = path_set

    @cached_property
    def mirrored(self) -> Optima:
        return Optima(self.path_set.mirrored())

    @property
    def some_path(self) -> Ints:
        return self.path_set.base_path

    @property
    def first_tie(self) -> int | None:
        """The first step at which optimal paths differ, if there are several."""
        return None if self.path_set.is_single else int(self.path_set.contested[0])

    @property
    def is_tied(self) -> bool:
        return self.first_tie is not None

    def path(self, rule: TieRule) -> Ints:
        return next(self.paths(rule)) if self.is_tied else self.some_path

    def paths(self, rule: TieRule) -> Iterator[Ints]:
        """All of them, in the rule's order."""
        if rule.from_end:
            return (path[::-1] for path in self.mirrored.paths(rule._replace(from_end=False)))
        return self._paths_from_first(rule)

    def _paths_from_first(self, rule: TieRule) -> Iterator[Ints]:
        """The choices turn over like an odometer."""
        path_set = self.path_set
        positions = path_set.first_positions(rule.greatest_first, rule.greatest_later)

        def options(index: int) -> list[int]:
            ascending = path_set.layers[int(path_set.shapes[index])].options[positions[index - 1] if index else 0]
            return ascending[::-1] if rule.prefers_greatest(path_set.contested[index]) else ascending

        while True:
            yield path_set.path(positions)
            turning = len(positions) - 1  # the last choice that has an option left
            while turning >= 0 and positions[turning] == options(turning)[-1]:
                turning -= 1
            if turning < 0:
                return
            positions[turning] = options(turning)[options(turning).index(positions[turning]) + 1]
            for index in range(turning + 1, len(positions)):
                positions[index] = options(index)[0]

    @cached_property
    def count(self) -> int:
        return count_paths(self.path_set)

    @cached_property
    def rough_count(self) -> int | Decimal:
        """Only its leading digits, if it is long."""
        return rough_count(self.path_set)

    def __contains__(self, path: Ints) -> bool:
        strays = path != self.path_set.base_path  # at steps where every optimal path follows the base path
        strays[self.path_set.contested[self.path_set.contested < len(path)]] = False
        return not strays.any() and bool(self._takes_listed_move(path).all())

    def states(self, step: int) -> list[int]:
        """The states that optimal paths hold at a step. At step T that is the sink."""
        moves = self._listed(step)
        if moves is None:
            return [int(self.path_set.base_path[step]) if step < len(self.path_set.base_path) else 0]
        return [int(state) for state in moves.targets.states]

    def successors(self, layer: int, state: int) -> list[int]:
        """The states that optimal paths enter in a layer from `state`, which one of them must hold."""
        moves = self._listed(layer)
        if moves is None:
            return self.states(layer)
        return [int(target) for target in moves.targets.each[moves.sources.each == state]]

    def _listed(self, layer: int) -> Layer | None:
        path_set = self.path_set
        index = int(path_set.contested.searchsorted(layer))
        if index < len(path_set.contested) and path_set.contested[index] == layer:
            return path_set.layers[int(path_set.shapes[index])]
        return None

    def closest(self, path: Ints) -> Ints:
        """The optimal path that agrees with `path` at the most steps; the lex-min one if several do."""
        path_set = self.path_set
        closest = np.append(path_set.base_path, np.int32(0))
        if not path_set.is_single:
            wanted = np.append(path, 0)
            # A layer with one source begins an independent piece. Only pieces that `path` leaves need a search.
            begins = path_set.where(len(layer.sources.states) == 1 for layer in path_set.layers)
            bounds = np.append(np.flatnonzero(begins), len(begins))
            closest[path_set.contested] = wanted[path_set.contested]
            for piece in np.unique(begins.cumsum()[~self._takes_listed_move(path)]).tolist():
                span = slice(bounds[piece - 1], bounds[piece])
                layers = [path_set.layers[shape] for shape in path_set.shapes[span].tolist()]
                closest[path_set.contested[span]] = _most_agreeing(layers, wanted[path_set.contested[span]].tolist())
        return closest[:-1]

    def _takes_listed_move(self, path: Ints) -> Flags:
        """For each contested layer, whether the path's move is in it."""
        path_set = self.path_set
        if path_set.is_single:
            return np.ones(0, np.bool_)
        _, sources, targets = Moves.along(path, path_set.contested)
        width = path_set.layers[0].n_states
        listed = np.concatenate([layer.codes + shape * width**2 for shape, layer in enumerate(path_set.layers)])
        taken = (path_set.shapes * width + sources) * width + targets
        found: Flags = listed.take(listed.searchsorted(taken), mode="clip") == taken
        return found


@dataclass(frozen=True)
class AllPaths:
    """The optima when no path is possible: all K^T tie at probability 0."""

    n_states: int
    n_steps: int

    @property
    def count(self) -> int:
        count: int = self.n_states**self.n_steps
        return count

    @property
    def rough_count(self) -> int | Decimal:
        return roughly(self.n_steps * math.log(self.n_states), lambda: self.count)

    def path(self, rule: TieRule) -> Ints:
        return next(self.paths(rule))

    def paths(self, rule: TieRule) -> Iterator[Ints]:
        ascending = tuple(range(self.n_states))
        orders = {False: ascending, True: ascending[::-1]}
        for path in itertools.product(orders[rule.greatest_first], *[orders[rule.greatest_later]] * (self.n_steps - 1)):
            yield np.array(path[::-1] if rule.from_end else path, np.int32)

    def __contains__(self, path: Ints) -> bool:
        return True


def _most_agreeing(layers: list[Layer], wanted: list[int]) -> list[int]:
    """A Viterbi search of its own, in which a step scores 1 if it agrees."""
    scores, onward = [], np.zeros(1, np.int64)
    for layer, state in zip(layers[::-1], wanted[::-1], strict=True):
        scores.append(onward + (layer.targets.states == state))
        onward = np.maximum.reduceat(scores[-1][layer.targets.positions], layer.starts)
    position, states = 0, []
    for layer, score in zip(layers, scores[::-1], strict=True):
        position = max(layer.options[position], key=score.tolist().__getitem__)
        states.append(int(layer.targets.states[position]))
    return states
