"""The part of a graph that `explain` shows, with the paths that cross it. Its float sums are for display only."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hmm_verify.exact.base.arrays import Flags, Floats, Ints, quiet_floats
from hmm_verify.exact.graphs import best
from hmm_verify.exact.graphs.best import GraphOptima
from hmm_verify.exact.graphs.graph import Graph
from hmm_verify.exact.graphs.spelling import SILENT
from hmm_verify.exact.lattice.ties import TIE_RULES
from hmm_verify.exact.sums.lattice_sums import LatticeSums

from ...model.views.graph import GraphProblem
from ..finding import Finding
from ..path.solving import SolvedPath, solve_as_judged
from ..path.verdict import PathFinding
from ..ranking.margin import Margin, margin_of
from ..window import WHOLE, Display, Window

_FEW_EDGES = 32  # a graph with no more is shown whole; of a larger one, about so many are
_EDGES_ALONG = 7  # of each path
_MOST_TIES = 3
_GRID = 10  # rows, and columns, that are shown of a large grid

_NO_EDGES = np.zeros(0, np.int32)


class Rival(NamedTuple):
    """Another optimal path, which leaves the chosen one once."""

    step: int
    path: Ints  # all of it


@dataclass(frozen=True, eq=False)
class GraphExplanation:
    solved: SolvedPath
    finding: Finding | None
    display: Display
    sums: LatticeSums | None = None  # if the task sums over paths, posteriors are shown in place of the best ways

    @property
    def problem(self) -> GraphProblem:
        assert isinstance(self.solved.problem, GraphProblem)
        return self.solved.problem

    @property
    def graph(self) -> Graph:
        return self.problem.lattice

    @cached_property
    def margin(self) -> Margin | None:
        return margin_of(self.solved)

    @cached_property
    def answer(self) -> Ints:
        """Its edges, as far as the graph allows it."""
        finding = self.finding
        if not isinstance(finding, PathFinding) or finding.answer.states is None:
            return _NO_EDGES
        return self.problem.spelt(finding.answer.states).path if finding.path is None else finding.path

    @cached_property
    def is_optimal(self) -> Flags:
        """By edge: whether some best path takes it."""
        flags = np.zeros(self.graph.n_edges, np.bool_)
        if isinstance(self.solved.optima, GraphOptima):
            flags[self.solved.optima.edges] = True
        return flags

    @cached_property
    def so_far(self) -> Floats:
        """By node: the log of the best way to it."""
        mirror = self.graph.network.mirrored
        return mirror.longest(mirror.by_place(self.graph.logs))

    @cached_property
    def posteriors(self) -> Floats | None:
        """By edge: the part of the total that the paths through it have."""
        if self.sums is None:
            return None
        return np.zeros(self.graph.n_edges) if self.sums.is_zero else self.sums.rough_counts["edges"].table

    @quiet_floats
    def ending_in(self, edges: Ints | int) -> Floats:
        """The log of the best way that ends in each."""
        logs: Floats = self.so_far[self.graph.sources[edges]] + self.graph.logs[edges]
        return logs

    @quiet_floats
    def losses(self, edges: Ints) -> Floats:
        """By how many nats the best path through each falls short. It is inf if there is none, and 0 only for a tie."""
        graph = self.graph
        onward = graph.network.longest(graph.network.by_place(graph.logs))
        through = self.ending_in(edges) + onward[graph.targets[edges]]
        losses = np.where(through > -np.inf, np.maximum(onward[graph.source] - through, 5e-324), np.inf)
        return np.where(self.is_optimal[edges], 0, losses)

    @cached_property
    def focus(self) -> int:
        """The step asked for; else where the answer goes wrong, the first tie, or where the runner-up leaves."""
        if self.display.step is not None:
            return self.display.step
        if isinstance(self.finding, PathFinding) and self.finding.first_difference is not None:
            return self.finding.first_difference
        if self.finding and self.finding.verdict == "impossible":
            return self.problem.n_labels_on(self.answer)
        if len(self._tied_places):
            return int(self._steps(self.solved.path)[self._tied_places[0]])
        if self.margin and self.margin.loss:
            return self.problem.first_difference(self.margin.loss.best, self.margin.loss.answer)
        return 0 if self.solved.possible else self.problem.n_labels_on(self._main_way)

    @cached_property
    def ties(self) -> list[Rival]:
        """The first few of those in the part that is shown."""
        path, places = self.solved.path, self._tied_places
        if not self.is_whole:
            near = self._around_focus(path)
            places = places[(near.start <= places) & (places < near.stop)]
        return [Rival(int(self._steps(path)[place]), self._rejoining(place)) for place in places[:_MOST_TIES].tolist()]

    @property
    def is_whole(self) -> bool:
        if self.problem.grid:
            return self.display.everything or max(self.problem.grid) <= WHOLE
        return self.display.everything or self.graph.n_edges <= _FEW_EDGES

    @cached_property
    def edges(self) -> Ints:
        """Those that are shown, with each after all that lead to it."""
        graph = self.graph
        is_shown = np.full(graph.n_edges, self.is_whole)
        if self.is_whole and self.problem.origins and not self.display.everything:
            is_shown = self.so_far[graph.sources] + graph.logs > -np.inf  # a builder makes many that nothing reaches
            is_shown[self.answer] = True
        if not self.is_whole:
            others = [self.answer, *(tie.path for tie in self.ties)]
            if self.margin and self.margin.loss and not len(self.answer):
                others.append(self.margin.loss.answer)
            for path in self._main_way, *others:
                is_shown[path[self._around_focus(path)]] = True
            is_touched = np.zeros(graph.n_nodes, np.bool_)
            is_touched[graph.sources[is_shown]] = is_touched[graph.targets[is_shown]] = True
            between = np.flatnonzero(is_touched[graph.sources] & is_touched[graph.targets] & ~is_shown)
            room = max(0, _FEW_EDGES - int(is_shown.sum()))
            is_shown[between[self.losses(between).argsort(kind="stable")[:room]]] = True
        return graph.network.numbers[graph.network.by_place(is_shown)]

    def window(self, shape: tuple[int, int]) -> Window:
        """Of a grid. Its steps are the columns, and its states the rows."""
        cells = self.problem.as_given(self.problem.labels_of(self._main_way)) or [(0, 0)]
        shown = []
        for size, centre in zip(shape, cells[min(self.focus, len(cells) - 1)], strict=True):
            first = max(0, min(centre - _GRID // 3, size - _GRID))
            shown.append(range(size) if self.is_whole else range(first, min(first + _GRID, size)))
        titles = [str(row + self.display.state_base) for row in range(shape[0])]
        return Window(self.problem, self.display, shown[1], list(shown[0]), titles, "rows")

    @cached_property
    def _tied_places(self) -> Ints:
        """Along the chosen path: where another edge is as good."""
        n_choices = np.bincount(self.graph.sources[self.is_optimal], minlength=self.graph.n_nodes)
        return np.flatnonzero(n_choices[self.graph.sources[self.solved.path]] > 1)

    def _rejoining(self, place: int) -> Ints:
        """The optimal path that leaves the chosen one at this place, and returns to it as soon as it can."""
        graph, path = self.graph, self.solved.path
        places = {node: index for index, node in enumerate(graph.nodes_of(path).tolist())}
        node, detour = int(graph.sources[path[place]]), list[int]()
        while not detour or node not in places:
            exits = [edge for edge in graph.edges_from(node).tolist() if self.is_optimal[edge] and edge != path[place]]
            detour.append(min(exits, key=lambda edge: places.get(int(graph.targets[edge]), len(places))))
            node = int(graph.targets[detour[-1]])
        return np.concatenate([path[:place], detour, path[places[node] :]])

    @cached_property
    def _main_way(self) -> Ints:
        """The chosen path; where none is possible, the best way to the node that the most edges can lead to."""
        if self.solved.possible:
            return self.solved.path
        mirror = self.graph.network.mirrored
        depths = mirror.longest(mirror.by_place(np.where(self.graph.logs > -np.inf, 1.0, -np.inf)))
        optima = best.solve(replace(self.graph, sink=int(depths.argmax())))
        return optima.path(TIE_RULES["lex-min"]) if optima else _NO_EDGES

    def _steps(self, path: Ints) -> Ints:
        """For each edge, the step of its label, or of the next label if it has none."""
        has_label = self.problem.spelling.codes[path] != SILENT
        steps: Ints = has_label.cumsum() - has_label + (self.problem.spelling.first is not None)
        return steps

    def _around_focus(self, path: Ints) -> slice:
        first = max(0, min(int(self._steps(path).searchsorted(self.focus)) - 2, len(path) - _EDGES_ALONG))
        return slice(first, first + _EDGES_ALONG)


def explanation_of(solved: Any, finding: Finding | None, display: Display) -> GraphExplanation:
    if isinstance(solved, SolvedPath):
        return GraphExplanation(solved, finding, display)
    along = solve_as_judged(solved.problem)  # of a sum too, the part that is shown lies along the best path
    return GraphExplanation(along, finding, display, along.algorithms.sums())
