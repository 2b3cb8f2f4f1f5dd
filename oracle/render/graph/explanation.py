"""An explanation of a graph's best path, as text, JSON and SVG."""

from typing import Any

import numpy as np

from hmm_verify.exact.arithmetic.digits import integer_text
from hmm_verify.exact.base.arrays import Ints
from hmm_verify.exact.graphs.spelling import SILENT

from ...judging.graph.explanation import GraphExplanation, Rival, explanation_of
from ..explainer import Explainer
from ..json_output import finite
from ..marks import caption_line
from ..path.summary import probability_line, tie_line
from ..ranking.margin import margin_lines
from ..sums.values import total_line, total_members
from .comparison import Branch, side_by_side
from .edges import ShownEdges
from .warping import ShownGrid
from .words import GraphWords


def explanation_text(explanation: GraphExplanation) -> str:
    solved, part = explanation.solved, ShownEdges(explanation)
    lines = [total_line(explanation.sums, exactly=False)] if explanation.sums else []
    if solved.possible:
        lines += [f"best path: {part.words.labels(solved.labels, 16)}", probability_line(solved)]
    else:
        lines.append(solved.problem.no_path_text)
    if solved.possible and not explanation.sums:
        lines += [tie_line(solved), *margin_lines(explanation.margin, explanation.display.state_base)]
    if scope := part.scope():
        lines.append(f"{scope}; --step moves the window, and --all shows everything")
    caption, table = part.table()
    lines += ["", caption_line(caption, part.legend), *table]
    for tie in [] if explanation.sums else explanation.ties:
        lines += ["", *_tie_lines(explanation, part.words, tie)]
    return "\n".join(lines)


def explanation_members(explanation: GraphExplanation) -> dict[str, Any]:
    solved, problem, graph, edges = explanation.solved, explanation.problem, explanation.graph, explanation.edges
    posteriors = explanation.posteriors

    def shown(edge: int, loss: float) -> dict[str, Any]:
        code = problem.spelling.codes[edge]
        return {
            "edge": edge,
            "from": problem.node_names[graph.sources[edge]],
            "to": problem.node_names[graph.targets[edge]],
            "label": None if code == SILENT else problem.spelling.values[code],
            "log_weight": finite(float(graph.logs[edge])),
            "log_so_far": finite(float(explanation.ending_in(edge))),
            "loss": finite(loss),
            **({} if posteriors is None else {"posterior": float(posteriors[edge])}),
        }

    return {
        **({"total": total_members(explanation.sums)} if explanation.sums else {}),
        "path": problem.as_given(solved.labels) if solved.possible else None,
        "edges": solved.edges if solved.possible else None,
        "log_probability": finite(solved.log_probability),
        "count": integer_text(solved.count),
        "margin": explanation.margin.as_float if explanation.margin else None,
        "shown": list(map(shown, edges.tolist(), explanation.losses(edges).tolist())),
        "ties": [{"step": tie.step, "edges": _apart(explanation, tie).tolist()} for tie in explanation.ties],
    }


def _picture(explanation: GraphExplanation) -> str:
    shape = explanation.problem.grid
    return (ShownGrid(explanation, shape) if shape else ShownEdges(explanation)).picture()


def _apart(explanation: GraphExplanation, tie: Rival) -> Ints:
    return tie.path[~np.isin(tie.path, explanation.solved.path)]


def _tie_lines(explanation: GraphExplanation, words: GraphWords, tie: Rival) -> list[str]:
    solved = explanation.solved
    ours, theirs = solved.algorithms.stretches(solved.path, tie.path)
    parting, meeting = words.ends(_apart(explanation, tie))
    branches = Branch(solved.tie, solved.path, ours.moves), Branch("tied", tie.path, theirs.moves)
    return [f"Tie at step {tie.step:,}, from {parting} to {meeting}:", *side_by_side(words, *branches)]


EXPLAINER = Explainer(
    explain=lambda question, solved, finding, display: explanation_of(solved, finding, display),
    text=explanation_text,
    members=explanation_members,
    picture=_picture,
)
