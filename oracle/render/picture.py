"""A window of the trellis as a self-contained SVG, for any question to draw on.

Each kind of line has its own pattern, so colour is never needed.
"""

import textwrap
from collections.abc import Iterable, Mapping
from typing import Literal
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..judging.window import Window
from .layout import width

Point = tuple[float, float]
Kind = Literal["chosen", "tied", "answer", "plain"]

CHARACTER = 8  # the width of a narrow one, in pixels
SMALL_CHARACTER = 6.7
ROW = 52
_ANSWER_DROP = 10
_MARGIN, _LINE = 16, 20
_LEGEND_SAMPLE = 44

# Every rule names our root class, as a notebook puts the style sheet into its own page.
_STYLE = """
.hmm-verify text { font-family: ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; white-space: pre }
@media (prefers-color-scheme: dark) {
  .hmm-verify .paper, .hmm-verify rect.chosen, .hmm-verify rect.tied,
  .hmm-verify rect.answer, .hmm-verify rect.plain { fill: #14181f }
  .hmm-verify text { fill: #e6eaf0 }
  .hmm-verify .state { fill: #6f7b8c }
  .hmm-verify .chosen { stroke: #6cb6ff }
  .hmm-verify .tied { stroke: #b5c0cf }
  .hmm-verify .answer { stroke: #ffa657 }
}
"""
_PAPER, _INK, _FAINT = "#ffffff", "#1f2328", "#8c959f"
_STROKES: dict[Kind, dict[str, str]] = {
    "chosen": {"stroke": "#0a58ca", "stroke-width": "3.5"},
    "tied": {"stroke": "#57606a", "stroke-width": "1.5", "stroke-dasharray": "7 4"},
    "plain": {"stroke": _FAINT, "stroke-width": "0.6"},
    "answer": {"stroke": "#c24e00", "stroke-width": "3.5", "stroke-dasharray": "0.1 7", "stroke-linecap": "round"},
}


class Picture:
    """The heading, the titles of rows and columns, the legend and its note are drawn at once. The rest goes on top."""

    def __init__(
        self,
        window: Window,
        heading: list[str],
        headers: Mapping[str, list[str]],
        legend: Mapping[Kind, str],
        note: str,
        least_column: float,
        side_room: float = 0,
    ) -> None:
        self._window = window
        self._rows = {state: row for row, state in enumerate(window.states)}
        row_titles = [window.titles[state] for state in window.states]
        widest_header = max((width(text) for header in headers.values() for text in header), default=0)
        self.column = max(least_column, CHARACTER * (2 + widest_header))
        self._left = _MARGIN + CHARACTER * max(map(width, [*headers, *row_titles]))

        # A quarter of a column at each side leaves room for the moves into and out of the window.
        grid_right = self._left + self.column * (len(window.steps) + 0.5) + side_room
        inner_width = max(grid_right - _MARGIN, sum(map(_legend_width, legend.values())), 60 * CHARACTER)
        heading_lines = [line for text in heading for line in _wrapped(text, inner_width)]
        note_lines = _wrapped(note, inner_width)
        inner_width = max(inner_width, CHARACTER * max(map(width, heading_lines)))  # some characters are wide
        header_y = _MARGIN + _LINE * (len(heading_lines) + 1.5)
        self._top = header_y + _LINE * (len(headers) - 1) + 32
        legend_y = self._top + ROW * (len(window.states) - 1) + 50

        self._svg = _paper(inner_width + 2 * _MARGIN, legend_y + _LINE * (len(note_lines) + 1), ". ".join(heading))
        for number, line in enumerate(heading_lines, 1):
            self.text((_MARGIN, _MARGIN + _LINE * number - 6), line, "start")
        for number, (title, header) in enumerate(headers.items()):
            y = header_y + _LINE * number
            self.text((self._left, y), title, "end")
            for step, text in zip(window.steps, header, strict=True):
                self.text((self.at(step, window.states[0])[0], y), text)
        for row, title in enumerate(row_titles):
            self.text((self._left, self._top + ROW * row + 4), title, "end")
        self._draw_legend(legend, legend_y)
        for number, line in enumerate(note_lines, 1):
            self.text((_MARGIN, legend_y + _LINE * number + 4), line, "start")

    def at(self, step: int, state: int) -> Point:
        """The centre of a cell."""
        return self._left + self.column * (step - self._window.steps[0] + 0.75), self._top + ROW * self._rows[state]

    def text(self, point: Point, text: str, anchor: str = "middle", size: int = 13) -> None:
        attributes = {**_numbers(x=point[0], y=point[1]), "text-anchor": anchor, "font-size": str(size), "fill": _INK}
        SubElement(self._svg, "text", attributes).text = text

    def line(self, points: list[Point], kind: Kind, is_shared: bool = False) -> None:
        """An answer that shares its line with a best path is drawn lower, so that both show."""
        drop = _ANSWER_DROP if is_shared and kind == "answer" else 0
        coordinates = " ".join(f"{_number(x)},{_number(y + drop)}" for x, y in points)
        SubElement(self._svg, "polyline", {"class": kind, "points": coordinates, "fill": "none", **_STROKES[kind]})

    def dot(self, centre: Point) -> None:
        attributes = {"class": "state", **_numbers(cx=centre[0], cy=centre[1], r=2.5), "fill": _FAINT}
        SubElement(self._svg, "circle", attributes)

    def rectangle(self, centre: Point, across: float, down: float, style: Mapping[str, str]) -> None:
        place = _numbers(x=centre[0] - across / 2, y=centre[1] - down / 2, width=across, height=down)
        SubElement(self._svg, "rect", {**place, **style})

    def node(self, centre: Point, across: float, kind: Kind) -> None:
        """A state with room for a small text: round for a best path, and square and larger for an answer."""
        outline = {
            "class": kind,
            "stroke": _STROKES[kind]["stroke"],
            "stroke-width": "3" if kind == "chosen" else "1.5",
        }
        if kind == "answer":
            self.rectangle(centre, across + 9, 29, {**outline, "fill": _PAPER})
        else:
            self.rectangle(centre, across, 20, {**outline, "fill": _PAPER, "rx": "10"})

    def box(self, centre: Point, across: float, kinds: list[Kind], text: str) -> None:
        """A text in a node of each of these kinds, the innermost first."""
        for kind in reversed(kinds):
            self.node(centre, across, kind)
        self.small_text(centre, text)

    def small_text(self, centre: Point, text: str, on_paper: bool = False) -> None:
        """`on_paper` hides the lines behind it."""
        if on_paper:
            self.rectangle(centre, small_width([text]) + 8, 14, {"class": "paper", "fill": _PAPER, "rx": "3"})
        self.text((centre[0], centre[1] + 4), text, size=11)

    def finished(self) -> str:
        indent(self._svg)
        return tostring(self._svg, encoding="unicode") + "\n"

    def _draw_legend(self, legend: Mapping[Kind, str], y: float) -> None:
        x = _MARGIN
        for kind, text in legend.items():
            self.line([(x, y - 4), (x + _LEGEND_SAMPLE, y - 4)], kind)
            self.text((x + _LEGEND_SAMPLE + 6, y), text, "start")
            x += _legend_width(text)


def small_width(texts: Iterable[str]) -> float:
    """Of the widest, as `small_text` draws it."""
    return SMALL_CHARACTER * max(map(width, texts), default=0)


def _paper(across: float, down: float, title: str) -> Element:
    size = {**_numbers(width=across, height=down), "viewBox": f"0 0 {_number(across)} {_number(down)}"}
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "class": "hmm-verify", "role": "img", **size})
    SubElement(svg, "title").text = title
    SubElement(svg, "style").text = _STYLE
    SubElement(svg, "rect", {"class": "paper", "width": "100%", "height": "100%", "rx": "6", "fill": _PAPER})
    return svg


def _legend_width(text: str) -> int:
    return _LEGEND_SAMPLE + 24 + CHARACTER * width(text)


def _wrapped(text: str, pixels: float) -> list[str]:
    return textwrap.wrap(text, int(pixels // CHARACTER), break_on_hyphens=False)


def _numbers(**attributes: float) -> dict[str, str]:
    return {name: _number(value) for name, value in attributes.items()}


def _number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")
