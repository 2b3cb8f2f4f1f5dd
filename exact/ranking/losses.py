"""The exact loss of each move in a path set, as listing.py needs it, and the runner-up that they give."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Ints
from ..base.scan import Numbered, scan
from ..best import filtered
from ..best.continuations import Continuations, Step
from ..lattice.path_set import Layer, PathSet
from ..lattice.ties import TieRule
from ..lattice.trellis import Trellis
from .listing import NO_LOSS, Choices, Found, LossFactor


class _Kind(NamedTuple):
    """Contested layers are of one kind if they have the same moves with the same losses."""

    moves: Layer
    losses: bytes  # for each move, a number of `Continuations`, as an int32
    greatest: bool  # whether the tie rule prefers greater states here


class LayerChoices(Choices):
    """A node is a source in a contested layer, and a route has a move for each of those layers.

    Layers of one kind share their nodes. The node at position p in contested layer i is `_first_nodes[i] + p`.
    """

    def __init__(self, trellis: Trellis, path_set: PathSet, rule: TieRule, budget: float) -> None:
        """For a rule that compares from the first step. Raises OverBudget past `budget` exact products."""
        continuations, known = Continuations(trellis), Numbered[_Kind]()

        def number_kind(moves: Layer, step: Step) -> int:
            return known[_Kind(moves, continuations.losses(step).astype(np.int32).tobytes(), rule.greatest_later)]

        sequence, kinds = filtered.steps_back(continuations, path_set, budget, number_kind), known.by_number
        if path_set.contested[0] == 0:
            sequence[0] = known[kinds[sequence[0]]._replace(greatest=rule.greatest_first)]

        losses = np.frombuffer(b"".join(kind.losses for kind in kinds), np.int32)
        in_use = np.flatnonzero(np.bincount(losses)).tolist()
        by_number = {number: LossFactor(continuations.weight(number)) for number in in_use if number}
        ascending = sorted(by_number, key=by_number.__getitem__)
        level_of = np.zeros(in_use[-1] + 1, np.int32)
        level_of[ascending] = np.arange(1, len(ascending) + 1)

        firsts = np.cumsum([0, *(len(kind.moves.starts) for kind in kinds)])
        nodes = [first + kind.moves.sources.positions for first, kind in zip(firsts[:-1].tolist(), kinds, strict=True)]
        preferences = [kind.moves.targets.positions * (-1 if kind.greatest else 1) for kind in kinds]
        super().__init__(np.concatenate(nodes), level_of[losses], np.concatenate(preferences))
        self._path_set, self._first_nodes = path_set, firsts[sequence]
        self._losses = [NO_LOSS, *(by_number[number] for number in ascending)]  # by level
        self._targets = np.abs(self.preferences)  # as positions

    def loss(self, move: int) -> LossFactor:
        return self._losses[int(self.levels[move])]

    def first_route(self) -> Ints:
        return self.turned(np.full(len(self._first_nodes), -1, np.int32), 0, self.starts[self._first_nodes[0]])

    def turned(self, route: Ints, place: int, move: int) -> Ints:
        first_nodes, first_moves, first_targets = self._as_lists
        route, position = route.copy(), int(self._targets[move])
        route[place] = move
        for later in range(place + 1, len(route)):
            node = first_nodes[later] + position
            if route[later] == first_moves[node]:  # once the two meet, they stay together
                break
            route[later], position = first_moves[node], first_targets[node]
        return route

    @cached_property
    def _as_lists(self) -> tuple[list[int], list[int], list[int]]:
        return self._first_nodes.tolist(), self.starts.tolist(), self._targets[self.starts[:-1]].tolist()

    def path(self, route: Ints) -> Ints:
        return self._path_set.path(self._targets[route])

    def best_and_runner_up(self) -> list[Found]:
        """The first path, and the first that is strictly worse if there is one. Just one of its moves has a loss."""
        found = list(self.best_paths(1))
        # A column has, for each of a layer's sources, the least level above 0 of any way on, or else `none`.
        none, columns = len(self._losses), Numbered[tuple[int, ...]]()

        def least_levels(moves: slice, onward: int) -> Ints:
            """Of the ways on that begin with each of these moves."""
            levels = self.levels[moves]
            return np.where(levels > 0, levels, np.take(columns.by_number[onward], self._targets[moves]))

        def step_back(done: int, onward: int) -> tuple[int, int]:
            n_sources = len(self._path_set.layers[self._path_set.shapes[-1 - done]].starts)
            starts = self.starts[self._first_nodes[-1 - done] :][: n_sources + 1]
            least = np.minimum.reduceat(least_levels(slice(starts[0], starts[-1]), onward), starts[:-1] - starts[0])
            return columns[tuple(least.tolist())], onward

        from_end, first_column = scan(self._first_nodes[::-1], columns[(none,)], step_back)
        (level,), onwards = columns.by_number[first_column], from_end[::-1]
        if level == none:
            return found

        def step_on(place: int, state: int) -> tuple[int, int]:
            """Until it has lost, it takes the preferred move that has this loss or leads to it for free."""
            position, has_lost = divmod(state, 2)
            move, stop = self.starts[self._first_nodes[place] + position :][:2].tolist()
            if not has_lost:
                moves = move + np.flatnonzero(least_levels(slice(move, stop), onwards[place]) == level)
                move = int(moves[self.preferences[moves].argmin()])
            return 2 * int(self._targets[move]) + (1 if has_lost or self.levels[move] else 0), move

        route, _ = scan(self._first_nodes * len(columns) + onwards, 0, step_on)
        return [*found, Found(self._losses[level], self.path(route))]
