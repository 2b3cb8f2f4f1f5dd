"""Whether a correct float decoder could have returned a path. docs/graphs-proof.md has the test and its proof.

Each edge is followed by a new one that carries its allowance, and the exact engine solves that graph.
"""

import math
from fractions import Fraction

import numpy as np

from ..arithmetic.table import Table
from ..base.arrays import Floats, Ints, n_shared, quiet_floats
from ..best.rounding import OWN_ROUNDING, ROUNDINGS
from ..ranking.usual import usual_shift
from . import best
from .graph import Graph

_LEAST_NORMAL = {Fraction(1, 2**53): 2.0**-900, Fraction(1, 2**11): 2.0**-14}  # the first stays normal times u


def could_return(graph: Graph, path: Ints, unit: Fraction, forwards: bool) -> bool:
    """For a possible path, and a decoder that sweeps in this direction in a type with this unit roundoff."""
    return path in _optima_once_raised(graph, path, allowances(graph, path, unit, forwards))


def must_return(graph: Graph, path: Ints, unit: Fraction, forwards: bool) -> bool:
    """Whether `could_return` is proved false for every other path. This is its test with the shifts reversed."""
    allowed = allowances(graph, path, unit, forwards) * (2 if graph.in_pairs else 1)
    optima = _optima_once_raised(graph, path, -allowed)
    return not optima.is_tied and path in optima


@quiet_floats
def allowances(graph: Graph, path: Ints, unit: Fraction, forwards: bool) -> Floats:
    """What the test of this path allows each of the graph's edges, in nats."""
    network, u = graph.network.mirrored if forwards else graph.network, float(unit)
    logs, floor = network.by_place(graph.logs), size_floor(graph, unit)
    if_possible = np.where(logs > -np.inf, 0, -np.inf)
    negative, positive = -network.longest(np.minimum(logs, 0)), network.longest(np.maximum(logs, 0) + if_possible)
    n_edges = network.longest(1 + if_possible)
    sizes = _size_of_sums(negative + positive, n_edges, u, floor)
    if graph.in_pairs:
        nodes = graph.nodes_of(path)[:: 1 if forwards else -1]
        sizes[nodes[:-1]] = np.maximum(sizes[nodes[:-1]], sizes[nodes[1:]])
    return _allowed(graph.logs, sizes[graph.targets if forwards else graph.sources], u, floor)


class GraphListRounding:
    """For a k-best decoder that sweeps in one direction, in a type with this unit roundoff."""

    def __init__(self, graph: Graph, unit: Fraction, forwards: bool) -> None:
        self._logs, self._unit, self._floor = graph.logs, float(unit), size_floor(graph, unit)
        self._direction = 1 if forwards else -1

    @quiet_floats
    def allowance(self, listed: Ints, rival: Ints) -> Fraction:
        """The most nats by which `rival` can be better, if the decoder put `listed` first. They must be possible."""
        u, floor, nats = self._unit, self._floor, 0.0
        listed, rival = listed[:: self._direction], rival[:: self._direction]
        n_common, ours, theirs = n_shared(listed, rival), self._logs[listed], self._logs[rival]
        # `listed` ended no lower than `rival`, so its own large terms cannot earn it more.
        terms = np.abs(theirs).sum() + 2 * np.maximum(ours, 0).sum()
        largest = _size_of_sums(terms, np.float64(len(listed) + len(rival)), u, floor)
        for logs in ours, theirs:
            sizes = _size_of_sums(np.abs(logs).cumsum(), np.arange(1.0, len(logs) + 1), u, floor)
            nats += float(_allowed(logs, np.minimum(sizes, 2 * largest), u, floor)[n_common:].sum())
        return Fraction(nats if math.isfinite(nats) else 0)

    @quiet_floats
    def usual_allowance(self, listed: Ints, rival: Ints) -> Fraction:
        """An estimate of the same, from the sums that the two paths really have."""
        listed, rival = listed[:: self._direction], rival[:: self._direction]
        n_common, logs = n_shared(listed, rival), [self._logs[listed], self._logs[rival]]
        terms = np.concatenate([np.abs(own)[n_common:] for own in logs])
        sums = np.concatenate([np.abs(own.cumsum())[n_common:] for own in logs]) + terms
        is_apart = np.append(~np.isin(listed, rival)[n_common:], ~np.isin(rival, listed)[n_common:])
        return usual_shift(self._unit, sums[is_apart], terms[is_apart], sums.max(), terms)

    def could_keep(self, listed: Ints, count: int) -> bool:
        """A graph has no early steps at which to prove otherwise."""
        return True


def size_floor(graph: Graph, unit: Fraction) -> float:
    """Rounding treats a smaller number as one of this size: 1 if it may pass through a log, else the least normal."""
    return _LEAST_NORMAL.get(unit, 2.0**-126) if graph.has_costs else 1.0


def _size_of_sums(sizes_of_terms: Floats, n_edges: Floats | np.float64, u: float, floor: float) -> Floats:
    """S."""
    sizes: Floats = np.minimum(2, 1 + 5 * u * n_edges) * (sizes_of_terms + 8 * u * n_edges * floor)
    return sizes


def _allowed(logs: Floats, sizes: Floats, u: float, floor: float) -> Floats:
    allowed = (2 * u * (np.abs(logs) + floor) + float(ROUNDINGS) * u * (sizes + floor)) * OWN_ROUNDING
    return np.where(np.isfinite(allowed), allowed, 0)  # sums that overflow explain nothing


def _optima_once_raised(graph: Graph, path: Ints, amounts: Floats) -> best.GraphOptima:
    """With the path's edges raised by these amounts, and all others lowered. Edges keep their numbers."""
    shifts = -amounts
    shifts[path] = amounts[path]
    middles = np.arange(graph.n_nodes, graph.n_nodes + graph.n_edges, dtype=np.int32)
    sources, targets = np.append(graph.sources, middles), np.append(middles, graph.targets)
    tables = (*graph.tables, Table(shifts, is_log=True))
    optima = best.solve(Graph(graph.n_nodes + graph.n_edges, sources, targets, tables, graph.source, graph.sink))
    assert optima is not None
    return optima
