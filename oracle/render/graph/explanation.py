"""An explanation of a graph's best path, as text and as JSON."""

from fractions import Fraction
from typing import Any

import numpy as np

from hmm_verify.exact.arithmetic.digits import integer_text
from hmm_verify.exact.base.arrays import Ints, quiet_floats
from hmm_verify.exact.graphs.spelling import SILENT

from ...base.number_text import rounded_text
from ...judging.graph.explanation import GraphExplanation, Rival, explanation_of
from ..explainer import Explainer
from ..grid import grid_lines
from ..json_output import finite
from ..layout import columns
from ..path.summary import probability_line, tie_line
from ..ranking.margin import margin_lines
from ..sums.machine import total_members
from ..sums.values import total_line
from .comparison import Branch, side_by_side
from .marks import cell_kinds, cell_meaning, cell_texts, column_titles, edge_kinds, legend_of, scope_of, words_of
from .svg import draw

_MARKS = {"chosen": "*", "tied": "=", "answer": "!"}


def explanation_text(explanation: GraphExplanation) -> str:
    solved, words = explanation.solved, words_of(explanation)
    lines = [total_line(explanation.sums, exactly=False)] if explanation.sums else []
    if solved.possible:
        lines += [f"best path: {words.labels(solved.labels, 16)}", probability_line(solved)]
    else:
        lines.append(solved.problem.no_path_text)
    if solved.possible and not explanation.sums:
        lines += [tie_line(solved), *margin_lines(explanation.margin, explanation.display.state_base)]
    if scope := scope_of(explanation):
        lines.append(f"{scope}; --step moves the window, and --all shows everything")
    caption, table = _grid_table(explanation) if explanation.problem.grid else _edge_table(explanation)
    legend = ", ".join(f"{_MARKS[kind]} {meaning}" for kind, meaning in legend_of(explanation).items())
    lines += ["", f"{caption} ({legend}):" if legend else f"{caption}:", *table]
    for tie in [] if explanation.sums else explanation.ties:
        lines += ["", *_tie_lines(explanation, tie)]
    return "\n".join(lines)


@quiet_floats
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
            "log_so_far": finite(float(explanation.so_far[graph.sources[edge]] + graph.logs[edge])),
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


def _grid_table(explanation: GraphExplanation) -> tuple[str, list[str]]:
    kinds = cell_kinds(explanation)
    texts = {
        cell: f"{text} {''.join(_MARKS[kind] for kind in kinds.get(cell, []))}".rstrip()
        for cell, text in cell_texts(explanation, digits=6).items()
    }
    return f"The {cell_meaning(explanation)}", grid_lines(explanation.window, column_titles(explanation), texts)


@quiet_floats
def _edge_table(explanation: GraphExplanation) -> tuple[str, list[str]]:
    words, problem, graph, edges = words_of(explanation), explanation.problem, explanation.graph, explanation.edges
    rows = [["", "edge", "from", "to", problem.label_noun, words.weight_noun, "best so far", "loss"]]
    for edge, loss, kinds in zip(edges.tolist(), explanation.losses(edges), edge_kinds(explanation), strict=True):
        ends = [words.node_name(nodes[edge]) for nodes in (graph.sources, graph.targets)]
        so_far = words.rough_weight(explanation.so_far[graph.sources[edge]] + graph.logs[edge])
        marks = "".join(_MARKS[kind] for kind in kinds)
        rows.append([marks, str(edge), *ends, words.label(edge), words.weight(np.array([edge])), so_far, _loss(loss)])
    if problem.spelling.first is not None:  # the labels are the nodes
        rows = [[*row[:4], *row[5:]] for row in rows]
    if (posteriors := explanation.posteriors) is not None:
        texts = ["posterior", *(f"{posterior:.6g}" for posterior in posteriors[edges])]
        rows = [[*row[:-2], text] for row, text in zip(rows, texts, strict=True)]
        return "Each edge, with the part of the total that the paths through it have", columns(rows)
    unit = "" if problem.in_costs else ", in nats"
    return f"Each edge, with the best way that ends in it, and what the best path through it loses{unit}", columns(rows)


def _loss(nats: float) -> str:
    if nats == np.inf:
        return "no path"
    return "above 0" if 0 < nats < 1e-300 else rounded_text(Fraction(nats))


def _apart(explanation: GraphExplanation, tie: Rival) -> Ints:
    return tie.path[~np.isin(tie.path, explanation.solved.path)]


def _tie_lines(explanation: GraphExplanation, tie: Rival) -> list[str]:
    solved, words = explanation.solved, words_of(explanation)
    ours, theirs = solved.algorithms.stretches(solved.path, tie.path)
    parting, meeting = words.ends(_apart(explanation, tie))
    branches = Branch(solved.tie, solved.path, ours.moves), Branch("tied", tie.path, theirs.moves)
    return [f"Tie at step {tie.step:,}, from {parting} to {meeting}:", *side_by_side(words, *branches)]


EXPLAINER = Explainer(
    explain=lambda question, solved, finding, display: explanation_of(solved, finding, display),
    text=explanation_text,
    members=explanation_members,
    picture=draw,
)
