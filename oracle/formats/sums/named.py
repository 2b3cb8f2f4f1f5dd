"""Several tables that a solver gave, each under its name: as a mapping, a JSON object, or printed text."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from hmm_verify.exact.base.arrays import Array

from ...base.errors import InputError, located
from ...base.wording import described, quoted, suggestion
from ...model.building.arranging import arrange
from ...model.building.names import Names, is_keyed
from ...model.frames import assumed_of_steps, axis_names
from ...model.headings import direction
from ...model.placement import TableForm
from ...model.tables import plain_array
from ..json_values import InvalidJson, cases_in, check_nesting, without_repeats
from ..printed.cases import Expected, read_cases
from ..printed.displays import undecorated
from ..printed.lexer import lex
from ..readings import Answer, Reading, noted
from ..source import decode
from .answers import Shape, TableAnswer, table_of_items
from .digits_shown import cut_from_table
from .numbers import is_number
from .printed import has_number, table_from_text, table_of_words

Forms = Mapping[str, TableForm]

_NOUN = r"(?: (?:counts?|matrix|probabilities|probs|table|vector|weights))?"
_HEADING = rf"""(?im)(?:^|(?<=[{{,]))[^\S\n]*+["']?(?:new |expected )?(%s)s?{_NOUN}["']?[^\S\n]*+(?:[:=]|$)"""
_HYPHENS = re.compile(r"(?m)^[^\S\n]*-{2,}[^\S\n]*$")
_MOST_AXES = 5


@dataclass(frozen=True, eq=False)
class NamedTables(Answer):
    tables: dict[str, TableAnswer] = field(default_factory=dict)  # with as many axes as each came in


def tables_from_value(value: Any, forms: Forms, is_batch: bool = False) -> NamedTables:
    """Where only one table is asked for, it needs no name. The rows of a batch may differ in length."""
    if isinstance(value, str):
        return read_named_tables(value, [forms], [True])[0]
    try:
        return _from_value({} if value is None else value, forms, is_batch)
    except InputError as error:
        return NamedTables(unreadable=str(error))


def _from_value(value: Any, forms: Forms, is_batch: bool, is_printed: bool = False) -> NamedTables:
    if not is_keyed(value) and len(forms) == 1:
        value = dict.fromkeys(forms, value)
    if not is_keyed(value):
        raise InputError(f"expected a mapping with some of the tables {', '.join(forms)}, found {described(value)}")
    tables = {}
    for key, table in value.items():
        if key not in forms:
            raise InputError(unknown_table(key, forms))
        with located(key):
            form = forms[key]
            assumed = assumed_of_steps(table) if len(form.shape) > len(form.names) > 0 else ()  # its rows are steps
            tables[key] = noted(Reading(_fitted(_table_of(table, form, is_batch, is_printed), form), assumed=assumed))
    notes = tuple(note for table in tables.values() for note in table.notes)
    float_types = frozenset(name for table in tables.values() for name in table.float_types)
    return NamedTables(tables, notes=notes, float_types=float_types)


def unknown_table(key: Any, forms: Forms) -> str:
    hint = suggestion(key, forms) if isinstance(key, str) else ""
    return f"there is no table {described(key)} here, only {', '.join(forms)}{hint}"


def _table_of(value: Any, form: TableForm, is_batch: bool, is_printed: bool) -> TableAnswer:
    if value is None:
        raise InputError("expected a table, found None")
    if len(form.shape) > 1 and (headings := _headings(value, form)) and direction(*headings) < 0:
        raise InputError("its headings make each row the state that a move is to; transpose it")
    if isinstance(value, str):
        return _table_from_text(value, form)
    axes: list[Names | None] = [None] * (len(form.shape) - len(form.names))
    for names, size in zip(form.names, form.shape[len(axes) :], strict=True):
        axes.append(Names("name", names or tuple(map(str, range(size))), declared=True))
    float_types: set[str] = set()
    array = _array_of(arrange(("table",), value, axes) if any(axes) else value, float_types, is_batch, _MOST_AXES)
    if array.dtype == np.float64 or not array.size:
        return TableAnswer(array.astype(np.float64, copy=False), float_types=frozenset(float_types))
    table = table_of_items(array.reshape(-1, array.shape[-1] if array.ndim else 1).tolist(), float_types)
    if is_printed and table.items is not None:
        table = replace(table, cut=cut_from_table(table.items, by_column=False))
    return replace(table, float_types=frozenset(float_types)).reshaped(array.shape)


def _headings(value: Any, form: TableForm) -> list[str]:
    """What a frame or a text calls its rows and its columns, if anything."""
    if not isinstance(value, str):
        return axis_names(value)[-2:] if len(axis_names(value)) > 1 else []
    if as_pandas_prints := re.match(r"\s*(\w+) .*\n(\w+) *\n", value):
        return [as_pandas_prints[2], as_pandas_prints[1]]
    corner = re.match(r'\s*"?(\w+)(?:[\\/](\w+))?', value)
    is_label = corner and any(corner[1] in names for names in form.names if names)
    return list(corner.groups("")) if corner and not is_label else []


def _array_of(value: Any, float_types: set[str], may_pad: bool, most_axes: int) -> Array:
    """Of float64, or else of the items as they came."""
    value = plain_array(value, float_types)
    if isinstance(value, np.ndarray) and (value.dtype != object or not value.ndim):
        return value
    if not isinstance(value, list | tuple | np.ndarray) or not most_axes:
        return np.fromiter([value], object, 1).reshape(())
    if set(map(type, value)) <= {float, int, str}:
        return np.fromiter(value, object, len(value))
    rows = [_array_of(row, float_types, False, most_axes - 1) for row in value]
    if len({row.ndim if may_pad else row.shape for row in rows}) > 1:
        raise InputError("its rows differ in length")
    shape = tuple(map(max, zip(*(row.shape for row in rows), strict=True)))
    array = np.zeros((len(rows), *shape), np.float64 if all(row.dtype == np.float64 for row in rows) else object)
    for number, row in enumerate(rows):
        array[number, ...][tuple(map(slice, row.shape))] = row[()]
    return array


def _fitted(table: TableAnswer, form: TableForm) -> TableAnswer:
    """A vector may come as one row or one column, and a table with no entries in any shape."""
    shape = table.values.shape
    is_vector = len(form.shape) == 1 and shape in ((1, *form.shape), (*form.shape, 1))
    return table.reshaped(form.shape) if is_vector or table.values.size == math.prod(form.shape) == 0 else table


def read_named_tables(output: bytes | str, forms: list[Forms], possible: list[bool]) -> list[NamedTables]:
    """One answer for each case."""
    try:
        objects = _json_objects(output if isinstance(output, str) else decode(output))
    except InputError as error:
        return [NamedTables(unreadable=str(error))] * len(forms)
    if objects is not None:  # each is then one line, under a heading of its own
        output = "".join(f"Case {number}: {json.dumps(each)}\n" for number, each in enumerate(objects, 1)).encode()

    def read(text: str, case: int) -> NamedTables:
        value = json.loads(text) if objects is not None and text.strip() else _sections(text, forms[case])
        return _from_value(value, forms[case], is_batch=False, is_printed=True)

    heights = [sum(math.prod(form.shape[:-1]) for form in own.values()) for own in forms]
    return read_cases(output, Expected(heights, possible, is_row=has_number), read, NamedTables)


def _json_objects(text: str) -> list[Any] | None:
    """Of a text that is JSON objects, one after another or in a list. Numbers stay text."""
    if not re.match(r"\s*\[?\s*\{", text):
        return None
    check_nesting(text)
    try:
        return [value for _, value in cases_in(text.strip())]
    except InvalidJson:
        return None  # it may be a dict as Python prints it


def _sections(text: str, forms: Forms) -> dict[str, str]:
    """The text of each table."""
    names = {name.removesuffix("s"): name for name in forms}
    first, *parts = re.split(_HEADING % "|".join(names), re.sub(r"(?s)\A\{(.*)\}\Z", r"\1", text.strip()))
    if parts and not first.strip():
        headed = zip(parts[::2], parts[1::2], strict=True)
        return without_repeats([(names[name.lower()], own.strip("\n").rstrip(", \n")) for name, own in headed])
    if not text.strip() or len(forms) == 1:
        return dict.fromkeys(forms if text.strip() else (), text)
    if len(parts := _HYPHENS.split(text)) == 2 and {"transition", "emission"} <= forms.keys():  # as Rosalind has it
        return {"transition": parts[0], "emission": parts[1]}
    found = quoted(first.strip().split("\n")[0])
    raise InputError(f"expected tables under names such as {', '.join(f'{name}:' for name in forms)}, found {found}")


def _table_from_text(text: str, form: TableForm) -> TableAnswer:
    text, shape, names = undecorated(text), form.shape, form.axis_names
    if len(shape) == 1 and (column := _rows_numbered(text, names[0])):
        return table_from_text(column, Shape(shape[0], ["0"]))
    rows = Shape(math.prod(shape[:-1]), list(names[-1] or map(str, range(shape[-1]))))
    if len(shape) <= 2:
        return table_from_text(_rows_numbered(text, names[0]) or text, rows._replace(row_names=names[0] or ()))
    printed = lex(text, rows.labels)
    if printed.lines or not printed.arrays:
        table = table_from_text(text, rows)
    elif len(set(map(len, printed.arrays))) == 1:
        table = table_of_words([row for array in printed.arrays for row in array], rows)
        return table.reshaped((len(printed.arrays), len(printed.arrays[0]), table.values.shape[1]))
    else:
        raise InputError("its matrices differ in their number of rows")
    return table.reshaped(shape) if table.has(rows) else table


def _rows_numbered(text: str, names: tuple[str, ...] | None) -> str | None:
    """If each of the last lines begins with one of these names: the same in their order, with numbers for names."""
    lines = [line for line in text.split("\n") if line.strip()]
    if not names or len(lines) < len(names) or all(map(is_number, names)):
        return None
    label = re.compile(rf"""\s*["']?({"|".join(map(re.escape, sorted(names, key=len, reverse=True)))})["']?[\s,;:]+""")
    rows = {match[1]: line[match.end() :] for line in lines[-len(names) :] if (match := label.match(line))}
    if len(rows) < len(names) or not all(map(has_number, rows.values())):
        return None
    numbered = [f"{number} {rows[name]}" if len(names) > 1 else rows[name] for number, name in enumerate(names)]
    return "\n".join([*lines[: -len(names)], *numbered])
