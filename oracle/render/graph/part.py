"""The part of a graph that `explain` shows."""

from abc import ABC, abstractmethod

from ...judging.graph.explanation import GraphExplanation
from ..marks import Marks, heading_lines
from ..picture import Kind, Picture, Point
from .words import GraphWords


class ShownPart(ABC):
    def __init__(self, explanation: GraphExplanation) -> None:
        self.explanation, self.problem, self.graph = explanation, explanation.problem, explanation.graph
        self.words = GraphWords(self.problem, explanation.display.state_base, explanation.display.logs)
        paths = explanation.solved.path, explanation.is_optimal.nonzero()[0], explanation.answer
        self.marks = Marks(*(set(edges.tolist()) for edges in paths))
        self.legend = self.marks.legend(explanation.solved)
        if self.marks.answer and self.graph.targets[explanation.answer[-1]] != self.graph.sink:
            self.legend["answer"] += ", as far as it is allowed"

    @abstractmethod
    def scope(self) -> str:
        """Which part it is, if not all."""

    @abstractmethod
    def picture(self) -> str: ...

    def heading(self) -> list[str]:
        solved, words = self.explanation.solved, self.words
        weight = f"{words.weight_noun} {words.weight(solved.path)}"
        return heading_lines(solved, lambda: weight, self.explanation.finding, self.scope())

    def draw_edge(self, picture: Picture, edge: int, points: list[Point]) -> None:
        kinds: list[Kind] = self.marks.kinds(edge) or ["plain"]
        for kind in kinds:
            picture.line(points, kind, is_shared=len(kinds) > 1)
