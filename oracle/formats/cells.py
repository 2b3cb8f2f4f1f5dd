"""Text as rows of cells. A file does not say what separates its cells, so each way that could be meant is offered."""

import csv
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..base.errors import InputError
from ..base.wording import quoted
from .readings import Misfit

SPACES = "spaces"
EMPTY_CELLS = "some of its cells are empty"
_DELIMITERS = {"tabs": "\t", "semicolons": ";", "commas": ","}
_QUOTED_OR_WORD = re.compile(r'"((?>[^"\\]|\\.|"")*+)"(?!\S)|(\S+)')
_PLAIN_INTEGER = re.compile(r"0|[1-9][0-9]{0,8}")


class Row(NamedTuple):
    line: int
    cells: list[str]  # at least one. `split_rows` drops empty ones at the end


def separators_in(text: str) -> Iterator[str]:
    """The names of those that the text may be split by, the likeliest first."""
    yield from (name for name, delimiter in _DELIMITERS.items() if delimiter in text)
    if not has_empty_cells(text, "\t"):
        yield SPACES


def cell_counter(head: bytes) -> Callable[[bytes], int]:
    """What counts the cells that are not empty in some lines of a table that begins so."""
    sample = head[len(head) // 2 :].decode("latin-1")  # below any title
    delimiter = max(["\t", ";", ","], key=lambda each: min(sample.count(each), max(sample.count("\n") - 1, 1)))
    gap = ord(delimiter if delimiter in sample else " ")

    def count(lines: bytes) -> int:
        codes = np.frombuffer(b"\n" + lines, np.uint8)
        in_cell = (codes > ord("\r")) & (codes != gap)
        if b'"' in lines:  # a quoted cell may hold the delimiter
            in_cell |= np.logical_xor.accumulate(codes == ord('"'))
        return int(np.count_nonzero(in_cell[1:] > in_cell[:-1]))

    return count


def has_empty_cells(text: str, delimiter: str) -> bool:
    """Splitting such a text into words would close the gaps, and move cells into other columns."""
    lines = text.split("\n") if delimiter in text else []
    rows = [line.split(delimiter) for line in lines if delimiter in line and line.strip(delimiter).strip()]
    if len(set(map(len, rows))) != 1:
        return False
    corner = _empty_at_start(rows[-1])  # a header's may be empty
    rows[0][corner] = rows[0][corner] or rows[-1][corner]
    return any("" in column and any(column) for column in zip(*rows, strict=True))


def refuse_empty_fields(text: str) -> None:
    """Those in brackets, or between two others, as in 0,,1. At the ends of a line they may be a table's margins."""
    if "[" in text and re.search(r",\s*+,", text.strip(", \t\n")):
        raise Misfit(EMPTY_CELLS)
    if any(mark in text and re.search(rf"\{mark}\s*+,(?![01]\])", text) for mark in "[("):  # R heads a matrix [,1]
        raise Misfit(EMPTY_CELLS)
    for mark in filter(text.__contains__, ["->", "=>", "→", *("" if "[" in text else ",;")]):
        gap = re.compile(rf"{mark}[^\S\n]*+-?{mark}")
        if gap.search(text) and any(gap.search(line.strip(",; \t")) for line in text.split("\n")):
            raise Misfit(EMPTY_CELLS)


def split_rows(text: str, separator: str, has_quotes: bool = True) -> list[Row]:
    """The rows that are not blank, without the empty columns to the left of a spreadsheet's table."""
    rows, delimiter = [], _DELIMITERS.get(separator)
    for number, line in enumerate(text.split("\n"), 1):
        if has_quotes and '"' in line:
            cells = _quoted_cells(line, delimiter, number)
        else:
            cells = [cell.strip() for cell in line.split(delimiter)]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(number, cells))
    if not rows or rows[-1].cells[0]:
        return rows
    # A title may stand further left than its table.
    first = next((index for index, row in enumerate(rows) if len(row.cells) > 1), 0)
    margin = min(_empty_at_start(row.cells) for row in rows[first:])
    return rows[:first] + [Row(row.line, row.cells[margin:]) for row in rows[first:]]


def _empty_at_start(cells: list[str]) -> int:
    return next(index for index, cell in enumerate(cells) if cell)


def _quoted_cells(line: str, delimiter: str | None, number: int) -> list[str]:
    if delimiter is None:  # R's write.table escapes a quote with a backslash, and other programs double it
        return [word or re.sub(r'[\\"]"', '"', inside) for inside, word in _QUOTED_OR_WORD.findall(line)]
    try:
        cells = next(csv.reader([line.rstrip(" ")], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        raise InputError(f"line {number}: its quotes do not enclose whole cells") from None
    return [cell.strip() for cell in cells]


def distinct_labels(rows: Iterable[Row], kind: str) -> tuple[str, ...]:
    """All their cells, each of which must be the label of another `kind` of thing."""
    seen: dict[str, None] = {}
    for line, cells in rows:
        for label in cells:
            if not label:
                raise InputError(f"line {line}: a {kind} is empty")
            if label in seen:
                raise InputError(f"line {line}: the {kind} {quoted(label)} is repeated")
            seen[label] = None
    return tuple(seen)


def are_integers(cells: Sequence[str]) -> bool:
    """Written as labels and counters are: 1, but not 1.0."""
    return all(map(_PLAIN_INTEGER.fullmatch, cells))


def count_up(cells: Sequence[str]) -> bool:
    """Whether they are 0, 1, 2 and so on, or the same from 1, as pandas and R number rows."""
    if not cells or cells[0] not in ("0", "1"):
        return False
    return all(cell == str(number) for number, cell in enumerate(cells, int(cells[0])))


def count_steps(cells: Sequence[str]) -> bool:
    """Whether they are whole numbers that rise by one. Such a column can be dropped without a word."""
    return are_integers(cells) and not first_jump(cells)


def first_jump(cells: Sequence[str]) -> str:
    """A remark on where whole numbers first restart, run backwards or leave a gap."""
    pairs = itertools.pairwise(map(int, cells) if are_integers(cells) else ())
    return next((f" (where {after} follows {before})" for before, after in pairs if after != before + 1), "")
