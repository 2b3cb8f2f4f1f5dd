"""Builds a graph's proof, which checker.py verifies. docs/reference/certificates.md has the format and the argument."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from .. import textbook
from ..arithmetic.digits import integer_text
from ..arithmetic.weight import ONE, ZERO, Weight
from ..base.arrays import Ints
from ..best import wide
from ..graphs.graph import Graph
from ..graphs.reference import edges_of
from ..lattice.ties import TIE_RULES, TieName
from ..textbook import Edge, Semiring
from . import certificate
from .certificate import Bound, TooLarge, entry_texts, weight_texts

_MARGIN = 2
"""Added at each edge: its log is within 1, and 1 more spares the checker."""

_SHORTEST_EDGE = 20  # characters, in a graph that is anywhere near the limit


def describe(graph: Graph) -> dict[str, Any]:
    """Nodes are numbered as they are met, so that the text does not depend on what they were called."""
    nodes = _numbered_nodes(graph)
    texts = [text for table in graph.tables for text in entry_texts(table)]
    edges = zip(graph.sources.tolist(), graph.targets.tolist(), texts, strict=True)
    rows = [[nodes[source], nodes[target], *weight] for source, target, weight in edges]
    return {"edges": rows, "source": nodes[graph.source], "sink": nodes[graph.sink]}


def prove(graph: Graph, tie: TieName, path: Ints | None) -> dict[str, Any]:
    """One case of a certificate, for the path that the rule picks, or None if none is possible."""
    if graph.n_edges * _SHORTEST_EDGE > certificate.MOST_CHARACTERS:
        raise TooLarge
    edges, first, last, digits = edges_of(graph), graph.source, graph.sink, wide.digits_for(graph.tables)
    if TIE_RULES[tie].from_end:
        edges, first, last = textbook.turned(edges), last, first
    bounds = _bounds([edge for edge in edges if edge.weight], first, last, digits, graph.n_nodes)
    return {
        "tie": tie,
        "path": None if path is None else path.tolist(),
        "problem": describe(graph),
        "digits": digits,
        "bounds": [bounds.get(node) or weight_texts(ZERO) for node in _numbered_nodes(graph)],
    }


def _numbered_nodes(graph: Graph) -> dict[int, int]:
    ends = np.column_stack([graph.sources, graph.targets]).ravel().tolist()
    return {node: number for number, node in enumerate(dict.fromkeys([graph.source, *ends, graph.sink]))}


def _bounds(edges: list[Edge], first: int, last: int, digits: int, most_edges: int) -> dict[Hashable, Bound]:
    """Exact bounds on the nodes that close edges reach, and rounded ones on the others that have a way on.

    An edge puts a rounded bound at most _MARGIN + 1 further above the truth. So an edge that is not close, times its
    target's rounded bound, is below the true best from its node, which makes an exact bound there safe.
    """
    scaled_logs = {weight: weight.scaled_log(digits) for weight in {edge.weight for edge in edges}}
    logs = {edge.number: scaled_logs[edge.weight] + _MARGIN for edge in edges}
    rounded = textbook.onward(edges, {last: 0}, Semiring(0, lambda edge, onward: logs[edge.number] + onward, max))

    reached: set[Hashable] = {first}
    close, slack = [], (_MARGIN + 1) * most_edges
    for edge in edges:
        is_on_a_path = edge.source in reached and edge.target in rounded
        if is_on_a_path and logs[edge.number] + rounded[edge.target] >= rounded[edge.source] - slack:
            close.append(edge)
            reached.add(edge.target)

    n_bits = 0

    def times(edge: Edge, onward: Weight) -> Weight:
        nonlocal n_bits
        n_bits += onward.ratio.numerator.bit_length() + onward.ratio.denominator.bit_length()
        if n_bits > 3 * certificate.MOST_CHARACTERS:  # a digit is worth about 3 bits
            raise TooLarge
        return edge.weight * onward

    exact = textbook.onward(close, {last: ONE}, Semiring(ONE, times, max))
    return {node: weight_texts(exact[node]) if node in exact else integer_text(log) for node, log in rounded.items()}
