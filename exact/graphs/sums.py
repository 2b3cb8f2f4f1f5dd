"""A graph's total, and its edges' expected counts. The textbook recursion does them in decimals and in Fractions."""

import operator
from functools import cached_property
from typing import Any

import numpy as np

from .. import textbook
from ..arithmetic.terms import NO_TERMS, Terms
from ..arithmetic.weight import ONE, ZERO
from ..sums.decimals import Decimals
from ..sums.floats import Estimate, FloatTotal
from ..sums.lattice_sums import Counted, LatticeSums, are_rational
from ..sums.recurrences import Numbers
from .float_sums import FloatSums
from .graph import Graph
from .reference import edges_of

# These choose a method, and affect only speed.
_PRODUCTS_IN_AN_EDGE = 10  # of those that a trellis's sweep in decimals makes
_CHEAP_FRACTIONS = 2 * 10**8  # edges × depth


class GraphSums(LatticeSums):
    """Its counts are one array, `edges`, by the edges' numbers."""

    def __init__(self, graph: Graph, reference: bool = False) -> None:
        super().__init__(graph.tables, graph.depth, _PRODUCTS_IN_AN_EDGE * (graph.n_edges + 1), reference)
        self.graph = graph

    @cached_property
    def has_one_term(self) -> bool:
        return are_rational(self.graph.tables)

    @property
    def integers_are_cheap(self) -> bool:
        return self.has_one_term and self.graph.n_edges * self.graph.depth <= _CHEAP_FRACTIONS

    @cached_property
    def _floats(self) -> FloatSums:
        return FloatSums(self.graph)

    @property
    def _float_total(self) -> FloatTotal:
        return self._floats.total

    def _float_counts(self) -> dict[str, Estimate]:
        return {"edges": self._floats.posteriors()}

    def _decimals(self, digits: int) -> Decimals:
        # Each way, a path meets at most one addition for each edge, and a few roundings for each of its own.
        n_roundings = 2 * self.graph.n_edges + 10 * (self.graph.depth + 1)
        return Decimals(self.graph.tables, self.graph.depth + 1, n_roundings, digits)

    @cached_property
    def _textbook_total(self) -> Terms | None:
        def total(most_terms: int) -> Terms:
            semiring = textbook.total(most_terms)
            sums = textbook.onward(edges_of(self.graph), {self.graph.sink: semiring.one}, semiring)
            return sums.get(self.graph.source, NO_TERMS)

        return self._if_short(total, self.graph.n_edges + 1)

    def _total(self, numbers: Numbers) -> Any:
        return self._counts(numbers, only_total=True)[1]

    def _counts(self, numbers: Numbers, only_total: bool = False) -> Counted:
        edges, zero, one = edges_of(self.graph), numbers.of(ZERO), numbers.of(ONE)
        weights = {edge.number: numbers.of(edge.weight) for edge in edges}
        semiring = textbook.Semiring(one, lambda edge, onward: weights[edge.number] * onward, operator.add)
        after = textbook.onward(edges, {self.graph.sink: one}, semiring)
        parts = np.full(len(edges), zero, object)
        if not only_total:
            before = textbook.onward(textbook.turned(edges), {self.graph.source: one}, semiring)
            for edge in edges:
                if edge.source in before and edge.target in after:
                    parts[edge.number] = before[edge.source] * weights[edge.number] * after[edge.target]
        return {"edges": parts}, after.get(self.graph.source, zero)
