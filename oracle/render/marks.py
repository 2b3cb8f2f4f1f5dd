"""What the explanations of a best path share, on a trellis or a graph: marks, their legend, and a heading."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ..judging.finding import Finding
from ..judging.path.solving import SolvedPath
from ..judging.window import Cell
from .numbers import count_text
from .picture import Kind
from .report import headline

_SIGNS = {"chosen": "*", "tied": "=", "answer": "!"}


class Marks(NamedTuple):
    """The cells, or the edges, that lie on the chosen path, on any best path, and on the answer."""

    chosen: set[Any]
    optimal: set[Any]
    answer: set[Any]

    def kinds(self, item: Any) -> list[Kind]:
        kinds: list[Kind] = ["chosen"] if item in self.chosen else ["tied"] if item in self.optimal else []
        return [*kinds, "answer"] if item in self.answer else kinds

    def signs(self, item: Any) -> str:
        return "".join(_SIGNS[kind] for kind in self.kinds(item))

    def signed(self, texts: Mapping[Cell, str]) -> dict[Cell, str]:
        return {cell: f"{text} {self.signs(cell)}".rstrip() for cell, text in texts.items()}

    def legend(self, solved: SolvedPath) -> dict[Kind, str]:
        legend: dict[Kind, str] = {}
        if self.chosen:
            legend["chosen"] = "best" if solved.possible and not solved.is_tied else f"chosen by {solved.tie}"
        if self.optimal - self.chosen:
            legend["tied"] = "tied branch"
        if self.answer:
            legend["answer"] = "answer under test"
        return legend


def caption_line(caption: str, legend: Mapping[Kind, str]) -> str:
    meanings = ", ".join(f"{_SIGNS[kind]} {meaning}" for kind, meaning in legend.items())
    return f"{caption} ({meanings}):" if legend else f"{caption}:"


def heading_lines(solved: SolvedPath, weight_text: Callable[[], str], finding: Finding | None, scope: str) -> list[str]:
    """Of a picture. `weight_text` is asked only of a possible path."""
    lines, noun = [solved.problem.no_path_text.capitalize()], solved.problem.path_noun
    if solved.possible:
        ties = f"{count_text(solved.rough_count)} {noun}s tie" if solved.is_tied else "unique"
        lines = [f"Best {noun}: {weight_text()}; {ties}"]
    if finding:
        lines.append(f"Answer: {headline(finding) if solved.possible else finding.verdict}")
    return [*lines, scope.capitalize()] if scope else lines
