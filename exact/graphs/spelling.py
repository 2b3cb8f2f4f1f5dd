"""The best path whose edges' labels spell a given answer."""

from array import array
from typing import NamedTuple

import numpy as np

from ..base.arrays import Ints, quiet_floats
from ..base.progress import advance
from ..lattice.ties import TieRule
from . import best, ranked
from .best import GraphOptima
from .graph import Graph

SILENT = -1
"""The label of an edge that adds nothing to an answer."""


class Spelt(NamedTuple):
    """If no path spells the answer, `path` is the best way from the source that spells as much of it as any does."""

    path: Ints
    n_labels: int  # how many of the answer's labels it spells
    is_whole: bool  # whether that is all, and it ends at the sink


class _Spellings(NamedTuple):
    """A graph with a node for each (node, labels spelt) that can be reached."""

    steps: Ints  # rows of (the edge taken, from, to)
    n_nodes: int
    n_labels: int  # the most that are spelt
    last_nodes: dict[int, int]  # those with that many, by the node that they stand for


@quiet_floats
def best_spelling(graph: Graph, labels: Ints, answer: Ints, rule: TieRule, rank: int = 0) -> Spelt:
    """`labels` has one for each edge. If all that spell the answer weigh 0, one with the fewest zeros is taken.

    With a `rank`, it is the possible path that has so many before it, or the last if there are fewer.
    """
    steps, n_nodes, n_labels, last_nodes = _search(graph, labels, answer.tolist())
    is_whole = n_labels == len(answer) and graph.sink in last_nodes
    end = last_nodes[graph.sink] if is_whole else min(last_nodes.values())

    # By number, so that the tie rule sees the order of the graph's own edges.
    edges, sources, targets = steps[steps[:, 0].argsort(kind="stable")].T.copy()
    tables = tuple(table.rearranged(table.keys[indices]) for table, _, indices in graph.entries(edges))
    spelling = Graph(n_nodes, sources, targets, tables, 0, end)
    if rank and (paths := ranked.best_paths(spelling, rank + 1, rule)):
        return Spelt(edges[paths[-1]], n_labels, is_whole)
    optima = best.solve(spelling)
    if optima is None:
        least_bad = spelling.network.best_part(spelling.network.by_place(np.where(spelling.logs > -np.inf, 0, -1.0)))
        assert least_bad is not None
        optima = GraphOptima(least_bad)
    return Spelt(edges[optima.path(rule)], n_labels, is_whole)


def _search(graph: Graph, labels: Ints, answer: list[int]) -> _Spellings:
    network = graph.network
    # Python reads single items from these far sooner than from arrays.
    starts, places, codes, entered, numbers = (
        np.ascontiguousarray(each).data
        for each in (*network.exits, network.by_place(labels), network.targets, network.numbers)
    )
    steps, n_nodes, here = array("i"), 1, {graph.source: 0}
    for position, wanted in enumerate([*answer, None]):
        advance("spelling the answer", position, len(answer))
        waiting, onward = list(here), dict[int, int]()
        for node in waiting:  # which grows on the way
            for place in places[starts[node] : starts[node + 1]]:
                if codes[place] not in (SILENT, wanted):
                    continue
                reached, target = here if codes[place] == SILENT else onward, entered[place]
                if target not in reached:
                    reached[target], n_nodes = n_nodes, n_nodes + 1
                    if reached is here:
                        waiting.append(target)
                steps.extend((numbers[place], here[node], reached[target]))
        if not onward:
            break
        here = onward
    return _Spellings(np.array(steps, np.int32).reshape(-1, 3), n_nodes, position, here)
