"""A graph's total, and its edges' expected counts. The textbook recursion does them in decimals and in Fractions."""

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from .. import textbook
from ..arithmetic.terms import NO_TERMS, Terms, TooManyTerms
from ..arithmetic.weight import Weight
from ..sums.decimals import Decimals
from ..sums.floats import Estimate, FloatTotal
from ..sums.lattice_sums import Counted, LatticeSums
from ..sums.path_sums import MOST_REFERENCE_TERMS, TERM_BUDGET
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
        logs = [table for table in self.graph.tables if table.is_log]
        if any(np.any((table.logs != 0) & (table.logs != -np.inf)) for table in logs):
            return False
        return not any(table.entry(key) for table in logs for key in np.unique(table.keys).tolist())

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

    def _decimal_total(self, numbers: Decimals) -> Any:
        return self._added_up(numbers.of, counted=False)[1]

    def _decimal_counts(self, numbers: Decimals) -> Counted:
        return self._added_up(numbers.of, counted=True)

    def _one_term_total(self) -> Weight:
        return Weight(self._added_up(lambda weight: weight.ratio, counted=False)[1])

    def _one_term_counts(self) -> Counted:
        return self._added_up(lambda weight: weight.ratio, counted=True)

    def _textbook_total(self) -> Terms | None:
        return self._terms

    @cached_property
    def _terms(self) -> Terms | None:
        most_terms = MOST_REFERENCE_TERMS if self.reference else TERM_BUDGET // (self.graph.n_edges + 1)
        semiring = textbook.total(most_terms)
        try:
            sums = textbook.onward(edges_of(self.graph), {self.graph.sink: semiring.one}, semiring)
        except TooManyTerms:
            if self.reference:
                raise
            return None
        return sums.get(self.graph.source, NO_TERMS)

    def _added_up(self, number_of: Callable[[Weight], Any], counted: bool) -> Counted:
        """In the numbers that `number_of` makes. The edges' parts are left at 0 unless `counted`."""
        edges, zero, one = edges_of(self.graph), number_of(Weight(Fraction(0))), number_of(Weight(Fraction(1)))
        weights = {edge.number: number_of(edge.weight) for edge in edges}
        semiring = textbook.Semiring(one, lambda edge, onward: weights[edge.number] * onward, operator.add)
        after = textbook.onward(edges, {self.graph.sink: one}, semiring)
        parts = np.full(len(edges), zero, object)
        if counted:
            before = textbook.onward(textbook.turned(edges), {self.graph.source: one}, semiring)
            for edge in edges:
                if edge.source in before and edge.target in after:
                    parts[edge.number] = before[edge.source] * weights[edge.number] * after[edge.target]
        return {"edges": parts}, after.get(self.graph.source, zero)
