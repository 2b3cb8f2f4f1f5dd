"""What `explain` shows of the best path: the chosen one, those that tie with it and an answer, in a window."""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.base.arrays import Ints
from hmm_verify.exact.best import floats
from hmm_verify.exact.best.prefixes import ForwardTable, forward_table, last_reached
from hmm_verify.exact.lattice.optima import Optima
from hmm_verify.exact.lattice.ties import TIE_RULES

from ...model.checked import CheckedProblem
from ..finding import Finding
from ..ranking.margin import Margin, margin_of
from ..window import WHOLE, Cell, Display, Window, steps_shown, window_of
from .solving import SolvedPath
from .verdict import PathFinding

Move = tuple[int, int, int]  # the step entered, source, target

_MOST_RIVALS = 3  # at one step


class Tie(NamedTuple):
    """A branch that leaves the chosen path and is exactly as good."""

    step: int  # where the rule chose
    steps: range  # where the two differ
    rival: Ints  # the whole path that takes the branch
    others: int  # further branches at this step that are not listed


@dataclass(frozen=True, eq=False)
class Explanation:
    solved: SolvedPath
    finding: Finding | None
    window: Window
    chosen: Ints | None  # None for an alignment with no path
    answer: Ints | None  # if one was given, and is a path
    stray_labels: Ints | None  # an answer to an alignment that does not collapse to the transcript
    ties: list[Tie]
    unlisted_ties: int  # further steps of the window at which the rule chose
    tied_states: set[Cell]  # on any best path, the chosen one included
    tied_moves: set[Move]  # likewise

    def cells_along(self, path: Ints | None) -> set[Cell]:
        return set() if path is None else {(step, int(path[step])) for step in self.window.steps}

    @cached_property
    def table(self) -> ForwardTable:
        return viterbi_table(self.window)

    @cached_property
    def margin(self) -> Margin | None:
        return margin_of(self.solved)

    @cached_property
    def float_scores(self) -> list[tuple[float, float]]:
        """For each tie: of the chosen path and the rival, as the float solver chose."""
        if not self.ties:
            return []
        trellis, path = self.solved.problem.trellis, self.solved.path
        from_end = TIE_RULES[self.solved.tie].from_end
        if from_end:
            trellis, path = trellis.mirrored(), path[::-1]
        sweep, pairs = floats.sweep_of(trellis), []
        for tie in self.ties:
            layer = len(path) - 1 - tie.step if from_end else tie.step
            scores = floats.scores(sweep, layer, int(path[layer - 1]) if layer else 0)
            pairs.append((float(scores[path[layer]]), float(scores[tie.rival[tie.step]])))
        return pairs


def explanation_of(solved: SolvedPath, finding: Finding | None, display: Display) -> Explanation:
    """The window is round the step asked for, else the answer's first difference, else the first tie."""
    problem, optima = solved.problem, solved.optima
    chosen = solved.path if solved.possible or problem.labels_are_states else None
    answer, stray_labels = (finding.path, finding.stray_labels) if isinstance(finding, PathFinding) else (None, None)
    paths = [path for path in (chosen, answer) if path is not None]
    if not isinstance(optima, Optima):
        window = _dead_end(problem, display, paths)
        return Explanation(solved, finding, window, chosen, answer, stray_labels, [], 0, set(), set())

    steps = steps_shown(problem, display, _focus(solved, optima, finding, stray_labels))
    needed = _held(paths, steps)
    ties, unlisted = _ties(solved, optima, steps)
    in_rivals = (int(tie.rival[step]) for tie in ties for step in steps)
    in_any = (state for step in steps for state in optima.states(step))
    window = window_of(problem, display, steps, needed, itertools.chain(in_rivals, in_any))
    shown = set(window.states)
    states = {(step, state) for step in steps for state in shown.intersection(optima.states(step))}
    moves = {
        (step + 1, source, target)
        for step, source in states
        if step + 1 in steps
        for target in shown.intersection(optima.successors(step + 1, source))
    }
    return Explanation(solved, finding, window, chosen, answer, stray_labels, ties, unlisted, states, moves)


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


def _held(paths: list[Ints], steps: range) -> list[int]:
    return [int(path[step]) for path in paths for step in steps]


def _dead_end(problem: CheckedProblem, display: Display, paths: list[Ints]) -> Window:
    """Where no path is possible, the window is round the step at which the last one dies, with its furthest states."""
    step, survivors = last_reached(problem.trellis)
    steps = steps_shown(problem, display, step)
    furthest = survivors[::-1][: WHOLE // 2].tolist()
    return window_of(problem, display, steps, [*_held(paths, steps), *furthest[:1]], furthest)


def _focus(solved: SolvedPath, optima: Optima, finding: Finding | None, stray_labels: Ints | None) -> int | None:
    if finding and finding.first_difference is not None:
        return finding.first_difference
    if stray_labels is not None:
        return int(np.argmax(stray_labels != solved.problem.labels_of(solved.path)))
    return optima.first_tie


def _ties(solved: SolvedPath, optima: Optima, steps: range) -> tuple[list[Tie], int]:
    """The ties of the first few steps that have any, and how many more steps do.

    Rules that read from the last step choose in the mirror image, so work there and mirror the results back.
    """
    path, n_steps = solved.path, solved.problem.n_steps
    from_end = TIE_RULES[solved.tie].from_end
    if from_end:
        optima, path = optima.mirrored, path[::-1]
    ties, n_tied_steps = [], 0
    for step in steps:
        layer = n_steps - 1 - step if from_end else step
        source = int(path[layer - 1]) if layer else 0
        branches = [state for state in optima.successors(layer, source) if state != path[layer]]
        if branches:
            n_tied_steps += 1
        if n_tied_steps > WHOLE:
            continue
        for number, state in enumerate(branches[:_MOST_RIVALS], 1):
            rival, stop = _rejoining(optima, path, layer, state)
            others = len(branches) - number if number == _MOST_RIVALS else 0
            if from_end:
                ties.append(Tie(step, range(n_steps - stop, n_steps - layer), rival[::-1], others))
            else:
                ties.append(Tie(step, range(layer, stop), rival, others))
    return ties, max(0, n_tied_steps - WHOLE)


def _rejoining(optima: Optima, path: Ints, step: int, state: int) -> tuple[Ints, int]:
    """The optimal path that enters `state` at `step` and returns to `path` when it can, and the step where it does."""
    rival = path.copy()
    while step < len(path) and state != path[step]:
        rival[step] = state
        step += 1
        onward = optima.successors(step, state)
        can_return = step < len(path) and path[step] in onward
        state = int(path[step]) if can_return else onward[0]
    return rival, step
