"""Divides rows of cells into a title, a header and a body, and checks the body's numbers."""

import re
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.base.arrays import Array

from ...base import limits
from ...base.errors import InputError, located
from ...base.numerals import has_clear_decimal_comma, parse_number
from ...base.wording import counted, quoted
from ..cells import SPACES, Row, are_integers, count_up

# Looser than parse_number: a cell that was meant as a number must get an error, and never pass for a label.
_NUMBER = re.compile(r"[-+−]?(?:[.,]?[0-9][-+−0-9.,/ %e]*|0x[-+0-9a-fp.]+|inf|infinity|∞|nan)|NA|#[A-Z/0]+[!?]?", re.I)
# Octave and MATLAB show a wide matrix in blocks, and MATLAB takes a factor out of one of large or small numbers.
_DISPLAY = re.compile(r"Columns [0-9]+ (?:through|and) [0-9]+:?|1\.0+e[-+][0-9]+ +\*")
_TITLE_WORD = re.compile(r"\b(?:transitions?|emissions?|matrix|probabilities|likelihoods|table)\b|[:=]$", re.I)


class Sheet(NamedTuple):
    header: Row | None  # a header of words. One of numbers cannot be told from the body yet, and is its first row
    body: list[Row]
    titles: list[Row]

    @property
    def width(self) -> int:
        return len(self.body[-1].cells)

    @property
    def title_texts(self) -> tuple[str, ...]:
        return tuple(" ".join(row.cells).strip() for row in self.titles)


def is_number(cell: str) -> bool:
    return cell != "#" and bool(_NUMBER.fullmatch(cell))


def divide(rows: list[Row], separator: str) -> Sheet:
    for row in rows:
        if row.cells[0].startswith(("Columns", "1.0")) and _DISPLAY.fullmatch(" ".join(row.cells)):
            shown = "in blocks of columns, or with a common factor"
            raise InputError(f"line {row.line}: the table is shown {shown}; save it with dlmwrite instead")
    plain = [row for row in rows if not _is_comment(row)] or rows
    numeric = [row for row in plain if is_number(row.cells[-1])]
    if not numeric:
        raise InputError("expected rows that end in a number, and found none; labels belong in the first column")
    width = len(numeric[-1].cells)
    rows = _with_axes_in_corner(rows, width) if separator == SPACES else rows
    first = _first_of_body(rows, width)
    body = [row for row in rows[first:] if not _is_comment(row) or _is_data(row, width)]
    if not body:
        raise InputError("every line is a comment, as it starts with # or %")
    above = [_uncommented(row, separator) for row in rows[:first]]
    row_labels = {row.cells[0] for row in body}
    headers = [row for row in above if _may_be_header(row, width, separator, row_labels)]
    header = headers[-1] if headers else None
    if first and not header and not _is_title(rows[first - 1], body[0]):
        row = rows[first - 1]
        found = f"{counted(len(row.cells), 'cell')} above rows of {width:,}"
        raise InputError(f"line {row.line}: {found}; if this line is a title, put # before it")
    return _without_row_numbers(Sheet(header, body, [row for row in above if row is not header]))


def _with_axes_in_corner(rows: list[Row], width: int) -> list[Row]:
    """pandas prints the name of the columns in the corner, and that of the rows alone on the next line."""
    if len(rows) < 3 or len(rows[1].cells) > 1 or not 1 < len(rows[0].cells) == width:
        return rows
    (line, (corner, *labels)), (name,) = rows[0], rows[1].cells
    are_labels = are_integers([*filter(is_number, labels)]) and not _TITLE_WORD.search(" ".join(labels))
    if are_labels and name[:1].isalpha() and corner[:1].isalpha() and is_number(rows[2].cells[-1]):
        return [Row(line, [f"{name}\\{corner}", *labels]), *rows[2:]]
    return rows


def _without_row_numbers(sheet: Sheet) -> Sheet:
    """R and pandas number the rows of a data frame, also where its first column holds their real labels."""
    header, body, titles = sheet
    if header is None or (header.cells[0] and len(header.cells) == sheet.width):
        return sheet
    has_labels = all(len(row.cells) > 2 and row.cells[1] and not is_number(row.cells[1]) for row in body)
    if not has_labels or not count_up([row.cells[0] for row in body]):
        return sheet
    headings = header.cells if header.cells[0] else header.cells[1:]
    return Sheet(Row(header.line, headings), [Row(line, cells[1:]) for line, cells in body], titles)


def _first_of_body(rows: list[Row], width: int) -> int:
    """The first row of numbers. A line of a title may end in a number, but has another width and more words."""
    for index, row in enumerate(rows):
        if _is_data(row, width):
            return index
        has_weights = len(row.cells) == width and any(is_number(cell) and "." in cell for cell in row.cells)
        if not _is_comment(row) and (has_weights or _is_mostly_numbers(row)):
            return index
    return len(rows) - 1


def _is_mostly_numbers(row: Row) -> bool:
    cells = [cell for cell in row.cells if cell]
    if len(cells) == 1:
        return is_number(cells[0])
    return sum(map(is_number, cells)) * 2 > len(cells)


def _is_data(row: Row, width: int) -> bool:
    if _is_comment(row) and row.cells[0] not in ("#", "%"):
        return False
    return len(row.cells) == width and is_number(row.cells[-1])


def _is_comment(row: Row) -> bool:
    """Unless it has the shape of data: # also labels the row of start weights."""
    return row.cells[0].startswith(("#", "%")) and not is_number(row.cells[0])


def _uncommented(row: Row, separator: str) -> Row:
    """numpy.savetxt writes its header as a comment, just as it was given: often with commas, whatever the rows have."""
    first, *rest = row.cells
    if first == "#" and len(rest) == 1 and separator == SPACES:
        return Row(row.line, rest[0].split(","))
    if first == "#" and rest:
        return Row(row.line, rest)
    return Row(row.line, [first.removeprefix("# "), *rest])


def _may_be_header(row: Row, width: int, separator: str, row_labels: set[str]) -> bool:
    if len(row.cells) < 2 or len(row.cells) not in (width, width - 1) or row.cells[1:] == ["="]:  # as Octave's A =
        return False
    if separator != SPACES or row_labels.intersection(row.cells):
        return True
    return not _TITLE_WORD.search(" ".join(row.cells))


def _is_title(row: Row, below: Row) -> bool:
    """Anything else might be a header with a label too few or too many, whose order must not be ignored."""
    if _is_comment(row) or below.line > row.line + 1 or sum(map(bool, row.cells)) == 1:
        return True
    return bool(_TITLE_WORD.search(" ".join(row.cells)))


def read_numbers(body: list[Row], width: int, skipped: int, is_log: bool) -> tuple[Array, bool]:
    """The texts of the numbers after the first `skipped` cells of each row, and whether they had decimal commas."""
    limits.TABLE_CELLS.check(len(body) * width)
    first_lines: dict[str, int] = {}
    for line, cells in body:
        if len(cells) != width:
            raise InputError(f"line {line}: expected {counted(width, 'cell')} like the last row, found {len(cells):,}")
        for cell in cells[skipped:]:
            first_lines.setdefault(cell, line)
    decimal_commas = any(map(has_clear_decimal_comma, first_lines))
    for cell, line in first_lines.items():
        with located(f"line {line}"):
            _check_number(cell, decimal_commas, is_log)
    texts = np.empty((len(body), width - skipped), object)
    texts[:] = [[cell.replace(",", ".") for cell in row.cells[skipped:]] for row in body]
    return texts, decimal_commas


def _check_number(cell: str, decimal_commas: bool, is_log: bool) -> None:
    if not cell:
        raise InputError(f"a cell is empty; write {'-inf' if is_log else '0'} for what is impossible")
    if decimal_commas and "." in cell:
        raise InputError(f"{quoted(cell)} has a point, but other numbers have decimal commas; use one of the two")
    value = parse_number(cell, decimal_commas)
    if not is_log and (value is None or value < 0):
        raise InputError(f"{quoted(cell)} is negative; if the tables hold logs, add --log")
