"""The exact stage: each edge's *loss*, which ranking/listing.py defines. A path is optimal just if it has none."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ..arithmetic.weight import ONE, Weight
from ..base.arrays import Array, Flags, Floats, distinct, largest
from ..base.progress import tracked
from .graph import Graph
from .network import Network

_EXACT_SUMS = 2**52
"""Floats add and subtract whole numbers exactly while they are no larger than this."""

_FEW_CHOICES = 1 / 30  # with fewer edges to spare, ratios are quicker than long integers; this affects only speed


class EdgeLosses(NamedTuple):
    """For a network in which every edge is on a possible path."""

    network: Network
    values: Array  # by place, in any form that keeps their order
    is_optimal: Flags
    weight: Callable[[Any], Weight]  # of one of `values`

    @classmethod
    def of_logs(cls, network: Network, logs: Array, onward: Array, unit: Fraction) -> EdgeLosses:
        """From the edges' logs and each node's best way on, both in multiples of `unit`."""
        values = onward[network.sources] - (logs + onward[network.targets])
        return cls(network, values, values == 0, lambda value: Weight(Fraction(1), Fraction(value) * unit))

    @classmethod
    def of_floats(cls, network: Network, logs: Floats, unit: Fraction = Fraction(1)) -> EdgeLosses:
        return cls.of_logs(network, logs, network.longest(logs), unit)


def exact_losses(graph: Graph, network: Network) -> EdgeLosses:
    """Logs go to floats if their sums there are exact, or else to integers. Anything else goes to Fractions."""
    if all(table.is_log for table in graph.tables):
        logs = network.by_place(graph.logs)
        if all(table.palette is None for table in graph.tables) and _add_exactly(logs, network.n_nodes):
            return EdgeLosses.of_floats(network, logs)
        if network.n_edges - network.n_nodes > _FEW_CHOICES * network.n_edges:
            return _in_integers(graph, network)
    return _Ratios(graph, network).losses()


def _add_exactly(logs: Floats, most_terms: int) -> bool:
    """Whether these are multiples of a power of 2, so few that no sum of them needs rounding."""
    size = largest(np.abs(logs)) * most_terms
    if not size <= _EXACT_SUMS:
        return False
    multiples = np.ldexp(logs, max(0, 52 - math.frexp(size)[1]))
    return bool((multiples == np.floor(multiples)).all())


def _in_integers(graph: Graph, network: Network) -> EdgeLosses:
    exponents: list[Fraction] = []
    kinds = np.empty(network.n_edges, np.int64)  # where each edge's is among them
    for table, own, indices in graph.entries(network.numbers):
        if len(own):
            keys, places = distinct(table.keys[indices])
            kinds[own] = len(exponents) + places
            exponents += [table.weight(key).exponent for key in keys.tolist()]
    denominator = math.lcm(*{exponent.denominator for exponent in exponents})
    integers = [exponent.numerator * (denominator // exponent.denominator) for exponent in exponents]
    if max(map(abs, integers)) * network.n_nodes <= _EXACT_SUMS:
        return EdgeLosses.of_floats(network, np.array(integers, np.float64)[kinds], Fraction(1, denominator))

    logs = np.array(integers, object)[kinds]
    onward: list[Any] = [-math.inf] * network.n_nodes
    onward[network.sink] = 0
    sources, targets = network.sources.tolist(), network.targets.tolist()
    for place in tracked("adding integers", range(network.n_edges - 1, -1, -1)):
        onward[sources[place]] = max(onward[sources[place]], logs[place] + onward[targets[place]])
    return EdgeLosses.of_logs(network, logs, np.array(onward, object), Fraction(1, denominator))


class _Ratios:
    """Compares two ways on by following both until they meet, so that no number is as long as a whole path's."""

    def __init__(self, graph: Graph, network: Network) -> None:
        self._network = network
        self._targets: list[int] = network.targets.tolist()
        numbers = network.numbers
        self._weight = functools.cache(lambda place: graph.weight(int(numbers[place])))
        self._known: dict[tuple[int, int], Weight] = {}
        choices = np.full(network.n_nodes, network.n_edges)
        choices[network.sources] = np.arange(network.n_edges)
        self._choices: list[int] = choices.tolist()  # each node's best edge, once the node has been visited

    def losses(self) -> EdgeLosses:
        network, (starts, places) = self._network, self._network.exits
        values, is_optimal = np.full(network.n_edges, ONE, object), np.ones(network.n_edges, np.bool_)
        forks = np.flatnonzero(np.diff(starts) > 1)
        forks = forks[places[starts[forks]].argsort()]
        for index in tracked("deciding in fractions", range(len(forks) - 1, -1, -1)):
            node = forks[index]
            own = places[starts[node] : starts[node + 1]].tolist()
            ways = [self._weight(place) * self._ratio(self._targets[place], self._targets[own[0]]) for place in own]
            best = max(ways)
            self._choices[node] = own[ways.index(best)]
            for place, way in zip(own, ways, strict=True):
                if way != best:
                    values[place], is_optimal[place] = best / way, False
        return EdgeLosses(network, values, is_optimal, lambda value: value)

    def _ratio(self, above: int, below: int) -> Weight:
        """Of the best ways on from two nodes. The node whose edge comes first cannot lie ahead, so it moves on."""
        trail = []
        while above != below and (above, below) not in self._known:
            trail.append((above, below))
            if self._choices[above] < self._choices[below]:
                above = self._targets[self._choices[above]]
            else:
                below = self._targets[self._choices[below]]
        ratio = self._known.get((above, below), ONE)
        for pair in reversed(trail):
            upper, lower = self._choices[pair[0]], self._choices[pair[1]]
            ratio = self._known[pair] = ratio * self._weight(upper) if upper < lower else ratio / self._weight(lower)
        return ratio
