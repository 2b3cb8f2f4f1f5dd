"""The part of a trellis that `explain` shows, whatever the question."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.errors import InputError
from ..base.wording import printable, shortened
from ..model.checked import CheckedProblem, short_labels

Cell = tuple[int, int]  # step, state

WHOLE = 12  # this many steps, or states, are all shown
PART = 8  # of more, this many are


@dataclass(frozen=True)
class Display:
    """What the user asked to see."""

    step: int | None = None  # the window is round it
    everything: bool = False
    logs: bool = False
    state_base: int = 0  # what numbered states count from
    symbol_base: int = 0

    def check(self, problem: CheckedProblem) -> None:
        n_steps, noun = problem.n_steps, problem.step_noun
        if self.step is not None and not 0 <= self.step < n_steps:
            raise InputError(f"there is no {noun} {self.step}: {noun}s count from 0, and the last is {n_steps - 1}")
        if self.everything:
            problem.require_showable()


@dataclass(frozen=True, eq=False)
class Window:
    problem: CheckedProblem
    display: Display
    steps: range
    states: list[int]  # the rows that are shown, ascending
    titles: list[str]  # of every row, shown or not
    rows_noun: str

    @property
    def cells(self) -> list[Cell]:
        return list(itertools.product(self.steps, self.states))

    def rows_of(self, values: Mapping[Cell, Any], default: Any) -> list[list[Any]]:
        """As [step][state]."""
        return [[values.get((step, state), default) for state in self.states] for step in self.steps]

    @property
    def scope(self) -> str:
        """Which part of the problem is shown, if not all of it."""
        problem, parts = self.problem, []
        if len(self.steps) < problem.n_steps:
            parts.append(f"{problem.step_noun}s {self.steps[0]:,} to {self.steps[-1]:,} of {problem.n_steps:,}")
        if len(self.states) < len(self.titles):
            parts.append(f"{len(self.states)} of {len(self.titles):,} {self.rows_noun}")
        return f"showing {' and '.join(parts)}" if parts else ""

    @property
    def headers(self) -> dict[str, list[str]]:
        """The rows above the states, each with a title and a text for every step."""
        headers = {self.problem.step_noun: [str(step) for step in self.steps]}
        if observed := observed_texts(self.problem, self.display.symbol_base, self.steps):
            headers["observed"] = [shortened(text, 12) for text in observed]
        return headers


def observed_texts(problem: CheckedProblem, base: int, steps: range | None = None) -> list[str]:
    """What is observed at these steps, or at all. It is empty for a problem without symbols."""
    trellis = problem.trellis
    if trellis.observations is None:
        return []

    def text(symbol: int) -> str:
        if problem.has_unobserved and symbol == len(trellis.likelihood.keys) - 1:
            return "(none)"
        return printable(problem.symbols[symbol]) if problem.symbols else str(symbol + base)

    return [text(trellis.row(step)) for step in steps or range(trellis.n_steps)]


def row_titles(problem: CheckedProblem, base: int) -> list[str]:
    return list(itertools.starmap(problem.row_title, enumerate(short_labels(problem, base))))


def steps_shown(problem: CheckedProblem, display: Display, focus: int | None) -> range:
    """Those round the step that the user asked for, else round `focus`, else the first."""
    n_steps = problem.n_steps
    if display.everything or n_steps <= WHOLE:
        return range(n_steps)
    centre = display.step if display.step is not None else focus or 0
    first = max(0, min(centre - 2, n_steps - PART))
    return range(first, first + PART)


def window_of(
    problem: CheckedProblem, display: Display, steps: range, needed: Iterable[int], wanted: Iterable[int] = ()
) -> Window:
    """The `needed` states are always shown. The `wanted` ones, and then any others, fill the room that is left."""
    titles = row_titles(problem, display.state_base)
    if display.everything or problem.n_states <= WHOLE:
        return Window(problem, display, steps, list(range(problem.n_states)), titles, problem.states_noun)
    states = set(needed)
    # Where moves are few, as in an alignment, a state's rivals are mostly its neighbours.
    middle = int(np.median(list(states))) if states and problem.trellis.listed else 0
    nearby = range(max(0, middle - WHOLE), min(middle + WHOLE, problem.n_states))
    room = PART if problem.labels_are_states else WHOLE
    for state in itertools.chain(wanted, sorted(nearby, key=lambda state: abs(state - middle))):
        if len(states) >= room:
            break
        states.add(state)
    return Window(problem, display, steps, sorted(states), titles, problem.states_noun)
