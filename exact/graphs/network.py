"""Edges without their weights, in an order to sweep them in, and the two float loops that run over them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from types import ModuleType
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, Flags, Floats, Ints, quiet_floats
from ..kernels import kernel, numpy_kernel
from ..lattice.ties import TieRule
from . import numpy_graphs

_compiled = kernel.compiled("c_graphs", __package__)


def loops() -> ModuleType:
    return numpy_graphs if kernel.loops is numpy_kernel or _compiled is None else _compiled


class Cycle(ValueError):
    """`edges` are the numbers of some edges that lead back to where they began."""

    def __init__(self, edges: list[int]) -> None:
        super().__init__(edges)
        self.edges = edges


class EdgesBySource(NamedTuple):
    """The edges out of node v are at `places[starts[v]:starts[v + 1]]`, ascending."""

    starts: Ints
    places: Ints


@dataclass(frozen=True, eq=False)
class Network:
    """Some of a graph's edges, listed so that those into a node all come before those out of it.

    An edge's *place* is where it stands here, and its *number* is where it stands in the graph.
    """

    n_nodes: int
    sources: Ints  # by place, as int32
    targets: Ints
    source: int
    sink: int
    renumbering: Ints | None = None  # the number at each place, unless they are the same

    @property
    def n_edges(self) -> int:
        return len(self.sources)

    @property
    def numbers(self) -> Ints:
        return np.arange(self.n_edges) if self.renumbering is None else self.renumbering

    def by_place(self, by_number: Array) -> Array:
        return by_number if self.renumbering is None else by_number.take(self.renumbering)

    @cached_property
    def exits(self) -> EdgesBySource:
        counts = np.bincount(self.sources, minlength=self.n_nodes)
        return EdgesBySource(np.append(0, counts.cumsum()), self.sources.argsort(kind="stable"))

    @cached_property
    def levels(self) -> list[Ints]:
        return numpy_graphs.levels_of(self)

    @cached_property
    def mirrored(self) -> Network:
        """With every edge turned round, so that a path here is one there, backwards."""
        sources, targets = self.targets[::-1].copy(), self.sources[::-1].copy()
        return Network(self.n_nodes, sources, targets, self.sink, self.source, self.numbers[::-1].copy())

    def facing(self, rule: TieRule) -> Network:
        """So that its source is the end from which the rule compares paths."""
        return self.mirrored if rule.from_end else self

    def ordered(self) -> Network:
        """For edges that were given in any order. Raises Cycle."""
        if (self.sources < self.targets).all() and (self.sources[:-1] <= self.sources[1:]).all():
            return self
        places = np.empty(self.n_edges, np.int32)
        count = loops().order(self, places)
        if count < self.n_edges:
            raise Cycle(self._cycle(np.delete(np.arange(self.n_edges), places[:count])))
        return self._at(places)

    def _cycle(self, unordered: Ints) -> list[int]:
        """An edge that could not be ordered follows another such, so going back along them must come round."""
        way_in = np.zeros(self.n_nodes, np.int64)
        way_in[self.targets[unordered]] = unordered
        place, seen = int(unordered[0]), dict[int, int]()
        while place not in seen:
            seen[place] = len(seen)
            place = int(way_in[self.sources[place]])
        cycle = self.numbers[list(seen)[seen[place] :][::-1]]
        return [int(number) for number in np.roll(cycle, -cycle.argmin())]

    def _at(self, places: Ints) -> Network:
        numbers = places if self.renumbering is None else self.renumbering[places]
        return replace(self, sources=self.sources[places], targets=self.targets[places], renumbering=numbers)

    def part(self, kept: Flags) -> Network:
        """Only these edges, with new numbers for the nodes that they touch."""
        part = self._at(np.flatnonzero(kept))
        is_used = np.zeros(self.n_nodes, np.bool_)
        is_used[part.sources] = is_used[part.targets] = is_used[[self.source, self.sink]] = True
        used, nodes = np.flatnonzero(is_used), np.empty(self.n_nodes, np.int32)
        nodes[used] = np.arange(len(used))
        source, sink = nodes[[self.source, self.sink]].tolist()
        return Network(len(used), nodes[part.sources], nodes[part.targets], source, sink, part.renumbering)

    @quiet_floats
    def bounds(self, logs: Floats, error: float) -> Floats:
        """For each node, a lower and an upper bound on the log of its best way on. The upper is -inf if it has none.

        `logs` are by place. With an `error` of 0, both bounds are the plain float sum.
        """
        bounds = np.full((self.n_nodes, 2), -np.inf)
        bounds[self.sink] = 0
        loops().sweep(self, logs, error, bounds)
        return bounds

    def longest(self, lengths: Floats) -> Floats:
        """For each node, the largest float sum along a way on, or -inf."""
        return self.bounds(lengths, 0)[:, 0]

    @quiet_floats
    def best_part(self, logs: Floats, error: float = 0) -> Network | None:
        """The paths that the bounds cannot prove to be worse than another. None if no path is possible."""
        reached, kept = np.zeros(self.n_nodes, np.bool_), np.zeros(self.n_edges, np.bool_)
        reached[self.source] = True
        loops().walk(self, logs, error, self.bounds(logs, error), reached, kept)
        if not reached[self.sink]:
            return None
        return self if reached.all() and kept.all() else self.part(kept)

    def trimmed(self, kept: Flags) -> Network | None:
        """The paths that use only these edges, or None if there is none."""
        return self.best_part(np.where(kept, 0.0, -np.inf))

    @property
    def is_one_path(self) -> bool:
        """For a network whose every edge is on a path."""
        return self.n_edges == self.n_nodes - 1
