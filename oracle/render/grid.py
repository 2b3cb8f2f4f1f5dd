"""A window of the trellis as text, with a column for each step."""

from collections.abc import Collection, Mapping

from ..judging.window import Cell, Window
from .layout import columns, width

_LINE = 110  # characters
_MOST_POINTERS = 3  # of one cell

Mark = tuple[str, str, Collection[Cell]]  # a sign, its meaning, and the cells that have it

_MEANINGS = {
    "viterbi": "the best probability of reaching each state, with that step's likelihood",
    "forward": "the sum over all ways from the start into each state, with that step's likelihood",
    "backward": "the sum over all ways on from each state to the end, without that step's likelihood",
}


def table_caption(algorithm: str, in_logs: bool) -> str:
    return f"{algorithm.capitalize()}{', in natural logs' if in_logs else ''}: {_MEANINGS[algorithm]}"


def grid_lines(window: Window, headers: Mapping[str, list[str]], texts: Mapping[Cell, str]) -> list[str]:
    """Steps that do not fit on a line go in further blocks."""
    titles = [*headers, *(window.titles[state] for state in window.states)]
    blocks = [[titles]]
    used = _room_for(titles)
    for place, step in enumerate(window.steps):
        column = [header[place] for header in headers.values()] + [texts[step, state] for state in window.states]
        if len(blocks[-1]) > 1 and used + _room_for(column) > _LINE:
            blocks.append([titles])
            used = _room_for(titles)
        blocks[-1].append(column)
        used += _room_for(column)
    lines: list[str] = []
    for block in blocks:
        if lines:
            lines.append("")
        lines += columns([list(row) for row in zip(*block, strict=True)])
    return lines


def marked_lines(window: Window, texts: Mapping[Cell, str], marks: list[Mark], wrong: Collection[Cell]) -> list[str]:
    """A grid with signs after some of its cells, and under it their legend."""
    marks = [*marks, ("!", "the answer is wrong here", wrong)]
    marked = {
        cell: f"{text} {''.join(sign for sign, _, cells in marks if cell in cells)}".rstrip()
        for cell, text in texts.items()
    }
    lines = grid_lines(window, window.headers, marked)
    if legend := [f"{sign} {meaning}" for sign, meaning, cells in marks if cells]:
        lines.append("  " + "   ".join(legend))
    return lines


def pointer_lines(window: Window, pointers: Mapping[Cell, list[int]]) -> list[str]:
    """A second grid, if any cell has a back-pointer."""
    if not any(pointers.values()):
        return []
    texts = {}
    for cell in window.cells:
        titles = [window.titles[source] for source in pointers.get(cell, [])]
        if len(titles) > _MOST_POINTERS:
            titles[_MOST_POINTERS - 1 :] = [f"{len(titles) - _MOST_POINTERS + 1:,} more"]
        texts[cell] = " or ".join(titles) or "-"
    noun = window.problem.step_noun
    caption = f"Back-pointers (where the best way into each cell is, one {noun} before):"
    return ["", caption, *grid_lines(window, {noun: window.headers[noun]}, texts)]


def scope_lines(window: Window) -> list[str]:
    return [f"{window.scope}; --step moves the window, and --all shows everything"] if window.scope else []


def _room_for(column: list[str]) -> int:
    return 2 + max(map(width, column))
