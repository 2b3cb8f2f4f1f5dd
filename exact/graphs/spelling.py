"""The best path whose edges' labels spell a given answer."""

import functools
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


@quiet_floats
def best_spelling(graph: Graph, labels: Ints, answer: Ints, rule: TieRule, rank: int = 0) -> Spelt:
    """`labels` has one for each edge. If all that spell the answer weigh 0, one with the fewest zeros is taken.

    With a `rank`, it is the possible path that has so many before it, or the last if there are fewer.
    """
    nodes, steps = _search(graph, labels, answer.tolist())
    end = nodes.get((graph.sink, len(answer)))
    is_whole, n_labels = end is not None, next(reversed(nodes))[1]
    if end is None:
        end = next(number for (_, position), number in nodes.items() if position == n_labels)

    # By number, so that the tie rule sees the order of the graph's own edges.
    edges, sources, targets = np.array(sorted(steps), np.int32).reshape(-1, 3).T.copy()
    tables = tuple(table.rearranged(table.keys[indices]) for table, _, indices in graph.entries(edges))
    spelling = Graph(len(nodes), sources, targets, tables, 0, end)
    if rank and (paths := ranked.best_paths(spelling, rank + 1, rule)):
        return Spelt(edges[paths[-1]], n_labels, is_whole)
    optima = best.solve(spelling)
    if optima is None:
        least_bad = spelling.network.best_part(spelling.network.by_place(np.where(spelling.logs > -np.inf, 0, -1.0)))
        assert least_bad is not None
        optima = GraphOptima(least_bad)
    return Spelt(edges[optima.path(rule)], n_labels, is_whole)


def _search(
    graph: Graph, labels: Ints, answer: list[int]
) -> tuple[dict[tuple[int, int], int], list[tuple[int, int, int]]]:
    """A number for each (node, labels spelt) that can be reached, and the steps between them as (edge, from, to)."""

    @functools.cache
    def exits(node: int) -> dict[int, list[tuple[int, int]]]:
        by_label: dict[int, list[tuple[int, int]]] = {}
        edges = graph.edges_from(node)
        for edge, label, target in zip(
            edges.tolist(), labels[edges].tolist(), graph.targets[edges].tolist(), strict=True
        ):
            by_label.setdefault(label, []).append((edge, target))
        return by_label

    nodes, steps = {(graph.source, 0): 0}, []

    def take(node: int, position: int, label: int, found: list[int]) -> None:
        for edge, target in exits(node).get(label, ()):
            arrival = target, position + (label != SILENT)
            if arrival not in nodes:
                nodes[arrival] = len(nodes)
                found.append(target)
            steps.append((edge, nodes[node, position], nodes[arrival]))

    here = [graph.source]
    for position in range(len(answer) + 1):
        advance("spelling the answer", position, len(answer))
        for node in here:  # which grows on the way
            take(node, position, SILENT, here)
        before, here = here, []
        if position < len(answer) and answer[position] != SILENT:
            for node in before:
                take(node, position, answer[position], here)
    return nodes, steps
