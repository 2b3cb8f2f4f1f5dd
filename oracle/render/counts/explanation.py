"""γ and ξ, and the tables that follow from them, as text and as JSON."""

import math
from typing import Any

from hmm_verify.exact.base.arrays import Floats

from ...judging.counts.explanation import CountsExplanation
from ...judging.counts.solving import PairPosteriors, Truth
from ...judging.finding import Finding
from ...judging.question import AnyQuestion
from ...judging.sums.explanation import SumsExplanation
from ...judging.sums.solving import SolvedSums, solve_sums
from ...judging.window import WHOLE, Display
from ...model.placement import TableForm
from ..explainer import Explainer
from ..grid import grid_lines
from ..layout import columns
from ..sums import explanation as sums
from ..sums.svg import draw
from .printout import labels_of

_CAPTIONS = {
    "counts": "Expected counts of {}: {} added up over the steps that use each entry",
    "baum-welch": "The new {}: each row of summed {}, over its sum",
}


def _explain(question: AnyQuestion, truth: Truth, finding: Finding | None, display: Display) -> CountsExplanation:
    solved = SolvedSums(truth.problem, truth.members[0].sums, "lex-min")
    if isinstance(truth.members[0], PairPosteriors):
        solved = solve_sums(truth.problem)
    return CountsExplanation(truth, SumsExplanation(solved, question.name, finding, display))


def _text(explanation: CountsExplanation) -> str:
    lines = [sums.explanation_text(explanation.sums).replace("\nPosteriors:", "\nPosteriors γ:")]
    if explanation.pairs:
        window, rows = explanation.pair_window, list(explanation.pairs.values())
        texts = {(step, move): f"{rows[move][step - window.steps.start]:.6g}" for step, move in window.cells}
        lines += [
            "",
            "Pair posteriors ξ, of the move out of each step: forward × move × next likelihood × next backward / total",
        ]
        lines += grid_lines(window, window.headers, texts)
    caption, truth = _CAPTIONS.get(explanation.sums.task), explanation.truth
    for name, table in truth.tables().items() if caption and not truth.is_void else ():
        is_small = table.ndim < 3 and table.shape[-1] <= WHOLE and math.prod(table.shape[:-1]) <= WHOLE
        if caption and is_small and table.size and name != "likelihoods":  # those of the likelihoods are γ itself
            lines += ["", caption.format(name, "ξ" if name in ("transition", "arcs") else "γ")]
            lines += _table_lines(table, truth.forms[name])
    return "\n".join(lines)


def _table_lines(table: Floats, form: TableForm) -> list[str]:
    rows, (header, row_labels) = table.reshape(-1, table.shape[-1]).tolist(), labels_of(form)
    titles = row_labels or (map(str, range(len(rows))) if table.ndim > 1 else [""])
    body = [[title, *(f"{value:.6g}" for value in row)] for title, row in zip(titles, rows, strict=True)]
    return columns([["", *(header or map(str, range(table.shape[-1])))], *body])


def _members(explanation: CountsExplanation) -> dict[str, Any]:
    pairs = [{"from": source, "to": target, "posteriors": row} for (source, target), row in explanation.pairs.items()]
    return {**sums.explanation_members(explanation.sums), "pairs": pairs}


EXPLAINER = Explainer(_explain, _text, _members, picture=lambda explanation: draw(explanation.sums))
