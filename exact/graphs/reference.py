"""A graph put to the textbook recursion."""

from collections.abc import Callable

import numpy as np

from .. import textbook
from ..base.arrays import Ints
from ..lattice.ties import TieRule
from ..textbook import Edge, Way
from .best import GraphOptima
from .graph import Graph


def edges_of(graph: Graph) -> list[Edge]:
    sources, targets, numbers = graph.sources.tolist(), graph.targets.tolist(), graph.network.numbers.tolist()
    return [Edge(number, sources[number], targets[number], graph.weight(number)) for number in numbers]


def solve(graph: Graph) -> GraphOptima | None:
    """None if no path is possible."""
    edges, is_optimal = edges_of(graph), np.zeros(graph.n_edges, np.bool_)
    best = textbook.onward(edges, {graph.sink: textbook.BEST.one}, textbook.BEST)
    if graph.source not in best:
        return None
    reached = {graph.source}
    for edge in edges:
        if edge.source in reached and edge.number in best[edge.source].first_edges:
            is_optimal[edge.number] = True
            reached.add(graph.targets.item(edge.number))
    return GraphOptima(graph.network.part(graph.network.by_place(is_optimal)))


def best_paths(graph: Graph, count: int, rule: TieRule) -> list[Ints]:
    """The first `count` possible paths, or all if there are fewer: best first, and equal ones in the rule's order."""
    return _ranked(graph, rule, keep=lambda ways: ways[:count])


def runner_up(graph: Graph, rule: TieRule) -> Ints | None:
    """The first possible path, in the same order, that is strictly worse than the best. None if there is none."""
    paths = _ranked(graph, rule, textbook.best_and_runner_up)
    return paths[1] if len(paths) == 2 else None


def _ranked(graph: Graph, rule: TieRule, keep: Callable[[list[Way]], list[Way]]) -> list[Ints]:
    edges, first, last = edges_of(graph), graph.source, graph.sink
    if rule.from_end:
        edges, first, last = textbook.turned(edges), last, first

    def preference(edge: Edge) -> int:
        return edge.number if rule.prefers_greatest(edge.source != first) else -edge.number

    semiring = textbook.ranking(keep, preference)
    ways = textbook.onward(edges, {last: semiring.one}, semiring).get(first, [])
    return [np.array([edge.number for edge in way.edges()], np.int32)[:: -1 if rule.from_end else 1] for way in ways]
