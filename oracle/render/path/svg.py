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
from ..layout import width
from ..notation import Notation
from ..numbers import approximation, count_text, short_weight
from ..picture import ANSWER_DROP, ROW, SMALL_CHARACTER, Kind, Picture, Point
from ..report import headline
from .table import headers_of

Line = tuple[Point, Point]

_MOST_CHARACTERS = 8  # of an exact weight
_LABEL_HEIGHT = 14


def draw(explanation: Explanation) -> str:
    window = explanation.window
    likelihoods, moves = _likelihood_texts(explanation), _move_texts(explanation)
    node_width = 14 + SMALL_CHARACTER * max(map(width, likelihoods.values()), default=0)
    move_width = SMALL_CHARACTER * max(map(width, moves.values()), default=0)
    column = node_width + max(1.5 * move_width + 34, 44)
    picture = Picture(
        window, _heading(explanation), headers_of(explanation), _legend(explanation), _note(explanation), column
    )

    _draw_lines(picture, explanation, node_width)
    for cell in window.cells:
        centre = picture.at(*cell)
        if cell not in likelihoods:
            picture.dot(centre)
            continue
        for kind in _kinds(explanation, cell):
            picture.node(centre, node_width, kind)
        picture.small_text(centre, likelihoods[cell])
    _label_moves(picture, explanation, moves, node_width)
    return picture.finished()


def _kinds(explanation: Explanation, cell: Cell) -> list[Kind]:
    """The paths that hold a cell, the outermost frame first."""
    step, state = cell
    kinds: list[Kind] = []
    if explanation.answer is not None and explanation.answer[step] == state:
        kinds.append("answer")
    if explanation.chosen is not None and explanation.chosen[step] == state:
        kinds.append("chosen")
    elif cell in explanation.tied_states:
        kinds.append("tied")
    return kinds


def _moves_along(explanation: Explanation, path: Ints | None) -> list[Move]:
    """A path's moves in the window, with those into it and out of it. Without end weights there is no last move."""
    if path is None:
        return []
    steps, problem = explanation.window.steps, explanation.window.problem
    layers, sources, targets = Moves.along(path, np.arange(steps.start, steps.stop + 1))
    moves = list(zip(layers.tolist(), sources.tolist(), targets.tolist(), strict=True))
    if steps.stop == problem.n_steps and not (problem.trellis.end and problem.has_move_weights):
        moves.pop()
    return moves


def _tied_moves(explanation: Explanation) -> list[Move]:
    """Those that the chosen path does not take. A tie at an edge of the problem is also decided by its start or end."""
    steps, n_steps = explanation.window.steps, explanation.window.problem.n_steps
    moves = set(explanation.tied_moves)
    has_end = explanation.window.problem.trellis.end and explanation.window.problem.has_move_weights
    for step, state in explanation.tied_states:
        if step == 0:
            moves.add((0, 0, state))
        if step == steps[-1] == n_steps - 1 and has_end:
            moves.add((n_steps, state, 0))
    return sorted(moves.difference(_moves_along(explanation, explanation.chosen)))


def _ends(picture: Picture, explanation: Explanation, move: Move, node_width: float) -> Line:
    """A move runs from the side of one node to the side of the next. One that leaves the window is a level stub."""
    layer, source, target = move
    steps, stub = explanation.window.steps, 0.75 * picture.column - 6
    if layer == steps.start:
        x, y = picture.at(layer, target)
        return (x - stub, y), (x - node_width / 2, y)
    x, y = picture.at(layer - 1, source)
    if layer == steps.stop:
        return (x + node_width / 2, y), (x + stub, y)
    next_x, next_y = picture.at(layer, target)
    return (x + node_width / 2, y), (next_x - node_width / 2, next_y)


def _draw_lines(picture: Picture, explanation: Explanation, node_width: float) -> None:
    for move in _tied_moves(explanation):
        picture.line(list(_ends(picture, explanation, move, node_width)), "tied")
    steps = explanation.window.steps
    for step, state in sorted(explanation.tied_states):  # stubs, where a tied path goes on beyond the window
        if step == steps[0] > 0:
            picture.line(list(_ends(picture, explanation, (step, state, state), node_width)), "tied")
        if step == steps[-1] < explanation.window.problem.n_steps - 1:
            picture.line(list(_ends(picture, explanation, (step + 1, state, state), node_width)), "tied")
    chosen = _moves_along(explanation, explanation.chosen)
    if chosen:
        picture.line([point for move in chosen for point in _ends(picture, explanation, move, node_width)], "chosen")
    shared = set(chosen) | explanation.tied_moves
    for move in _moves_along(explanation, explanation.answer):
        drop = ANSWER_DROP if move in shared else 0
        picture.line([(x, y + drop) for x, y in _ends(picture, explanation, move, node_width)], "answer")


def _label_moves(picture: Picture, explanation: Explanation, texts: dict[Move, str], node_width: float) -> None:
    """Each label goes on its line, where it is clear of other lines. One that would cover a label is left out."""
    widest = SMALL_CHARACTER * max(map(width, texts.values()), default=0) + 8
    lines: dict[int, dict[Move, Line]] = defaultdict(dict)  # by layer
    for move in texts:
        lines[move[0]][move] = _ends(picture, explanation, move, node_width)
    for layer in lines.values():
        taken: list[Point] = []
        for move, line in layer.items():
            others = [other for other in layer.values() if other != line]
            for x, y in _places_on(line, others):
                if all(abs(x - at_x) >= widest or abs(y - at_y) >= _LABEL_HEIGHT for at_x, at_y in taken):
                    taken.append((x, y))
                    picture.small_text((x, y), texts[move], on_paper=True)
                    break


def _places_on(line: Line, others: list[Line]) -> list[Point]:
    """Those that are clear of the other lines come first, and of those the nearest to the middle."""

    def clearance(share: float) -> float:
        height = _point_on(line, share)[1]
        return min([ROW / 2, *(abs(_point_on(other, share)[1] - height) for other in others)])

    return [_point_on(line, share) for share in sorted((0.5, 0.62, 0.38, 0.72, 0.28), key=clearance, reverse=True)]


def _point_on(line: Line, share: float) -> Point:
    (x, y), (next_x, next_y) = line
    return x + share * (next_x - x), y + share * (next_y - y)


def _likelihood_texts(explanation: Explanation) -> dict[Cell, str]:
    """For the cells that some path holds. In an alignment nothing else decides, so there for every cell."""
    window = explanation.window
    cells = set(explanation.tied_states if window.problem.has_move_weights else window.cells)
    for path in explanation.chosen, explanation.answer:
        if path is not None:
            cells.update((step, int(path[step])) for step in window.steps)
    trellis = window.problem.trellis
    return {(step, state): _brief(trellis.factors(step, 0, state)[1], window.display.logs) for step, state in cells}


def _move_texts(explanation: Explanation) -> dict[Move, str]:
    """In the order in which they get room. Where tied moves are a thicket, only the other paths are labelled."""
    window = explanation.window
    if not window.problem.has_move_weights:
        return {}
    moves = _moves_along(explanation, explanation.chosen) + _moves_along(explanation, explanation.answer)
    tied = _tied_moves(explanation)
    if len(tied) <= 4 * len(window.steps):
        moves += tied
    return {move: _brief(window.problem.trellis.factors(*move)[0], window.display.logs) for move in moves}


def _brief(weight: Weight, as_log: bool) -> str:
    """One entry of a table, which is plain or a power of e."""
    if not weight:
        return "-inf" if as_log else "0"
    if as_log:
        return _brief_number(weight.log())
    if not weight.exponent:
        return _brief_number(weight.ratio)
    exponent = _brief_number(weight.exponent)
    if exponent.startswith("≈"):
        return f"≈e^{exponent[1:]}"
    return f"e^({exponent})" if "/" in exponent else f"e^{exponent}"


def _brief_number(number: Fraction) -> str:
    if fraction_bits(number) <= SHORT_BITS:
        for text in rounded_text(number, _MOST_CHARACTERS), str(number):
            if len(text) <= _MOST_CHARACTERS and Fraction(text) == number:
                return text
    return "≈" + rounded_text(number, 3)


def _heading(explanation: Explanation) -> list[str]:
    lines = [_best_line(explanation)]
    if explanation.finding:
        lines.append(
            f"Answer: {headline(explanation.finding) if explanation.solved.possible else explanation.finding.verdict}"
        )
    if explanation.window.scope:
        lines.append(explanation.window.scope.capitalize())
    return lines


def _best_line(explanation: Explanation) -> str:
    solved = explanation.solved
    if not solved.possible:
        return solved.problem.no_path_text.capitalize()
    weight = short_weight(solved.factors, most_bits=60)
    if explanation.window.display.logs:
        value = f"log probability {rounded_text(solved.factors.log, 12)}"
    elif weight and not weight.exponent:
        value = f"probability {Notation.of(solved.problem).text(weight)}"
    else:
        value = f"probability ≈ {approximation(solved.factors)}"
    noun = solved.problem.path_noun
    ties = "unique" if solved.rough_count == 1 else f"{count_text(solved.rough_count)} {noun}s tie"
    return f"Best {noun}: {value}; {ties}"


def _legend(explanation: Explanation) -> dict[Kind, str]:
    legend: dict[Kind, str] = {}
    if explanation.chosen is not None:
        is_unique = explanation.solved.possible and explanation.solved.rough_count == 1
        legend["chosen"] = "best" if is_unique else f"chosen by {explanation.solved.tie}"
    if len(explanation.tied_states) > len(explanation.window.steps):
        legend["tied"] = "tied branch"
    if explanation.answer is not None:
        legend["answer"] = "answer under test"
    return legend


def _note(explanation: Explanation) -> str:
    log, combine = ("log ", "add") if explanation.window.display.logs else ("", "multiply")
    if not explanation.window.problem.has_move_weights:
        return f"Each number is a label's {log}likelihood at a frame. They {combine} along an alignment."
    return f"Lines carry {log}weights of moves, and boxes {log}likelihoods. They {combine} along a path."
