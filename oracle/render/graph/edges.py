"""A part of a graph as a table of its edges, and as a picture of them from left to right."""

import itertools
from fractions import Fraction

import numpy as np

from hmm_verify.exact.base.arrays import quiet_floats
from hmm_verify.exact.graphs.graph import Graph

from ...base.number_text import rounded_text
from ...base.wording import shortened
from ...judging.window import Cell, Window
from ..layout import columns
from ..picture import Kind, Picture, Point, small_width
from .part import ShownPart

_BEND = 24  # pixels in which an edge goes from its node to its own row


class ShownEdges(ShownPart):
    def scope(self) -> str:
        n_shown, n_edges = len(self.explanation.edges), self.graph.n_edges
        return f"showing {n_shown} of {n_edges:,} edges" if n_shown < n_edges else ""

    @quiet_floats
    def table(self) -> tuple[str, list[str]]:
        """Its caption and its lines."""
        explanation, words, graph, edges = self.explanation, self.words, self.graph, self.explanation.edges
        table = [
            ["", *map(self.marks.signs, edges)],
            ["edge", *map(str, edges)],
            ["from", *map(words.node_name, graph.sources[edges])],
            ["to", *map(words.node_name, graph.targets[edges])],
        ]
        if self.problem.spelling.first is None:  # or else the labels are the nodes
            table.append([self.problem.label_noun, *map(words.label, edges)])
        table.append([words.weight_noun, *map(words.weight, edges[:, None])])
        if explanation.posteriors is None:
            unit = "" if self.problem.in_costs else ", in nats"
            caption = f"Each edge, with the best way that ends in it, and what the best path through it loses{unit}"
            table.append(["best so far", *map(words.rough_weight, explanation.ending_in(edges))])
            table.append(["loss", *map(_loss, explanation.losses(edges))])
        else:
            caption = "Each edge, with the part of the total that the paths through it have"
            table.append(["posterior", *(f"{posterior:.6g}" for posterior in explanation.posteriors[edges])])
        return caption, columns([list(row) for row in zip(*table, strict=True)])

    def picture(self) -> str:
        explanation, graph = self.explanation, self.graph
        texts, note = self._texts_and_note()
        places, rows = _laid_out(graph, {edge: self.marks.kinds(edge) for edge in texts})
        # The names of a builder's nodes are long.
        names = {node: "" if self.problem.origins else self.words.node_name(node) for node in places}
        node_width = 14 + small_width([" ", *names.values()])
        column = node_width + 2 * _BEND + 16 + small_width(texts.values())

        used = sorted({*rows.values(), *(row for _, row in places.values())})
        layers = range(1 + max(layer for layer, _ in places.values()))
        window = Window(self.problem, explanation.display, layers, list(range(len(used))), [""] * len(used), "")
        picture = Picture(window, self.heading(), {}, self.legend, note, column)

        def at(layer: int, row: int, shift: float = 0) -> Point:
            x, y = picture.at(layer, used.index(row))
            return x + shift, y

        for edge in reversed(texts):
            source, target, reach = places[graph.sources[edge]], places[graph.targets[edge]], node_width / 2
            bends = at(source[0], rows[edge], reach + _BEND), at(target[0], rows[edge], -reach - _BEND)
            self.draw_edge(picture, edge, [at(*source, reach), *bends, at(*target, -reach)])
        for edge, text in texts.items():
            picture.small_text(at(places[graph.sources[edge]][0], rows[edge], column / 2), text, on_paper=True)
        for node, place in places.items():
            picture.box(at(*place), node_width, ["plain"], names[node])
        return picture.finished()

    def _texts_and_note(self) -> tuple[dict[int, str], str]:
        words, edges, posteriors = self.words, self.explanation.edges.tolist(), self.explanation.posteriors
        if posteriors is None:
            texts = {edge: words.weight(np.array([edge]), 8) for edge in edges}
            meaning = f"{words.weight_noun}. These {'add' if words.are_added else 'multiply'} along a path."
        else:
            texts, meaning = {edge: f"{posteriors[edge]:.3g}" for edge in edges}, "posterior."
        if self.problem.spelling.first is not None:
            return texts, f"Each edge has its {meaning}"
        texts |= {edge: f"{shortened(label, 16)} / {texts[edge]}" for edge in edges if (label := words.label(edge))}
        return texts, f"Each edge has its {self.problem.label_noun}, if any, and its {meaning}"


def _loss(nats: float) -> str:
    if nats == np.inf:
        return "no path"
    return "above 0" if 0 < nats < 1e-300 else rounded_text(Fraction(nats))


def _laid_out(graph: Graph, kinds: dict[int, list[Kind]]) -> tuple[dict[int, Cell], dict[int, int]]:
    """Each node's column and row, and the row that each edge runs along.

    A node's column is the most edges that lead to it. An edge takes the nearest row that is free all along it.
    """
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
    return places, rows
