"""Edges and their weights as the user gave them: as costs, as logs, or plain."""

from fractions import Fraction

import numpy as np

from hmm_verify.exact.base.arrays import Ints
from hmm_verify.exact.graphs.spelling import SILENT

from ...base.number_text import decimal_text, rounded_text
from ...base.wording import shortened
from ...model.spelling import shifted
from ...model.views.graph import GraphProblem
from ..numbers import approximation, approximation_from_log, short_weight, weight_text


class GraphWords:
    def __init__(self, problem: GraphProblem, base: int, in_logs: bool = False) -> None:
        self.problem, self.graph, self._base = problem, problem.lattice, base
        self.are_added = in_logs or all(table.is_log for table in self.graph.tables)
        self.weight_noun = "cost" if problem.in_costs else "log weight" if self.are_added else "weight"

    def weight(self, edges: Ints, most_characters: int = 12) -> str:
        """Of these edges together: exact if that is short, and otherwise marked with ≈."""
        factors = self.graph.factors(edges)
        if factors.is_zero:
            return self.rough_weight(-np.inf)
        weight, digits = short_weight(factors), most_characters - 4
        if not self.are_added:
            exact = weight_text(weight) if weight else ""
            return exact if 0 < len(exact) <= most_characters else "≈" + approximation(factors, digits)
        sign = -1 if self.problem.in_costs else 1
        exact = decimal_text(sign * weight.exponent) if weight and weight.ratio == 1 else ""
        return exact if 0 < len(exact) <= most_characters else "≈" + rounded_text(sign * factors.log, digits)

    def rough_weight(self, log: float, digits: int = 6) -> str:
        """From a float sum of logs."""
        if not np.isfinite(log):
            return str(-log if self.problem.in_costs else log if self.are_added else np.exp(log)).removesuffix(".0")
        if not self.are_added:
            return approximation_from_log(Fraction(log), digits)
        return rounded_text(Fraction(-log if self.problem.in_costs else log), digits)

    def label(self, edge: int) -> str:
        """Empty if it has none."""
        code = int(self.problem.spelling.codes[edge])
        return "" if code == SILENT else self.problem.label_text(code, self._base)

    def node_name(self, node: int) -> str:
        return shortened(str(shifted(self.problem.node_names[node], self._base if self.problem.grid else 0)))

    def node(self, node: int) -> str:
        return self.node_name(node) if self.problem.origins else f"node {self.node_name(node)}"

    def ends(self, edges: Ints) -> tuple[str, str]:
        """The nodes at which some edges in a row begin and end."""
        return self.node(self.graph.sources[edges[0]]), self.node(self.graph.targets[edges[-1]])

    def edge(self, edge: int) -> str:
        """By its number only if the user listed the edges."""
        ends = "from {} to {}".format(*self.ends(np.array([edge])))
        return f"the move {ends}" if self.problem.origins else f"edge {edge}, {ends},"

    def labels(self, codes: Ints, most: int) -> str:
        texts = [self.problem.label_text(code, self._base) for code in codes.tolist() if code != SILENT]
        return " ".join(texts if len(texts) <= most else [*texts[: most - 3], "...", *texts[-2:]]) or "(no labels)"
