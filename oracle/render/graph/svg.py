"""A part of a graph as a picture: its edges from left to right, or a warping path on its grid."""

import itertools
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.base.arrays import Ints
from hmm_verify.exact.graphs.graph import Graph

from ...base.wording import shortened
from ...judging.graph.explanation import GraphExplanation
from ...judging.window import Cell, Window
from ..layout import width
from ..numbers import count_text
from ..picture import ANSWER_DROP, ROW, SMALL_CHARACTER, Kind, Picture, Point
from ..report import headline
from .marks import (
    cell_kinds,
    cell_meaning,
    cell_texts,
    cells_of,
    column_titles,
    edge_kinds,
    legend_of,
    scope_of,
    words_of,
)

_BEND = 24  # pixels in which an edge goes from its node to its own row
_OVERVIEW = 260  # the longer side of the whole grid, beside a part of it


class _Layout(NamedTuple):
    places: dict[int, Cell]  # each node's column and row
    rows: dict[int, int]  # the row that each edge runs along


def draw(explanation: GraphExplanation) -> str:
    return _draw_grid(explanation) if explanation.problem.grid else _draw_edges(explanation)


def _heading(explanation: GraphExplanation) -> list[str]:
    solved, words = explanation.solved, words_of(explanation)
    lines = [solved.problem.no_path_text.capitalize()]
    if solved.possible:
        ties = f"{count_text(solved.rough_count)} paths tie" if solved.is_tied else "unique"
        lines = [f"Best path: {words.weight_noun} {words.weight(solved.path)}; {ties}"]
    if explanation.finding:
        lines.append(f"Answer: {headline(explanation.finding) if solved.possible else explanation.finding.verdict}")
    return [*lines, scope.capitalize()] if (scope := scope_of(explanation)) else lines


def _draw_edges(explanation: GraphExplanation) -> str:
    words, graph, problem = words_of(explanation), explanation.graph, explanation.problem
    kinds = dict(zip(explanation.edges.tolist(), edge_kinds(explanation), strict=True))
    places, rows = _laid_out(graph, kinds)
    has_labels = problem.spelling.first is None
    texts = {edge: words.weight(np.array([edge]), 8) for edge in kinds}
    meaning = f"{words.weight_noun}. These {'add' if words.are_added else 'multiply'} along a path."
    if explanation.posteriors is not None:
        texts, meaning = {edge: f"{explanation.posteriors[edge]:.3g}" for edge in kinds}, "posterior."
    if has_labels:
        texts |= {edge: f"{shortened(label, 16)} / {texts[edge]}" for edge in kinds if (label := words.label(edge))}
    names = {} if problem.origins else {node: words.node_name(node) for node in places}  # a builder's are long
    node_width = 14 + SMALL_CHARACTER * max(map(width, names.values()), default=1)
    column = node_width + 2 * _BEND + 16 + SMALL_CHARACTER * max(map(width, texts.values()), default=0)

    used = sorted({*rows.values(), *(row for _, row in places.values())})
    layers = range(1 + max(layer for layer, _ in places.values()))
    window = Window(problem, explanation.display, layers, list(range(len(used))), [""] * len(used), "")
    what = f"its {problem.label_noun}, if any, and " if has_labels else ""
    note = f"Each edge has {what}its {meaning}"
    picture = Picture(window, _heading(explanation), {}, legend_of(explanation), note, column)

    def at(layer: int, row: int, shift: float = 0) -> Point:
        x, y = picture.at(layer, used.index(row))
        return x + shift, y

    for edge, own in reversed(kinds.items()):
        source, target, reach = places[graph.sources[edge]], places[graph.targets[edge]], node_width / 2
        bends = at(source[0], rows[edge], reach + _BEND), at(target[0], rows[edge], -reach - _BEND)
        _draw_along(picture, [at(*source, reach), *bends, at(*target, -reach)], own)
    for edge, text in texts.items():
        picture.small_text(at(places[graph.sources[edge]][0], rows[edge], column / 2), text, on_paper=True)
    for node, place in places.items():
        picture.node(at(*place), node_width, "plain")
        picture.small_text(at(*place), names.get(node, ""))
    return picture.finished()


def _draw_along(picture: Picture, points: list[Point], kinds: list[Kind]) -> None:
    for kind in kinds or ["plain"]:
        drop = ANSWER_DROP if kind == "answer" and len(kinds) > 1 else 0
        picture.line([(x, y + drop) for x, y in points], kind)


def _laid_out(graph: Graph, kinds: dict[int, list[Kind]]) -> _Layout:
    """A node's column is the most edges that lead to it. An edge takes the nearest row that is free all along it."""
    ends = {edge: (int(graph.sources[edge]), int(graph.targets[edge])) for edge in kinds}
    layers = {} if ends else {graph.source: 0}
    for source, target in ends.values():
        layers[target] = max(layers.get(target, 0), layers.setdefault(source, 0) + 1)
    places, rows = {} if ends else {graph.source: (0, 0)}, {}
    taken: set[Cell] = set()  # in half columns: nodes stand at the even ones
    for edge in sorted(kinds, key=lambda edge: ("chosen" not in kinds[edge], not kinds[edge])):
        source, target = ends[edge]
        first, last = 2 * layers[source] + (source in places), 2 * layers[target] - (target in places)
        near = next((places[node][1] for node in (source, target) if node in places), 0)
        nearest_first = (near + sign * distance for distance in itertools.count() for sign in (1, -1))
        row = next(row for row in nearest_first if taken.isdisjoint((half, row) for half in range(first, last + 1)))
        taken.update((half, row) for half in range(first, last + 1))
        rows[edge] = row
        for node in source, target:
            places.setdefault(node, (layers[node], row))
    return _Layout(places, rows)


def _draw_grid(explanation: GraphExplanation) -> str:
    window, texts, kinds = explanation.window, cell_texts(explanation, digits=4), cell_kinds(explanation)
    node_width = 14 + SMALL_CHARACTER * max(map(width, texts.values()))
    note = f"The numbers are the {cell_meaning(explanation)}."
    side_room = 0 if explanation.is_whole else _OVERVIEW + 24
    heading, legend = _heading(explanation), legend_of(explanation)
    picture = Picture(window, heading, column_titles(explanation), legend, note, node_width + 28, side_room)

    assert explanation.problem.grid
    graph, n_columns = explanation.graph, explanation.problem.grid[1]
    chosen, answer = set(explanation.solved.path.tolist()), set(explanation.answer.tolist())
    inside = np.isin(graph.targets, [row * n_columns + column for column, row in window.cells])
    for edge in np.flatnonzero(inside).tolist():
        own: list[Kind] = ["chosen"] if edge in chosen else ["tied"] if explanation.is_optimal[edge] else []
        own += ["answer"] if edge in answer else []
        ends = [divmod(int(nodes[edge]), n_columns)[::-1] for nodes in (graph.sources, graph.targets)]
        if own and ends[0] in texts:
            _draw_along(picture, [picture.at(*cell) for cell in ends], own)
    for cell, text in texts.items():
        for kind in reversed(kinds[cell]):
            picture.node(picture.at(*cell), node_width, kind)
        picture.small_text(picture.at(*cell), text)
    if side_room:
        _draw_overview(picture, explanation)
    return picture.finished()


def _draw_overview(picture: Picture, explanation: GraphExplanation) -> None:
    """The whole grid, small, with a frame round the part that is shown large."""
    assert explanation.problem.grid
    window, (n_rows, n_columns) = explanation.window, explanation.problem.grid
    across, down = (max(_OVERVIEW * size / max(n_rows, n_columns), ROW) for size in (n_columns, n_rows))
    down = min(down, ROW * len(window.states))
    left, top = picture.at(window.steps[-1], window.states[0])
    left, top = left + picture.column / 2 + 24, top - 10

    def at(cell: tuple[float, float]) -> Point:
        return left + across * (cell[0] + 0.5) / n_columns, top + down * (cell[1] + 0.5) / n_rows

    def thinned(path: Ints) -> list[Point]:
        return list(map(at, cells_of(explanation, np.append(path[:: 1 + len(path) // 500], path[-1:]))))

    frame = {"class": "plain", "fill": "none", "stroke": "#8c959f"}
    picture.text((left, top - 12), "the whole grid", "start")
    picture.rectangle((left + across / 2, top + down / 2), across, down, frame)
    picture.line(thinned(explanation.solved.path), "chosen")
    picture.line(thinned(explanation.answer), "answer")
    centre = at((float(np.mean(window.steps)), float(np.mean(window.states))))
    size = max(across * len(window.steps) / n_columns, 14), max(down * len(window.states) / n_rows, 14)
    picture.rectangle(centre, *size, {**frame, "stroke-width": "2"})
