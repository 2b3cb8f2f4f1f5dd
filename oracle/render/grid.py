"""A window of the trellis as text, with a column for each step."""

from collections.abc import Mapping

from ..judging.window import Cell, Window
from .layout import columns, width

_LINE = 110  # characters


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


def scope_lines(window: Window) -> list[str]:
    return [f"{window.scope}; --step moves the window, and --all shows everything"] if window.scope else []


def _room_for(column: list[str]) -> int:
    return 2 + max(map(width, column))
