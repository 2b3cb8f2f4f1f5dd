"""A path is the numbers of its edges, and each is a move."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from hmm_verify.exact.base.arrays import Floats, Ints
from hmm_verify.exact.graphs import floats, ranked, reference, rounding
from hmm_verify.exact.graphs.best import solve
from hmm_verify.exact.graphs.graph import Graph
from hmm_verify.exact.graphs.sums import GraphSums
from hmm_verify.exact.lattice.factors import Factors
from hmm_verify.exact.lattice.ties import TieName, TieRule

from .interface import ZERO_FACTORS, Algorithms, BestPaths, Diagnosis, PathTerms, Stretches

if TYPE_CHECKING:
    from ..path.verdict import PathFinding

_NO_EDGES = np.zeros(0, np.int32)


class _NoPaths:
    """The optima of a graph in which none is possible. No edges at all stand in for the path."""

    count = rough_count = 0

    def path(self, rule: TieRule) -> Ints:
        return _NO_EDGES

    def paths(self, rule: TieRule) -> Iterator[Ints]:
        return iter([])

    def __contains__(self, path: Ints) -> bool:
        return False


@dataclass(frozen=True)
class OnGraph(Algorithms):
    graph: Graph

    def best(self, by_textbook: bool) -> BestPaths:
        optima = (reference.solve if by_textbook else solve)(self.graph)
        return BestPaths(optima or _NoPaths(), optima, by_textbook)

    def best_paths(self, best: BestPaths, count: int, rule: TieRule) -> list[Ints]:
        return (reference.best_paths if best.by_textbook else ranked.best_paths)(self.graph, count, rule)

    def runner_up(self, best: BestPaths, rule: TieRule) -> Ints | None:
        return (reference.runner_up if best.by_textbook else ranked.runner_up)(self.graph, rule)

    def most_paths(self, top: int) -> int:
        return int(min(top, self.graph.n_edges ** min(self.graph.depth, top.bit_length())))

    def float_path(self, rule: TieRule) -> Ints:
        path = floats.solve(self.graph, rule)
        return _NO_EDGES if path is None else path

    def float_paths(self, count: int, rule: TieRule) -> list[Ints]:
        return floats.best_paths(self.graph, count, rule)

    def sums(self, by_column: bool = False, by_textbook: bool = False) -> GraphSums:
        return GraphSums(self.graph, by_textbook)

    def factors(self, path: Ints, moves: Ints | None = None) -> Factors:
        if not len(path) and self.graph.source != self.graph.sink:
            return ZERO_FACTORS
        return self.graph.factors(path if moves is None else path[moves])

    def typical_size(self, best: Ints) -> Fraction:
        """The lower median, which a few huge costs do not move."""
        if not (self.graph.has_costs and len(best)):
            return Fraction(1)
        return Fraction(max(1.0, float(np.sort(np.abs(self.graph.logs[best]))[(len(best) - 1) // 2])))

    def size_floor(self, unit: Fraction) -> Fraction:
        return Fraction(rounding.size_floor(self.graph, unit))

    def terms(self, path: Ints, moves: Ints | None = None) -> list[PathTerms]:
        return [PathTerms("edges", slice(None), self.graph.logs[path if moves is None else path[moves]])]

    def have_equal_terms(self, path: Ints, other: Ints) -> bool:
        ours, theirs = (list(map(self.graph.weight, each.tolist())) for each in (path, other))
        return ours == theirs

    def stretches(self, path: Ints, other: Ints) -> tuple[Stretches, Stretches]:
        return self._apart(path, other), self._apart(other, path)

    def could_return(self, path: Ints, unit: Fraction, forwards: bool) -> bool:
        return rounding.could_return(self.graph, path, unit, forwards)

    def must_return(self, path: Ints, unit: Fraction, forwards: bool) -> bool:
        return rounding.must_return(self.graph, path, unit, forwards)

    def allowances(self, best: Ints, answer: Ints, unit: Fraction, forwards: bool) -> list[Floats]:
        by_edge = rounding.allowances(self.graph, answer, unit, forwards)
        return [by_edge[best], by_edge[answer]]

    def rounding_in_lists(self, unit: Fraction, forwards: bool) -> rounding.GraphListRounding:
        return rounding.GraphListRounding(self.graph, unit, forwards)

    def diagnose(self, finding: "PathFinding", among: Collection[str]) -> Diagnosis:
        from ..graph.causes import graph_causes  # slow to import, as the proofs are

        return Diagnosis(graph_causes(finding), [])

    def describe(self) -> dict[str, Any]:
        from hmm_verify.exact.proofs.graph_certificate import describe

        return describe(self.graph)

    def prove(self, tie: TieName, path: Ints, possible: bool) -> dict[str, Any]:
        from hmm_verify.exact.proofs.graph_certificate import prove

        return prove(self.graph, tie, path if possible else None)

    def _apart(self, path: Ints, other: Ints) -> Stretches:
        """With no cycle, two paths reach the nodes that they share in the same order."""
        moves = np.flatnonzero(~np.isin(path, other))
        return Stretches(moves, np.flatnonzero(np.isin(self.graph.sources[path[moves]], self.graph.sources[other])))
