"""Totals and tables as solvers print them."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from ...base.errors import InputError
from ...base.wording import quoted
from ..cells import refuse_empty_fields
from ..printed.cases import Expected, read_cases
from ..printed.displays import POWER_MARK, R_HEADER_MARK, R_MARK, undecorated
from ..printed.lexer import lex, refuse_empty_cells, split_comments, split_title, without_spacers
from ..readings import Reading, fitting_readings, noted, only_reading
from . import drawn
from .answers import Shape, TableAnswer, TotalAnswer, in_order, table_of_items
from .digits_shown import cut_from_table, cut_from_total
from .labels import without_labels
from .numbers import is_number, value_of

_MOST_TITLES = 5
_PROSE = re.compile(r"[^\W\d]\D*|[:=≈]")  # no word of a sentence may change its number, as - or x10 would
_COMMA_IN_A_NUMBER = re.compile(r"(?<=[0-9]),(?=[0-9])")


def read_totals(output: bytes | str, n_cases: int, is_log: bool) -> list[TotalAnswer]:
    expected = Expected([1] * n_cases, [True] * n_cases, is_row=has_number)
    return read_cases(output, expected, lambda text, case: total_from_text(text, is_log), TotalAnswer)


def read_tables(output: bytes | str, shapes: list[Shape], possible: Iterable[bool]) -> list[TableAnswer]:
    expected = Expected([shape.n_steps for shape in shapes], possible, is_row=has_number)
    return read_cases(output, expected, lambda text, case: table_from_text(text, shapes[case]), TableAnswer)


def has_number(line: str) -> bool:
    words = (word[0].rstrip(".").removeprefix(POWER_MARK) for word in re.finditer(r"""[^\s,;"'()]+""", line))
    return any(map(is_number, words))


def total_from_text(text: str, is_log: bool) -> TotalAnswer:
    """One number, perhaps in a sentence. Raises InputError."""
    comments, text = split_comments(undecorated(text))
    title, text = _split_title(text, [])
    printed = lex(text)
    words = [word for row in itertools.chain(printed.lines, *printed.arrays) for word in row]
    if len(words) == 1 and not is_number(words[0]):
        words = words[0].split()  # R prints a sentence in quotes
    if _may_have_decimal_commas(text) and '"' not in text:
        words = text.split()
    words = [re.sub(r"(?<=[0-9])\.$", "", word) for word in words]
    numbers = [word for word in words if not _PROSE.fullmatch(word) or is_number(word)]
    is_power = not is_log and any(word.startswith(POWER_MARK) for word in numbers)
    values = [value_of(word.removeprefix(POWER_MARK) if is_power else word, decimal_commas=False) for word in numbers]
    if len(numbers) != 1:
        found = len(numbers) or (quoted(" ".join(words)) if words else "none")
        raise InputError(f"expected one number, found {found}")
    answer = TotalAnswer(values[0], is_power, *cut_from_total(numbers[0].removeprefix(POWER_MARK), is_log or is_power))
    prose = " ".join(word for word in words if word != numbers[0])
    return noted(Reading(answer, set_aside=(f"the words {quoted(prose)}",) if prose else ()), [*comments, title])


def _may_have_decimal_commas(text: str) -> bool:
    return not re.search(r"\.[0-9]|\[", text) and bool(_COMMA_IN_A_NUMBER.search(text))


def _split_title(text: str, labels: list[str]) -> tuple[str, str]:
    title, rest = split_title(text, labels)
    return ("", text) if any(map(is_number, re.split(r"[\s,]+", title[:-1]))) else (title, rest)


def table_from_text(text: str, shape: Shape) -> TableAnswer:
    """Raises InputError, but a table of the wrong shape is returned."""
    if any(dots in text and dots not in " ".join(shape.labels) for dots in ("...", "…", "⋮")):
        raise InputError("it is cut short by '...'; print all of it, as with print(table.tolist())")
    titles, text = split_comments(undecorated(text), shape.labels)
    if titles and _is_header(titles[-1][1:], shape.labels):
        text = "# " + titles.pop()[1:] + text
    title, rest = _split_title(text, shape.labels)
    if title and re.match(r"[^\S\n]*+(?:\n|[\w.]*+[\[(])", rest):  # or else it may be the label of a row
        titles, text = [*titles, title], rest
    *above, text = _split_at_header(text, shape.labels)
    titles += above
    refuse_empty_cells(text, shape.n_steps, len(shape.labels))
    text = without_spacers(text, shape.n_steps)
    if shape.either_way:
        text = drawn.without_rules(text, shape.labels)
    forms = [partial(_table, text, shape, "commas between the numbers")]
    if _may_have_decimal_commas(text):
        forms.insert(0, partial(_table, _COMMA_IN_A_NUMBER.sub(".", text), shape, "decimal commas"))
    readings = fitting_readings(forms, lambda one, other: np.array_equal(one.values, other.values))
    return noted(only_reading([each for each in readings if each.value.has(shape)] or readings[-1:]), titles)


def _split_at_header(text: str, labels: list[str]) -> list[str]:
    """Any lines of words above a header that has all the states' names, and then the rest."""
    titles: list[str] = []
    for line in itertools.islice(re.finditer(r"\S.*", text), _MOST_TITLES + 1):
        words = re.findall(r"""[^\s,;"]+""", line[0])
        if titles and set(labels) <= set(words) and not all(map(is_number, labels)):
            return [*titles, text[text.rfind("\n", 0, line.start()) :]]
        if not set(labels).isdisjoint(words) or sum(map(is_number, words)) >= len(labels):  # it may be a row
            break
        titles.append(line[0].strip(",; \t"))
    return [text]


def _is_header(comment: str, labels: list[str]) -> bool:
    """Whether it has a word for each column, names a state, or has the numbers of them all."""
    words = comment.replace(",", " ").split()
    names = (rf"(?<![^\W_]){re.escape(label)}(?![^\W_])" for label in labels if not is_number(label))
    names_one = any(re.search(name, comment, re.I) for name in names)
    return len(words) == len(labels) or names_one or set(labels) <= set(words)


def _table(text: str, shape: Shape, form: str) -> Reading[TableAnswer]:
    return replace(_reading(text, shape), form=f"a table with {form}", advice="write the numbers with points")


def _reading(text: str, shape: Shape) -> Reading[TableAnswer]:
    if shape.either_way and (by_state := drawn.split_by_state(lex(text, shape.labels).rows, shape)):
        headers, rows = by_state
        return drawn.by_step(table_of_words(rows, shape), headers, shape)
    header, rows = _header_and_rows(text, shape.labels)
    if shape.either_way:
        rows = drawn.with_numbered_steps(rows, shape)
        drawn.refuse_a_missing_state(rows, shape)
    header, rows = without_labels(header, rows, shape.n_steps, shape.labels, [*shape.row_names])
    table = table_of_words(rows, shape, by_column=bool(header) or R_MARK in text)
    return in_order(table, header, shape) if header and rows else Reading(table)


def _header_and_rows(text: str, labels: list[str]) -> tuple[list[str], list[list[str]]]:
    is_headed = bool(split_comments(text, labels)[0])  # then the first line is a header, even if it has only numbers
    text = text.lstrip()[1:] if is_headed else text
    first_line, _, rest = text.lstrip().partition("\n")
    if not all(map(is_number, labels)):  # a name may have spaces or brackets in it
        for separator in "\t,":
            header = [name.strip() for name in first_line.split(separator) if name.strip()]
            if sorted(header[-len(labels) :]) == sorted(labels) and len(header) <= len(labels) + 1:
                return header, lex(rest).rows
        if sorted(first_line.split()) == sorted(labels):
            return first_line.split(), lex(rest).rows
    rows = lex(text).rows
    if '""' in text:  # as R writes a corner
        refuse_empty_fields("\n".join(map(",".join, rows)))
        rows = [[*filter(None, row)] for row in rows]
    is_headed = is_headed or R_HEADER_MARK in text or (len(rows) > 1 and _has_only_words(rows[0]))
    return (rows[0], rows[1:]) if is_headed and rows else ([], rows)


def _has_only_words(row: list[str]) -> bool:
    return bool(row) and not any(map(is_number, row))


def table_of_words(rows: list[list[str]], shape: Shape, by_column: bool = False) -> TableAnswer:
    table = table_of_items(rows, set())
    return table if table.items is None else replace(table, base=shape.base, cut=cut_from_table(table.items, by_column))
