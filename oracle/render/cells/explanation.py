"""What `explain` shows of a Viterbi, forward or backward table: as text, as JSON, and as the textbook's trellis."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...judging.cells.solving import SolvedCells
from ...judging.cells.verdict import CellsFinding
from ...judging.finding import Finding
from ...judging.path.explanation import back_pointers, viterbi_table
from ...judging.path.solving import solve_as_judged
from ...judging.window import Cell, Display, Window, steps_shown, window_of
from ..explainer import Explainer
from ..grid import marked_lines, pointer_lines, scope_lines, table_caption
from ..json_output import finite
from ..layout import width
from ..notation import Notation
from ..picture import SMALL_CHARACTER, Kind, Picture, Point

_MOST_LABELLED = 2  # states; with more, the weights of the moves would cover each other


@dataclass(frozen=True, eq=False)
class CellsExplanation:
    solved: SolvedCells
    task: str  # only to be shown
    finding: Finding | None
    display: Display

    @cached_property
    def window(self) -> Window:
        """Round the first wrong cell, with the largest ones."""
        problem = self.solved.problem
        steps = steps_shown(problem, self.display, self.finding.first_difference if self.finding else None)
        largest = np.argsort(-self.solved.logs[steps].astype(np.float64).max(axis=0), kind="stable").tolist()
        needed = [state for step, state in self.wrong_cells if step in steps][:1]
        return window_of(problem, self.display, steps, needed, largest)

    @property
    def wrong_cells(self) -> list[Cell]:
        return self.finding.check.wrong_cells if isinstance(self.finding, CellsFinding) and self.finding.check else []

    @cached_property
    def pointers(self) -> dict[Cell, list[int]]:
        return back_pointers(viterbi_table(self.window)) if self.solved.algorithm == "viterbi" else {}

    @cached_property
    def best_cells(self) -> list[Cell]:
        if self.solved.algorithm != "viterbi" or not (solved := solve_as_judged(self.solved.problem)).possible:
            return []
        return [(step, int(solved.path[step])) for step in self.window.steps]

    @cached_property
    def notation(self) -> Notation:
        return Notation.of(self.solved.problem, self.display.logs)

    @property
    def caption(self) -> str:
        return table_caption(self.solved.algorithm, self.display.logs)

    @cached_property
    def texts(self) -> dict[Cell, str]:
        return {cell: self.notation.text(self.solved.weight(*cell)) for cell in self.window.cells}


def _text(explanation: CellsExplanation) -> str:
    window = explanation.window
    on_path = "*", "on the best path", set(explanation.best_cells)
    table = marked_lines(window, explanation.texts, [on_path], set(explanation.wrong_cells))
    return "\n".join([*scope_lines(window), explanation.caption, *table, *pointer_lines(window, explanation.pointers)])


def _members(explanation: CellsExplanation) -> dict[str, Any]:
    window, solved = explanation.window, explanation.solved
    members = {
        "task": explanation.task,
        "steps": list(window.steps),
        "states": window.states,
        "table": [[finite(float(solved.values[step, state])) for state in window.states] for step in window.steps],
    }
    if solved.algorithm == "viterbi":
        members["back_pointers"] = window.rows_of(explanation.pointers, [])
    return members


def _picture(explanation: CellsExplanation) -> str:
    window, texts = explanation.window, explanation.texts
    node = 22 + SMALL_CHARACTER * max(map(width, texts.values()))
    moves = _moves(explanation)
    labels = moves if len(window.states) <= _MOST_LABELLED else {}
    column = node + max(70, 40 + 2.6 * SMALL_CHARACTER * max(map(width, labels.values()), default=0))
    legend: dict[Kind, str] = {"chosen": "best path", "tied": "back-pointer"} if explanation.best_cells else {}
    heading = [explanation.caption, *filter(None, [window.scope.capitalize()])]
    if explanation.finding:
        heading.append(f"Answer: {explanation.finding.verdict}")
    picture = Picture(window, heading, window.headers, legend, _note(explanation, bool(labels)), column)

    def ends(step: int, source: int, target: int) -> list[Point]:
        (x, y), (next_x, next_y) = picture.at(step - 1, source), picture.at(step, target)
        return [(x + node / 2, y), (next_x - node / 2, next_y)]

    best, wrong = set(explanation.best_cells), set(explanation.wrong_cells)
    for step, source, target in moves:
        kind: Kind = "tied" if source in explanation.pointers.get((step, target), []) else "plain"
        picture.line(ends(step, source, target), "chosen" if {(step - 1, source), (step, target)} <= best else kind)
    for (step, source, target), label in labels.items():
        (x, y), (next_x, next_y) = ends(step, source, target)
        along = 0.5 if source == target else 0.25  # clear of where lines cross
        picture.small_text((x + along * (next_x - x), y + along * (next_y - y)), label, on_paper=True)
    for cell, text in texts.items():
        if cell in wrong:
            picture.node(picture.at(*cell), node, "answer")
        picture.node(picture.at(*cell), node, "chosen" if cell in best else "plain")
        picture.small_text(picture.at(*cell), text)
    return picture.finished()


def _moves(explanation: CellsExplanation) -> dict[tuple[int, int, int], str]:
    """The possible ones within the window, by the step entered, source and target. Each has its two factors."""
    window, notation = explanation.window, explanation.notation
    moves = {}
    for step, target in window.cells[len(window.states) :]:
        for source in window.states:
            factors = window.problem.trellis.factors(step, source, target)
            if factors[0]:
                texts = map(notation.text, factors if window.problem.has_move_weights else factors[1:])
                moves[step, source, target] = (" + " if notation.in_logs else "×").join(texts).replace("+ -", "- ")
    return moves


def _note(explanation: CellsExplanation, is_labelled: bool) -> str:
    notes = []
    if is_labelled:
        sign = "+" if explanation.notation.in_logs else "×"
        notes.append(f"A line has its move's weight {sign} the likelihood of the state that it enters.")
    if explanation.wrong_cells:
        notes.append("A square frame is where the answer is wrong.")
    return " ".join(notes)


EXPLAINER = Explainer(
    explain=lambda question, solved, finding, display: CellsExplanation(solved, question.name, finding, display),
    text=_text,
    members=_members,
    picture=_picture,
)
