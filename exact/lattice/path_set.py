"""A set of paths, stored as the moves they use. Its size follows the contested layers, not the length."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..base.arrays import Flags, Ints, distinct


class Side(NamedTuple):
    """The states at one end of a layer's moves."""

    states: Ints  # distinct, ascending
    positions: Ints  # for each move, an index into `states`

    @classmethod
    def of(cls, ends: Ints) -> Side:
        lowest = ends.min()
        states, positions = distinct(ends - lowest)
        return cls(states + lowest, positions.astype(np.int32))

    @property
    def each(self) -> Ints:
        """The state for each move."""
        return self.states[self.positions]


@dataclass(frozen=True, eq=False)
class Layer:
    """Some moves between two neighbouring steps."""

    codes: Ints  # source × K + target, as int64, ascending
    n_states: int

    @cached_property
    def sources(self) -> Side:
        return Side.of(self.codes // self.n_states)

    @cached_property
    def targets(self) -> Side:
        return Side.of(self.codes % self.n_states)

    @cached_property
    def starts(self) -> Ints:
        """Where each source's moves begin in `codes`."""
        return self.codes.searchsorted(self.sources.states * self.n_states)

    @cached_property
    def options(self) -> list[list[int]]:
        """For each source's position, the positions of its targets, ascending."""
        targets = self.targets.positions.tolist()
        return [targets[first:stop] for first, stop in pairwise([*self.starts.tolist(), len(targets)])]

    def extreme(self, greatest: bool) -> list[int]:
        """For each source's position, the position of its least or its greatest target."""
        moves = np.append(self.starts[1:], len(self.codes)) - 1 if greatest else self.starts
        positions: list[int] = self.targets.positions[moves].tolist()
        return positions

    def mirrored(self) -> Layer:
        sources, targets = np.divmod(self.codes, self.n_states)
        return Layer(np.sort(targets * self.n_states + sources), self.n_states)


class Shapes(dict[bytes, int]):
    """Numbers the distinct layers, given as the bytes of their codes. Ties repeat, so there are few."""

    def __init__(self, n_states: int) -> None:
        self.n_states = n_states
        self.layers: list[Layer] = []

    def __missing__(self, codes: bytes) -> int:
        self[codes] = len(self.layers)
        self.layers.append(Layer(np.frombuffer(codes, np.int64), self.n_states))
        return self[codes]

    def number(self, codes: Ints) -> int:
        return self[codes.astype(np.int64, copy=False).tobytes()]


@dataclass(frozen=True, eq=False)
class PathSet:
    """Every move lies on a path from source to sink, so one layer's targets are the next one's sources.

    Only layers with several moves are listed; in the others every path follows `base_path`. A listed layer before a gap
    has one target, and the one after it has one source. So when states are named by their positions in a layer,
    the listed layers join into one chain and the gaps can be ignored.
    """

    base_path: Ints  # one of the paths
    contested: Ints  # the listed layers, ascending, from 0 to T
    shapes: list[int]  # for each, an index into `layers`
    layers: list[Layer]

    @classmethod
    def of_moves(cls, n_states: int, moves: Iterable[Ints]) -> PathSet:
        """From the codes of the moves in each of the T+1 layers. Every target must have a move onwards."""
        known = Shapes(n_states)
        shapes = [known.number(codes) for codes in moves]
        return cls(np.zeros(len(shapes) - 1, np.int32), np.arange(len(shapes)), shapes, known.layers).trimmed()

    def mirrored(self) -> PathSet:
        layers = [layer.mirrored() for layer in self.layers]
        return PathSet(self.base_path[::-1], len(self.base_path) - self.contested[::-1], self.shapes[::-1], layers)

    def path(self, positions: Sequence[int] | Ints) -> Ints:
        """The path that enters these target positions in the contested layers."""
        path = np.append(self.base_path, np.int32(0))
        if self.shapes:
            states = [layer.targets.states for layer in self.layers]
            offsets = np.cumsum([0, *map(len, states)])
            path[self.contested] = np.concatenate(states)[offsets[self.shape_array] + np.asarray(positions)]
        return path[:-1]

    @cached_property
    def shape_array(self) -> Ints:
        return np.array(self.shapes, np.intp)

    def where(self, flags: Iterable[bool]) -> Flags:
        """Spread a flag for each of `layers` to one for each contested layer."""
        return np.fromiter(flags, np.bool_)[self.shape_array]

    def first_positions(self, greatest_first: bool, greatest_later: bool, position: int = 0) -> list[int]:
        """The positions of the path that always takes its least, or its greatest, option, from this first source."""
        choices = [layer.extreme(greatest_later) for layer in self.layers]
        tables = [choices[shape] for shape in self.shapes]
        if tables and self.contested[0] == 0:
            tables[0] = self.layers[self.shapes[0]].extreme(greatest_first)
        positions = []
        for table in tables:
            position = table[position]
            positions.append(position)
        return positions

    def trimmed(self) -> PathSet:
        """Restore the invariant after moves were removed: drop what the source no longer reaches."""
        if not self.shapes:
            return self
        known = Shapes(self.layers[0].n_states)
        seen: dict[tuple[int, int], int] = {}
        shapes, previous = [], -1  # `previous` is what became of the layer before
        for shape in self.shapes:
            if (shape, previous) not in seen:
                layer = self.layers[shape]
                codes = layer.codes
                if previous >= 0 and len(layer.sources.states) > 1:
                    entered, sources = known.layers[previous].targets.states, layer.sources.states
                    is_reached = entered.take(entered.searchsorted(sources), mode="clip") == sources
                    codes = codes[is_reached[layer.sources.positions]]
                seen[shape, previous] = known.number(codes)
            previous = seen[shape, previous]
            shapes.append(previous)
        whole = PathSet(self.base_path, self.contested, shapes, known.layers)
        base_path = whole.path(whole.first_positions(False, False))
        several = whole.where(len(layer.codes) > 1 for layer in known.layers)
        return PathSet(base_path, self.contested[several], whole.shape_array[several].tolist(), known.layers)
