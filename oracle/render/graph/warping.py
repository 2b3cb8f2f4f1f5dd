"""A part of time warping's grid, as a picture. A cell's node is its place in the grid, row by row.

No file holds a grid, so only a solution in a notebook is shown this way: never a sum, or an answer.
"""

import numpy as np

from ...judging.graph.explanation import GraphExplanation
from ...judging.window import Cell
from ..marks import Marks
from ..picture import ROW, Picture, Point, small_width
from .part import ShownPart

_OVERVIEW = 260  # pixels: the longer side of the whole grid, beside a part of it


class ShownGrid(ShownPart):
    def __init__(self, explanation: GraphExplanation, shape: tuple[int, int]) -> None:
        super().__init__(explanation)
        self.window, (self.n_rows, self.n_columns) = explanation.window(shape), shape
        self.nodes = {(column, row): row * self.n_columns + column for column, row in self.window.cells}
        self.inside = np.flatnonzero(np.isin(self.graph.targets, list(self.nodes.values()))).tolist()  # edges
        self.cell_marks = Marks(*(set(map(self._cell_entered, own.intersection(self.inside))) for own in self.marks))
        self.headers = {"i \\ j": [str(column + explanation.display.state_base) for column in self.window.steps]}

    def scope(self) -> str:
        if self.explanation.is_whole:
            return ""
        window, base = self.window, self.explanation.display.state_base
        rows, columns = (f"{own[0] + base:,} to {own[-1] + base:,}" for own in (window.states, window.steps))
        return f"showing rows {rows} and columns {columns} of {self.problem.size_text}"

    def picture(self) -> str:
        texts = {cell: self.words.rough_weight(self.explanation.so_far[node], 4) for cell, node in self.nodes.items()}
        note = "The numbers are the least cost of reaching each cell."
        node_width = 14 + small_width(texts.values())
        side_room = 0 if self.explanation.is_whole else _OVERVIEW + 24
        picture = Picture(self.window, self.heading(), self.headers, self.legend, note, node_width + 28, side_room)
        for edge in self.inside:
            source = self._cell_of(self.graph.sources[edge])
            if self.marks.kinds(edge) and source in texts:
                self.draw_edge(picture, edge, [picture.at(*source), picture.at(*self._cell_entered(edge))])
        for cell, text in texts.items():
            picture.box(picture.at(*cell), node_width, self.cell_marks.kinds(cell), text)
        if side_room:
            self._draw_overview(picture)
        return picture.finished()

    def _cell_of(self, node: int) -> Cell:
        """Its column, then its row."""
        return int(node) % self.n_columns, int(node) // self.n_columns

    def _cell_entered(self, edge: int) -> Cell:
        return self._cell_of(self.graph.targets[edge])

    def _draw_overview(self, picture: Picture) -> None:
        """The whole grid, small, with a frame round the part that is shown large."""
        window, n_rows, n_columns = self.window, self.n_rows, self.n_columns
        across, down = (max(_OVERVIEW * size / max(n_rows, n_columns), ROW) for size in (n_columns, n_rows))
        down = min(down, ROW * len(window.states))
        left, top = picture.at(window.steps[-1], window.states[0])
        left, top = left + picture.column / 2 + 24, top - 10

        def at(cell: tuple[float, float]) -> Point:
            return left + across * (cell[0] + 0.5) / n_columns, top + down * (cell[1] + 0.5) / n_rows

        path = self.explanation.solved.path
        thinned = [*path[:: 1 + len(path) // 500], *path[-1:]]
        frame = {"class": "plain", "fill": "none", "stroke": "#8c959f"}
        picture.text((left, top - 12), "the whole grid", "start")
        picture.rectangle((left + across / 2, top + down / 2), across, down, frame)
        picture.line([at(self._cell_entered(edge)) for edge in thinned], "chosen")
        centre = at((float(np.mean(window.steps)), float(np.mean(window.states))))
        size = max(across * len(window.steps) / n_columns, 14), max(down * len(window.states) / n_rows, 14)
        picture.rectangle(centre, *size, {**frame, "stroke-width": "2"})
