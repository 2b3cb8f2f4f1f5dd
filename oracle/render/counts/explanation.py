"""What `explain` shows of counts: the tables of the sums, the pair posteriors ξ, and the tables that follow."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hmm_verify.exact.base.arrays import Floats

from ...base.limits import SHOWN_CELLS
from ...base.number_text import as_float
from ...judging.counts.solving import Truth
from ...judging.finding import Finding
from ...judging.question import AnyQuestion
from ...judging.sums.explanation import SumsExplanation
from ...judging.sums.solving import solve_sums
from ...judging.window import WHOLE, Display
from ...model.placement import TableForm
from ..explainer import Explainer
from ..grid import grid_lines
from ..layout import columns
from ..sums.explanation import explanation_members, explanation_text
from ..sums.svg import draw
from .printout import labels_of

_MOST_MOVES = 16
_PAIRS = "Pair posteriors ξ, of the move out of each step: forward × move × next likelihood × next backward / total"
_CAPTIONS = {
    "counts": "Expected counts of {}: {} added up over the steps that use each entry",
    "baum-welch": "The new {}: each row of summed {}, over its sum",
}


class _Explanation(NamedTuple):
    truth: Truth
    sums: SumsExplanation


def _explain(question: AnyQuestion, truth: Truth, finding: Finding | None, display: Display) -> _Explanation:
    return _Explanation(truth, SumsExplanation(solve_sums(truth.problem), question.name, finding, display))


def _pairs(explanation: SumsExplanation) -> tuple[range, dict[tuple[int, int], list[float]]]:
    """The steps shown that a move leaves, and ξ at those for the likeliest moves between the states shown."""
    sums, window = explanation.solved.sums, explanation.window
    steps = range(window.steps.start, min(window.steps.stop, sums.n_steps - 1))
    sources, targets = sums.trellis.arcs.sources, sums.trellis.arcs.targets
    is_shown = np.isin(sources, window.states) & np.isin(targets, window.states)
    SHOWN_CELLS.check(len(steps) * int(np.count_nonzero(is_shown)))
    if sums.is_zero or not steps:
        return steps, {}
    alpha, beta = sums.log_tables(range(steps.start, steps.stop + 1))

    def xi(step: int, source: int, target: int) -> float:
        before, after = alpha[step][source], beta[step + 1][target]
        move, likelihood = sums.trellis.factors(step + 1, source, target)
        if before is None or after is None or not (move and likelihood):
            return 0.0
        return math.exp(as_float(before + (move * likelihood).log() + after - sums.fine_log.middle))

    moves = zip(sources[is_shown].tolist(), targets[is_shown].tolist(), strict=True)
    rows = {move: row for move in moves if any(row := [xi(step, *move) for step in steps])}
    likeliest = sorted(rows, key=lambda move: -sum(rows[move]))[: None if window.display.everything else _MOST_MOVES]
    return steps, {move: rows[move] for move in sorted(likeliest)}


def _text(explanation: _Explanation) -> str:
    truth, sums = explanation
    lines = [explanation_text(sums).replace("\nPosteriors:", "\nPosteriors γ:")]
    steps, pairs = _pairs(sums)
    if pairs:
        titles = [f"{sums.window.titles[source]} → {sums.window.titles[target]}" for source, target in pairs]
        window = replace(sums.window, steps=steps, states=list(range(len(pairs))), titles=titles)
        rows = list(pairs.values())
        texts = {(step, move): f"{rows[move][step - steps.start]:.6g}" for step, move in window.cells}
        lines += ["", _PAIRS, *grid_lines(window, window.headers, texts)]
    if sums.task in _CAPTIONS and not truth.is_void:
        for name, table in truth.tables().items():
            is_small = table.ndim < 3 and max(table.shape) <= WHOLE
            if is_small and table.size and name != "likelihoods":  # those of the likelihoods are γ itself
                lines += ["", _CAPTIONS[sums.task].format(name, "ξ" if name in ("transition", "arcs") else "γ")]
                lines += _table_lines(table, truth.forms[name])
    return "\n".join(lines)


def _table_lines(table: Floats, form: TableForm) -> list[str]:
    rows, (header, row_labels) = table.reshape(-1, table.shape[-1]).tolist(), labels_of(form)
    titles = row_labels or (map(str, range(len(rows))) if table.ndim > 1 else [""])
    body = [[title, *(f"{value:.6g}" for value in row)] for title, row in zip(titles, rows, strict=True)]
    return columns([["", *(header or map(str, range(table.shape[-1])))], *body])


def _members(explanation: _Explanation) -> dict[str, Any]:
    _, pairs = _pairs(explanation.sums)
    listed = [{"from": source, "to": target, "posteriors": row} for (source, target), row in pairs.items()]
    return {**explanation_members(explanation.sums), "pairs": listed}


EXPLAINER = Explainer(_explain, _text, _members, picture=lambda explanation: draw(explanation.sums))
