"""All that `explain` says of the best path: the paths in a window, its forward table, and how floats see its ties."""

import math
from dataclasses import dataclass

from hmm_verify.exact.best import floats
from hmm_verify.exact.best.prefixes import ForwardTable, forward_table
from hmm_verify.exact.lattice.ties import TIE_RULES

from ..finding import Finding
from ..ranking.margin import Margin, margin_of
from ..window import Cell, Display, Window
from .routes import Routes, Tie, routes_of
from .solving import SolvedPath


@dataclass(frozen=True, eq=False)
class Explanation:
    routes: Routes
    table: ForwardTable
    float_scores: list[tuple[float, float]]  # for each tie: of the chosen path and the rival, as the float solver chose
    margin: Margin | None  # None if no path is possible


def explanation_of(solved: SolvedPath, finding: Finding | None, display: Display) -> Explanation:
    routes = routes_of(solved, finding, display)
    return Explanation(routes, viterbi_table(routes.window), _float_scores(solved, routes.ties), margin_of(solved))


def viterbi_table(window: Window) -> ForwardTable:
    """Each run of steps costs a sweep, and its exact values lengthen with each step. So a long window has several."""
    length = max(32, math.isqrt(len(window.steps)))
    table: ForwardTable = {}
    for first in range(0, len(window.steps), length):
        steps = window.steps[first : first + length]
        with_pointers = range(max(steps.start - 1, 0), steps.stop)  # a run's first step has none
        run = forward_table(window.problem.trellis, with_pointers, window.states)
        table |= {cell: reach for cell, reach in run.items() if cell[0] in steps}
    return table


def back_pointers(table: ForwardTable) -> dict[Cell, list[int]]:
    return {cell: sorted(reach.sources) for cell, reach in table.items()}


def _float_scores(solved: SolvedPath, ties: list[Tie]) -> list[tuple[float, float]]:
    if not ties:
        return []
    trellis, path = solved.problem.trellis, solved.path
    from_end = TIE_RULES[solved.tie].from_end
    if from_end:
        trellis, path = trellis.mirrored(), path[::-1]
    sweep = floats.sweep_of(trellis)
    pairs = []
    for tie in ties:
        layer = len(path) - 1 - tie.step if from_end else tie.step
        scores = floats.scores(sweep, layer, int(path[layer - 1]) if layer else 0)
        pairs.append((float(scores[path[layer]]), float(scores[tie.rival[tie.step]])))
    return pairs
