"""The best path as a picture: the paths in a window, with the weights whose product decides among them."""

from collections import defaultdict
from fractions import Fraction

import numpy as np

from hmm_verify.exact.arithmetic.weight import Weight
from hmm_verify.exact.base.arrays import Ints
from hmm_verify.exact.lattice.trellis import Moves

from ...base.number_text import SHORT_BITS, fraction_bits, rounded_text
from ...judging.path.explanation import Explanation, Move
from ...judging.window import Cell
from ..marks import heading_lines
from ..notation import Notation
from ..numbers import approximation, product_text, short_weight
from ..picture import ROW, Picture, Point, small_width
from .comparison import is_shown
from .table import headers_of, marks_of

Line = tuple[Point, Point]

_MOST_CHARACTERS = 8  # of an exact weight
_LABEL_HEIGHT = 14


def draw(explanation: Explanation) -> str:
    return _Drawing(explanation).finished()


class _Drawing:
    def __init__(self, explanation: Explanation) -> None:
        self.explanation, self.marks, window = explanation, marks_of(explanation), explanation.window
        self.problem, self.steps, self.in_logs = window.problem, window.steps, window.display.logs
        self.chosen, self.answer = self._moves_along(explanation.chosen), self._moves_along(explanation.answer)
        self.tied = self._tied_moves()
        self.likelihoods, self.weights = self._likelihood_texts(), self._move_texts()
        self.node_width = 14 + small_width(self.likelihoods.values())
        column = self.node_width + max(1.5 * small_width(self.weights.values()) + 34, 44)
        heading = heading_lines(explanation.solved, self._probability, explanation.finding, window.scope)
        legend = self.marks.legend(explanation.solved)
        self.picture = Picture(window, heading, headers_of(explanation), legend, self._note(), column)

    def finished(self) -> str:
        picture = self.picture
        self._draw_lines()
        for cell in self.explanation.window.cells:
            if cell in self.likelihoods:
                picture.box(picture.at(*cell), self.node_width, self.marks.kinds(cell), self.likelihoods[cell])
            else:
                picture.dot(picture.at(*cell))
        self._label_moves()
        return picture.finished()

    def _moves_along(self, path: Ints | None) -> list[Move]:
        """A path's moves in the window, with those into it and out of it."""
        if path is None:
            return []
        layers, sources, targets = Moves.along(path, np.arange(self.steps.start, self.steps.stop + 1))
        moves = zip(layers.tolist(), sources.tolist(), targets.tolist(), strict=True)
        return [move for move in moves if is_shown(self.problem, move[0])]

    def _tied_moves(self) -> list[Move]:
        """Those that the chosen path does not take. At an edge of the problem, its start or end also decides a tie."""
        moves, n_steps = set(self.explanation.tied_moves), self.problem.n_steps
        for step, state in self.marks.optimal:
            if step == 0:
                moves.add((0, 0, state))
            if step == n_steps - 1 and is_shown(self.problem, n_steps):
                moves.add((n_steps, state, 0))
        return sorted(moves.difference(self.chosen))

    def _ends(self, move: Move) -> Line:
        """A move runs from the side of one node to the side of the next. One that leaves the window is a level stub."""
        layer, source, target = move
        side, stub = self.node_width / 2, 0.75 * self.picture.column - 6
        if layer == self.steps.start:
            x, y = self.picture.at(layer, target)
            return (x - stub, y), (x - side, y)
        x, y = self.picture.at(layer - 1, source)
        if layer == self.steps.stop:
            return (x + side, y), (x + stub, y)
        next_x, next_y = self.picture.at(layer, target)
        return (x + side, y), (next_x - side, next_y)

    def _draw_lines(self) -> None:
        stubs = []  # where a tied path goes on beyond the window
        for step, state in sorted(self.marks.optimal):
            if step == self.steps[0] > 0:
                stubs.append((step, state, state))
            if step == self.steps[-1] < self.problem.n_steps - 1:
                stubs.append((step + 1, state, state))
        for move in self.tied + stubs:
            self.picture.line(list(self._ends(move)), "tied")
        if self.chosen:
            self.picture.line([point for move in self.chosen for point in self._ends(move)], "chosen")
        shared = self.explanation.tied_moves.union(self.chosen)
        for move in self.answer:
            self.picture.line(list(self._ends(move)), "answer", move in shared)

    def _label_moves(self) -> None:
        """Each label goes on its line, where it is clear of other lines. One that would cover a label is left out."""
        widest = small_width(self.weights.values()) + 8
        lines: dict[int, dict[Move, Line]] = defaultdict(dict)  # by layer
        for move in self.weights:
            lines[move[0]][move] = self._ends(move)
        for layer in lines.values():
            taken: list[Point] = []
            for move, line in layer.items():
                others = [other for other in layer.values() if other != line]
                for x, y in _places_on(line, others):
                    if all(abs(x - at_x) >= widest or abs(y - at_y) >= _LABEL_HEIGHT for at_x, at_y in taken):
                        taken.append((x, y))
                        self.picture.small_text((x, y), self.weights[move], on_paper=True)
                        break

    def _likelihood_texts(self) -> dict[Cell, str]:
        """For the cells that some path holds. In an alignment nothing else decides, so there for every cell."""
        cells = set().union(*self.marks) if self.problem.has_move_weights else self.explanation.window.cells
        factors = self.problem.trellis.factors
        return {(step, state): _brief(factors(step, 0, state)[1], self.in_logs) for step, state in cells}

    def _move_texts(self) -> dict[Move, str]:
        """In the order in which they get room. Where tied moves are a thicket, only the other paths are labelled."""
        if not self.problem.has_move_weights:
            return {}
        moves = self.chosen + self.answer
        if len(self.tied) <= 4 * len(self.steps):
            moves += self.tied
        return {move: _brief(self.problem.trellis.factors(*move)[0], self.in_logs) for move in moves}

    def _probability(self) -> str:
        factors = self.explanation.solved.factors
        if self.in_logs:
            return f"log probability {rounded_text(factors.log, 12)}"
        weight = short_weight(factors, most_bits=60)
        if weight and not weight.exponent:
            return f"probability {Notation.of(self.problem).text(weight)}"
        return f"probability ≈ {approximation(factors)}"

    def _note(self) -> str:
        log, combine = ("log ", "add") if self.in_logs else ("", "multiply")
        if not self.problem.has_move_weights:
            return f"Each number is a label's {log}likelihood at a frame. They {combine} along an alignment."
        return f"Lines carry {log}weights of moves, and boxes {log}likelihoods. They {combine} along a path."


def _places_on(line: Line, others: list[Line]) -> list[Point]:
    """Those that are clear of the other lines come first, and of those the nearest to the middle."""

    def clearance(share: float) -> float:
        height = _point_on(line, share)[1]
        return min([ROW / 2, *(abs(_point_on(other, share)[1] - height) for other in others)])

    return [_point_on(line, share) for share in sorted((0.5, 0.62, 0.38, 0.72, 0.28), key=clearance, reverse=True)]


def _point_on(line: Line, share: float) -> Point:
    (x, y), (next_x, next_y) = line
    return x + share * (next_x - x), y + share * (next_y - y)


def _brief(weight: Weight, as_log: bool) -> str:
    """One entry of a table, which is plain or a power of e."""
    if as_log:
        return _brief_number(weight.log()) if weight else "-inf"
    return product_text(weight, _brief_number(weight.ratio), _brief_number(weight.exponent)).replace("e^≈", "≈e^")


def _brief_number(number: Fraction) -> str:
    if fraction_bits(number) <= SHORT_BITS:
        for text in rounded_text(number, _MOST_CHARACTERS), str(number):
            if len(text) <= _MOST_CHARACTERS and Fraction(text) == number:
                return text
    return "≈" + rounded_text(number, 3)
