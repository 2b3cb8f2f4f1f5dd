"""What the text and the picture of a graph's explanation share: which paths hold each edge, or each cell of a grid."""

import numpy as np

from hmm_verify.exact.base.arrays import Ints

from ...judging.graph.explanation import GraphExplanation
from ...judging.window import Cell
from ..picture import Kind
from .words import GraphWords


def words_of(explanation: GraphExplanation) -> GraphWords:
    return GraphWords(explanation.problem, explanation.display.state_base, explanation.display.logs)


def scope_of(explanation: GraphExplanation) -> str:
    """Which part is shown, if not all."""
    if not explanation.problem.grid:
        n_shown, n_edges = len(explanation.edges), explanation.graph.n_edges
        return f"showing {n_shown} of {n_edges:,} edges" if n_shown < n_edges else ""
    if explanation.is_whole:
        return ""
    window, base = explanation.window, explanation.display.state_base
    rows, columns = (f"{own[0] + base:,} to {own[-1] + base:,}" for own in (window.states, window.steps))
    return f"showing rows {rows} and columns {columns} of {explanation.problem.size_text}"


def legend_of(explanation: GraphExplanation) -> dict[Kind, str]:
    solved, legend = explanation.solved, dict[Kind, str]()
    if solved.possible:
        legend["chosen"] = f"chosen by {solved.tie}" if solved.is_tied else "best"
    if solved.possible and solved.is_tied:
        legend["tied"] = "on a tied path"
    if len(explanation.answer):
        is_cut = explanation.graph.targets[explanation.answer[-1]] != explanation.graph.sink
        legend["answer"] = "the answer, as far as it is allowed" if is_cut else "the answer"
    return legend


def edge_kinds(explanation: GraphExplanation) -> list[list[Kind]]:
    """For each edge that is shown."""
    chosen, answer = set(explanation.solved.path.tolist()), set(explanation.answer.tolist())
    return [_kinds(edge in chosen, explanation.is_optimal[edge], edge in answer) for edge in explanation.edges.tolist()]


def cells_of(explanation: GraphExplanation, edges: Ints) -> list[Cell]:
    """Those that the edges enter, as (column, row). A cell's node is its place in the grid, row by row."""
    assert explanation.problem.grid
    n_columns = explanation.problem.grid[1]
    return [(node % n_columns, node // n_columns) for node in explanation.graph.targets[edges].tolist()]


def cell_kinds(explanation: GraphExplanation) -> dict[Cell, list[Kind]]:
    paths = explanation.solved.path, explanation.is_optimal.nonzero()[0], explanation.answer
    chosen, tied, answer = (set(cells_of(explanation, edges)) for edges in paths)
    return {cell: _kinds(cell in chosen, cell in tied, cell in answer) for cell in explanation.window.cells}


def cell_meaning(explanation: GraphExplanation) -> str:
    return "posterior of each cell" if explanation.sums else "least cost of reaching each cell"


def cell_texts(explanation: GraphExplanation, digits: int) -> dict[Cell, str]:
    assert explanation.problem.grid
    words, n_columns = words_of(explanation), explanation.problem.grid[1]
    nodes = {(column, row): row * n_columns + column for column, row in explanation.window.cells}
    if explanation.posteriors is None:
        return {cell: words.rough_weight(explanation.so_far[node], digits) for cell, node in nodes.items()}
    posteriors = np.bincount(explanation.graph.targets, explanation.posteriors, explanation.graph.n_nodes)
    return {cell: f"{posteriors[node]:.{digits - 2}g}" for cell, node in nodes.items()}


def column_titles(explanation: GraphExplanation) -> dict[str, list[str]]:
    return {"i \\ j": [str(column + explanation.display.state_base) for column in explanation.window.steps]}


def _kinds(is_chosen: bool, is_optimal: bool, is_answer: bool) -> list[Kind]:
    kinds: list[Kind] = ["chosen"] if is_chosen else ["tied"] if is_optimal else []
    return [*kinds, "answer"] if is_answer else kinds
