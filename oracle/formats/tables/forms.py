"""Every way in which a file can be read as a table, and the choice among them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from ...base import limits
from ...base.errors import InputError
from ...base.wording import quoted
from ...model.frames import Labels
from ...model.headings import direction
from ...model.tables import read_table
from ..cells import SPACES, Row, are_integers, count_up, distinct_labels, separators_in, split_rows
from ..npy import NPY_MARK, read_npy
from ..readings import Misfit, Reading, fitting_readings, only_reading
from ..source import Source
from .grid import Grid, are_numbering, positions_of
from .sheet import Sheet, divide, is_number, read_numbers

_ADVICE = "label the rows and columns with words, or write whole numbers that are weights as 1.0"

# What in its last line rules a separator out: a decimal comma within a cell, or a delimiter before every space.
_RULED_OUT = {"commas": re.compile(r"[;\t] *[-−]?[0-9]+,[0-9]"), SPACES: re.compile(r"^(?>\S+[,;] +)++\S+$")}

_COUNT_OR_RANGE = re.compile(r"-?(?:0|[1-9][0-9]{0,8})(?:\+|-[0-9]+)?")  # such as 1, -1, 2+ or 5-10

_Attempt = Callable[[], Grid]
Fit = Callable[[Grid], Grid | None]  # raises if the grid is wrong for its use; None if it is not for this fit


def read_grid(source: Source, fits: list[Fit], known: Labels, is_log: bool, sums_decide: bool) -> Grid:
    """The one reading that any of `fits` takes, as it returns it. `known` has the states' names, if they have any yet.

    Of several, the only one whose rows sum to 1 is taken if `sums_decide`. Otherwise the file is refused.
    """
    attempts = map(cache, _attempts(source, known, is_log))
    readings = fitting_readings((partial(_fitted, each, fit) for each in attempts for fit in fits), Grid.same_as)
    if len(readings) > 1 and sums_decide:
        likely = [reading.value for reading in readings if reading.value.rows_sum_to_one(is_log)]
        if len(likely) == 1:
            return replace(likely[0], how=f"{likely[0].how} (in no other reading do the rows sum to 1)")
    return only_reading(readings).value


def _fitted(attempt: _Attempt, fit: Fit) -> Reading[Grid] | None:
    grid = attempt()
    try:
        fitted = fit(grid)
    except InputError as error:
        raise Misfit(str(error)) from None
    advice = _ADVICE if direction(*grid.headings) >= 0 else "make each row the state that a move is from, headed `from`"
    return Reading(fitted, fitted.how, advice) if fitted else None


def _refuse(error: InputError) -> Grid:
    raise error


def _attempts(source: Source, known: Labels, is_log: bool) -> Iterator[_Attempt]:
    if source.data.startswith(NPY_MARK):
        yield partial(_npy_grid, source.data, is_log)
        return
    last_line = source.whole_text.strip().rpartition("\n")[2]
    for separator in separators_in(source.whole_text):
        if separator in _RULED_OUT and _RULED_OUT[separator].search(last_line):
            continue
        try:
            sheet = divide(split_rows(source.whole_text, separator), separator)
        except InputError as error:
            yield partial(_refuse, error)
            continue
        if _may_be_triples(sheet):
            yield partial(_triples, sheet, separator, is_log)
        for header, body in _headers(sheet, known):
            for has_labels in _row_labellings(header, body, known):
                yield partial(_matrix, Sheet(header, body, sheet.titles), has_labels, separator, is_log)


def _npy_grid(data: bytes, is_log: bool) -> Grid:
    array = read_npy(data)
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(f"expected an array with one or two axes, found shape {array.shape}")
    limits.TABLE_CELLS.check(array.size)
    if array.dtype.kind == "b" and not is_log:
        array = array.astype(np.int64)
    read_table("log_array" if is_log else "array", array, set())
    values = array.reshape(len(array), -1)
    return Grid(values, None, None, f"a NumPy array of {array.dtype.name}, {' × '.join(map(str, array.shape))}")


def _headers(sheet: Sheet, known: Labels) -> Iterator[tuple[Row | None, list[Row]]]:
    """Each choice of a header, with the body that it leaves."""
    first, *rest = sheet.body
    if sheet.header or not rest:
        yield sheet.header, sheet.body
        return
    starts_with_word = not is_number(first.cells[0])
    is_short = len(first.cells) == sheet.width - 1 and (starts_with_word or _may_be_labels(first.cells, rest))
    if _is_corner(first.cells[0]) or is_short:
        yield first, rest
        return
    yield None, sheet.body
    has_corner = starts_with_word and sheet.width > 1
    if _are_number_labels(first.cells, known) or (has_corner and _may_be_labels(first.cells[1:], rest)):
        yield first, rest


def _is_corner(cell: str) -> bool:
    """Whether it can only be one: it is empty, or names both axes."""
    return not cell or bool(re.fullmatch(r"\w+\\\w+", cell))


def _may_be_labels(cells: list[str], rows: list[Row]) -> bool:
    """Whether they are written as labels are, or are the very ones that the rows have."""
    if sorted(cells) == sorted(row.cells[0] for row in rows):
        return True
    return all(_COUNT_OR_RANGE.fullmatch(cell) or not is_number(cell) for cell in cells)


def _row_labellings(header: Row | None, body: list[Row], known: Labels) -> list[bool]:
    """Whether the first column holds labels: yes, no, or both if either may be so."""
    width = len(body[-1].cells)
    column = [row.cells[0] for row in body]
    if width == 1:
        return [False]
    if header and (len(header.cells) < width or _is_corner(header.cells[0])):
        return [True]
    if not any(is_number(cell) or not cell for cell in column):
        return [True]
    if header and is_number(header.cells[0]):
        return [False]
    numbers = [cell for cell in column if is_number(cell)]
    names = header.cells[1:] if header and not known else known
    if 0 < len(numbers) < len(column) and all(column) and set(numbers) <= set(names):
        return [True]  # words, and numbers that are names, as in E, 5, I
    if _are_number_labels(numbers, names):
        return [False, True]
    return [False]


def _are_number_labels(cells: list[str], known: Labels | list[str]) -> bool:
    return are_numbering(tuple(cells)) or sorted(cells) == sorted(known)


def _matrix(sheet: Sheet, has_labels: bool, separator: str, is_log: bool) -> Grid:
    header, body = sheet.header, sheet.body
    values, decimal_commas = read_numbers(body, sheet.width, int(has_labels), is_log)
    rows = distinct_labels((Row(line, cells[:1]) for line, cells in body), "row label") if has_labels else None
    columns, corner = None, ""
    if header:
        if len(header.cells) < values.shape[1]:
            raise InputError(f"line {header.line}: expected {values.shape[1]:,} labels, found {len(header.cells):,}")
        corner = header.cells[0] if len(header.cells) > values.shape[1] else ""
        columns = distinct_labels([Row(header.line, header.cells[-values.shape[1] :])], "column label")
    labelled = " and ".join(name for name, labels in (("rows", rows), ("columns", columns)) if labels)
    labelling = f"with labelled {labelled}" if labelled else "without labels"
    shape = f"{values.shape[0]:,} × {values.shape[1]:,}"
    how = f"a {shape} table {labelling}{_details(sheet, separator, decimal_commas)}"
    of_rows, _, of_columns = corner.replace("/", "\\").partition("\\")
    return Grid(values, rows, columns, how, titles=sheet.title_texts, headings=(of_rows, of_columns))


def _details(sheet: Sheet, separator: str, decimal_commas: bool) -> str:
    split = f", split at {separator}" if sheet.width > 1 else ""
    return f"{split}, with decimal commas" if decimal_commas else split


def _may_be_triples(sheet: Sheet) -> bool:
    """Two labels and a weight in each row, perhaps after the row's number."""
    if sheet.width == 4:
        if not sheet.header or not count_up([row.cells[0] for row in sheet.body]):
            return False
    elif sheet.width != 3 or (sheet.header and (len(sheet.header.cells) < 3 or not sheet.header.cells[0])):
        return False
    rows = [row.cells[-3:-1] for row in sheet.body if len(row.cells) == sheet.width]
    firsts, seconds = ({row[index] for row in rows} for index in (0, 1))
    if not all(map(is_number, seconds)):
        return sum(map(is_number, seconds)) * 2 < len(seconds) or are_integers([*filter(is_number, seconds)])
    return are_integers([*seconds]) and (len(firsts) < len(rows) or are_numbering(tuple(firsts | seconds)))


def _triples(sheet: Sheet, separator: str, is_log: bool) -> Grid:
    weights, decimal_commas = read_numbers(sheet.body, sheet.width, sheet.width - 1, is_log)
    pairs: dict[tuple[str, str], int] = {}
    for line, (*_, first, second, _) in sheet.body:
        if not first or not second:
            raise InputError(f"line {line}: a label is empty")
        if pairs.setdefault((first, second), line) != line:
            raise InputError(f"line {line}: {quoted(first)}, {quoted(second)} is on line {pairs[first, second]} too")
    firsts, seconds = zip(*pairs, strict=True)
    rows, columns = tuple(dict.fromkeys(firsts)), tuple(dict.fromkeys(seconds))
    labels = {*rows, *columns}
    for row in [*sheet.titles, *filter(None, [sheet.header])]:
        if len(row.cells) > 1 and row.cells[0] in labels:  # a triple must not be dropped
            raise InputError(f"line {row.line}: expected two labels and a weight, found {quoted(' '.join(row.cells))}")
    limits.TABLE_CELLS.check(len(rows) * len(columns))
    values = np.full((len(rows), len(columns)), "-inf" if is_log else "0", object)
    values[positions_of(firsts, rows), positions_of(seconds, columns)] = weights[:, 0]
    how = f"{len(pairs):,} triples{_details(sheet, separator, decimal_commas)}"
    headings = (sheet.header.cells[-3], sheet.header.cells[-2]) if sheet.header else ("", "")
    return Grid(values, rows, columns, how, True, sheet.title_texts, headings)
