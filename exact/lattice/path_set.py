"""A set of paths, stored as the moves they use. Its size follows the contested layers, not the length."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..base.arrays import Flags, Ints, distinct
from ..base.scan import scan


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

    def extreme(self, source: int, greatest: bool) -> int:
        """For a source's position, the position of its least or its greatest target."""
        if not greatest:
            return int(self.targets.positions[self.starts[source]])
        return int(self.targets.positions[self.starts[source + 1] - 1 if source + 1 < len(self.starts) else -1])

    def mirrored(self) -> Layer:
        sources, targets = np.divmod(self.codes, self.n_states)
        return Layer(np.sort(targets * self.n_states + sources), self.n_states)


class Shapes(dict[bytes, int]):
    """Numbers the distinct layers, given as the bytes of their codes. Ties repeat, so there are few."""

    def __init__(self, n_states: int) -> None:
        self.n_states = n_states
        self.layers: list[Layer] = []
        self.n_moves = 0  # in all of them

    def __missing__(self, codes: bytes) -> int:
        self[codes] = len(self.layers)
        self.layers.append(Layer(np.frombuffer(codes, np.int64), self.n_states))
        self.n_moves += len(self.layers[-1].codes)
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
    shapes: Ints  # for each, an index into `layers`
    layers: list[Layer]

    @classmethod
    def of_moves(cls, n_states: int, moves: Iterable[Ints]) -> PathSet:
        """From the codes of the moves in each of the T+1 layers. Every target must have a move onwards."""
        known = Shapes(n_states)
        shapes = [known.number(codes) for codes in moves]
        whole = cls(np.zeros(len(shapes) - 1, np.int32), np.arange(len(shapes)), np.array(shapes), known.layers)
        return whole.with_moves(shapes, known)

    def mirrored(self) -> PathSet:
        layers = [layer.mirrored() for layer in self.layers]
        return PathSet(self.base_path[::-1], len(self.base_path) - self.contested[::-1], self.shapes[::-1], layers)

    def part(self, span: slice) -> PathSet:
        """With only some of the contested layers listed, and only their shapes."""
        in_use = np.bincount(self.shapes[span]) > 0
        layers = [self.layers[shape] for shape in np.flatnonzero(in_use).tolist()]
        return PathSet(self.base_path, self.contested[span], (in_use.cumsum() - 1).take(self.shapes[span]), layers)

    def path(self, positions: Ints) -> Ints:
        """The path that enters these target positions in the contested layers."""
        path = np.append(self.base_path, np.int32(0))
        if not self.is_single:
            path[self.contested] = self.states_at(positions)
        return path[:-1]

    def states_at(self, positions: Ints) -> Ints:
        """The state at a target position in each contested layer."""
        states, offsets = self._all_targets
        entered: Ints = states.take(offsets.take(self.shapes) + positions)
        return entered

    @cached_property
    def _all_targets(self) -> tuple[Ints, Ints]:
        """Those of `layers` in one row, and where each layer's begin."""
        states = [layer.targets.states for layer in self.layers]
        return np.concatenate(states), np.cumsum([0, *map(len, states)])

    @property
    def is_single(self) -> bool:
        """Whether it holds just one path."""
        return not len(self.shapes)

    def where(self, flags: Iterable[bool]) -> Flags:
        """Spread a flag for each of `layers` to one for each contested layer."""
        return np.fromiter(flags, np.bool_).take(self.shapes)

    def first_positions(self, greatest_first: bool, greatest_later: bool, position: int = 0) -> Ints:
        """The positions of the path that always takes its least, or its greatest, option, from this first source."""
        inputs = self.shapes.copy()
        inputs[:1] = -1  # the first layer may be like no other

        def choose(index: int, source: int) -> tuple[int, int]:
            greatest = greatest_later if self.contested[index] else greatest_first
            target = self.layers[self.shapes[index]].extreme(source, greatest)
            return target, target

        return scan(inputs, position, choose)[0]

    def with_moves(self, shapes: Sequence[int] | Ints, known: Shapes) -> PathSet:
        """With only these moves in the contested layers, less what the source then no longer reaches."""
        reached = Shapes(known.n_states)

        def trim(index: int, previous: int) -> tuple[int, int]:
            """`previous` is what became of the layer before."""
            layer = known.layers[shapes[index]]
            codes = layer.codes
            if previous >= 0 and len(layer.sources.states) > 1:
                entered, sources = reached.layers[previous].targets.states, layer.sources.states
                is_reached = entered.take(entered.searchsorted(sources), mode="clip") == sources
                codes = codes[is_reached[layer.sources.positions]]
            shape = reached.number(codes)
            return shape, shape

        whole = PathSet(self.base_path, self.contested, scan(np.asarray(shapes), -1, trim)[0], reached.layers)
        base_path = whole.path(whole.first_positions(False, False))
        several = whole.where(len(layer.codes) > 1 for layer in whole.layers)
        return PathSet(base_path, self.contested[several], whole.shapes[several], whole.layers)
