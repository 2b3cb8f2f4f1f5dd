"""A graph's k best paths and its runner-up: floats discard, and exact numbers put the rest in order."""

import numpy as np

from ..base.arrays import Floats, Ints, quiet_floats
from ..lattice.ties import TieRule
from .best import ERROR, solve
from .graph import Graph
from .listing import EdgeChoices
from .losses import exact_losses
from .network import Network
from .numpy_graphs import through


@quiet_floats
def best_paths(graph: Graph, count: int, rule: TieRule) -> list[Ints]:
    """The first `count` possible paths, or all if there are fewer: best first, and equal ones in the rule's order."""
    lower, upper = _bounds_through(graph)
    near = graph.network.trimmed(upper >= _least_log(graph.network, lower, count))
    return [] if near is None else list(EdgeChoices(exact_losses(graph, near.facing(rule)), rule).paths(count))


@quiet_floats
def runner_up(graph: Graph, rule: TieRule) -> Ints | None:
    """The first possible path, in the same order, that is strictly worse than the best. None if there is none."""
    optima = solve(graph)
    if optima is None:
        return None
    (lower, upper), is_optimal = _bounds_through(graph), np.zeros(graph.n_edges, np.bool_)
    is_optimal[optima.edges] = True
    near = graph.network.trimmed(upper >= lower.max(initial=-np.inf, where=~graph.network.by_place(is_optimal)))
    assert near is not None
    return EdgeChoices(exact_losses(graph, near.facing(rule)), rule).runner_up()


def _bounds_through(graph: Graph) -> tuple[Floats, Floats]:
    """By place: bounds on the log of the best path through each edge. The upper one is NaN if no path is possible."""
    network = graph.network
    logs = network.by_place(graph.logs)
    onward, so_far = network.bounds(logs, ERROR), network.mirrored.bounds(logs[::-1].copy(), ERROR)
    lower = through(logs, onward[network.targets, 0], ERROR, -1) + so_far[network.sources, 0]
    upper = through(logs, onward[network.targets, 1], ERROR, 1) + so_far[network.sources, 1]
    return lower - ERROR * np.abs(lower), upper + ERROR * np.abs(upper)


def _least_log(network: Network, lower: Floats, count: int) -> float:
    """A log that `count` paths are proved to reach, or -inf. Each edge of a node but one brings a path of its own."""
    starts, places = network.exits
    by_node, firsts = lower[places], starts[:-1][np.diff(starts) > 0]
    if not len(firsts):
        return -np.inf
    bests = np.maximum.reduceat(by_node, firsts).repeat(np.diff(firsts, append=len(places)))
    tops = np.flatnonzero(by_node == bests)
    others = np.delete(by_node, tops[tops.searchsorted(firsts)])
    reached = np.append(others, by_node.max())
    return float(np.partition(reached, -count)[-count]) if count <= len(reached) else -np.inf
