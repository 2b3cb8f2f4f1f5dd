"""The reference engine: one recursion over numbered edges, in exact numbers and with no short cuts.

Every problem is an acyclic graph, and a path's weight is the product of its edges' weights. A node's *value* sums up
all the ways on from it to the sink. What "sums up" means is the semiring's affair: the best of them, their total, or
the k best. The fast engines must give what this gives.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Generic, NamedTuple, TypeVar

from .arithmetic.terms import Terms
from .arithmetic.weight import ONE, Weight

Value = TypeVar("Value")


class Edge(NamedTuple):
    number: int
    source: Hashable
    target: Hashable
    weight: Weight


@dataclass(frozen=True)
class Semiring(Generic[Value]):
    one: Value  # of the sink
    times: Callable[[Edge, Value], Value]  # an edge, followed by the ways on from its target
    plus: Callable[[Value, Value], Value]  # two sets of ways from one node, taken together


def onward(edges: Sequence[Edge], ends: Mapping[Hashable, Value], semiring: Semiring[Value]) -> dict[Hashable, Value]:
    """The value of each node that has a possible way on to one of `ends`, which is usually {sink: semiring.one}.

    The edges into a node must all be listed before the edges out of it.
    """
    values = dict(ends)
    for edge in reversed(edges):
        if edge.weight and edge.target in values:
            ways = semiring.times(edge, values[edge.target])
            values[edge.source] = semiring.plus(values[edge.source], ways) if edge.source in values else ways
    return values


def turned(edges: Sequence[Edge]) -> list[Edge]:
    """The graph run backwards. On it, `onward` sums up the ways from the source to each node."""
    return [edge._replace(source=edge.target, target=edge.source) for edge in reversed(edges)]


class Best(NamedTuple):
    weight: Weight
    first_edges: tuple[int, ...]  # the numbers of all the edges that begin a way of this weight


def _better(one: Best, other: Best) -> Best:
    if one.weight == other.weight:
        return Best(one.weight, one.first_edges + other.first_edges)
    return other if one.weight < other.weight else one


BEST = Semiring(Best(ONE, ()), lambda edge, best: Best(edge.weight * best.weight, (edge.number,)), _better)


def total(most_terms: int) -> Semiring[Terms]:
    """With log tables a sum can have a term for every path, so this raises TooManyTerms past `most_terms`."""
    return Semiring(
        Terms.of(ONE),
        lambda edge, terms: Terms.of(edge.weight) * terms,
        lambda one, other: (one + other).limited_to(most_terms),
    )


class Way(NamedTuple):
    weight: Weight
    steps: tuple[Edge, Way] | None = None  # its first edge and the way on from there; None at the sink

    def edges(self) -> Iterator[Edge]:
        way = self
        while way.steps:
            edge, way = way.steps
            yield edge


def ranking(keep: Callable[[list[Way]], list[Way]], preference: Callable[[Edge], int]) -> Semiring[list[Way]]:
    """The ways that `keep` picks from all of them, best first. Where equal ways part, the greater preference leads."""

    def merged(one: list[Way], other: list[Way]) -> list[Way]:
        # The sort is stable, so equal ways that begin with the same edge stay in their order.
        return keep(sorted(one + other, key=lambda way: (way.weight, preference(next(way.edges()))), reverse=True))

    return Semiring([Way(ONE)], lambda edge, ways: [Way(edge.weight * way.weight, (edge, way)) for way in ways], merged)


def best_and_runner_up(ways: list[Way]) -> list[Way]:
    """What to keep to find the margin: the first of the best ways, and the first that is strictly worse."""
    return [next(level) for _, level in groupby(ways, key=lambda way: way.weight)][:2]
