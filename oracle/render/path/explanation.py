"""An explanation of the best path, as text and as JSON."""

from typing import Any

import numpy as np

from hmm_verify.exact.arithmetic.digits import integer_text
from hmm_verify.exact.arithmetic.weight import Weight
from hmm_verify.exact.base.arrays import Ints
from hmm_verify.exact.lattice.trellis import Moves

from ...base.number_text import decimal_text, rounded_text
from ...base.wording import counted
from ...judging.path.explanation import Explanation, Tie, explanation_of
from ...judging.path.solving import SolvedPath
from ...model.checked import short_labels
from ..explainer import Explainer
from ..grid import scope_lines
from ..json_output import finite
from ..notation import Notation
from ..numbers import short_weight
from ..ranking.margin import margin_lines
from .comparison import is_shown
from .summary import probability_line, tie_line
from .svg import draw
from .table import table_lines, table_members

_MOST_FACTORS = 12
_MOST_BITS = 400


def explanation_text(explanation: Explanation) -> str:
    table = table_lines(explanation)  # first, so that its sweep is freed before sympy is loaded
    margin = margin_lines(explanation.margin, explanation.window.display.state_base)
    lines = [*_summary_lines(explanation), *margin, *scope_lines(explanation.window), "", *table]
    for tie, float_scores in zip(explanation.ties, explanation.float_scores, strict=True):
        lines += ["", *_tie_lines(explanation, tie, float_scores)]
    if explanation.unlisted_ties:
        more = counted(explanation.unlisted_ties, f"more {explanation.window.problem.step_noun}")
        lines += ["", f"There are ties at {more}; --step shows them."]
    return "\n".join(lines)


def explanation_members(explanation: Explanation) -> dict[str, Any]:
    solved, window, problem = explanation.solved, explanation.window, explanation.window.problem

    def labels(path: Ints) -> list[int]:
        return [int(label) for label in problem.labels_of(path)]

    return {
        "path": None if explanation.chosen is None else labels(explanation.chosen),
        "log_probability": finite(solved.log_probability),
        "count": "0" if explanation.chosen is None else integer_text(solved.count),
        "margin": explanation.margin.as_float if explanation.margin else None,
        "steps": list(window.steps),
        "states": window.states,
        **table_members(explanation),
        "ties": [
            {
                "step": tie.step,
                "first_step": tie.steps.start,
                "rival": labels(tie.rival[tie.steps.start : tie.steps.stop]),
            }
            for tie in explanation.ties
        ],
    }


def _summary_lines(explanation: Explanation) -> list[str]:
    solved, problem = explanation.solved, explanation.solved.problem
    if explanation.chosen is None:
        return [problem.no_path_text]
    states = _states(explanation, explanation.chosen, explanation.window.steps, range(problem.n_steps))
    return [
        f"best {problem.path_noun}: {states}",
        _probability_line(solved),
        tie_line(solved) if solved.possible else problem.no_path_text,
    ]


def _probability_line(solved: SolvedPath) -> str:
    """A fraction would be no help to one who multiplies decimals."""
    notation, weight = Notation.of(solved.problem), short_weight(solved.factors, _MOST_BITS)
    if notation.in_fractions or not weight or weight.exponent:
        return probability_line(solved)
    return f"probability {notation.text(weight)} (log {rounded_text(solved.factors.log, 12)})"


def _states(explanation: Explanation, path: Ints, shown: range, whole: range) -> str:
    """The labels of the `shown` steps, or of the `whole` if that is not much more."""
    if len(whole) <= 2 * len(shown):
        shown = whole
    labels = short_labels(explanation.window.problem, explanation.window.display.state_base)
    names = [labels[state] for state in path[shown.start : shown.stop]]
    if shown[0] > whole[0]:
        names.insert(0, "...")
    if shown[-1] < whole[-1]:
        names.append("...")
    return " ".join(names)


def _tie_lines(explanation: Explanation, tie: Tie, float_scores: tuple[float, float]) -> list[str]:
    solved, noun = explanation.solved, explanation.window.problem.step_noun
    chosen, rival = (explanation.window.titles[path[tie.step]] for path in (solved.path, tie.rival))
    span = f"{noun} {tie.steps[0]}" if len(tie.steps) == 1 else f"{noun}s {tie.steps[0]} to {tie.steps[-1]}"
    branches = [_states(explanation, path, tie.steps[:4], tie.steps) for path in (solved.path, tie.rival)]
    ours, theirs = float_scores
    if ours == theirs:
        floats = f"floats see the tie too: both score {ours!r}"
    else:
        floats = f"floats split it, {ours!r} against {theirs!r}, and prefer {chosen if ours > theirs else rival}"
    lines = [
        f"Tie at {span}: [{branches[0]}] against [{branches[1]}]",
        f"  {_product(explanation, solved.path, tie)} = {_product(explanation, tie.rival, tie)}",
        f"  {solved.tie} takes {chosen} at {noun} {tie.step}; {floats}",
    ]
    if tie.others:
        lines.append(f"  it also ties with {counted(tie.others, 'more state')} at {noun} {tie.step}")
    return lines


def _product(explanation: Explanation, path: Ints, tie: Tie) -> str:
    """A branch's factors, or their logs, up to the move on which it rejoins."""
    problem, as_logs = explanation.window.problem, explanation.window.display.logs
    layers = np.arange(tie.steps.start, tie.steps.stop + 1)[: _MOST_FACTORS + 1]
    factors = []
    for layer, source, target in zip(*(array.tolist() for array in Moves.along(path, layers)), strict=True):
        move, likelihood = problem.trellis.factors(layer, source, target)
        if is_shown(problem, layer) and problem.has_move_weights:
            factors.append(move)
        if layer < tie.steps.stop:
            factors.append(likelihood)
    notation = Notation.of(problem)
    texts = [_log_text(factor, notation) if as_logs else notation.text(factor) for factor in factors[:_MOST_FACTORS]]
    if len(factors) > _MOST_FACTORS:
        texts.append(f"... (over {counted(len(tie.steps), problem.step_noun)})")
    return (" + " if as_logs else " · ").join(texts)


def _log_text(entry: Weight, notation: Notation) -> str:
    """An entry of a table is plain or a power of e."""
    return decimal_text(entry.exponent) if entry.ratio == 1 else f"ln({notation.text(entry)})"


EXPLAINER = Explainer(
    explain=lambda question, solved, finding, display: explanation_of(solved, finding, display),
    text=explanation_text,
    members=explanation_members,
    picture=draw,
)
