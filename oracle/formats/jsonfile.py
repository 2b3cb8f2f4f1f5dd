"""Problems as JSON: one object, an array of objects, or JSON Lines. Numbers are read as text, never as floats."""

import json
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np

from hmm_verify.exact.arithmetic.table import Entry, Table

from ..base.errors import EntryError, InputError
from ..base.number_text import entry_text, table_texts
from ..base.wording import described
from ..model.building.model import Model
from ..model.checked import CheckedProblem
from .decimal_model import DecimalModel, Row
from .format import Document, Format
from .json_values import InvalidJson, as_strict_json, cases_in, check_nesting, find_entry, line_at
from .keys import build_case, canonical_keys
from .members import common_base, members_of, plain_members
from .source import Source

_OPENING_LINE = re.compile(r"^[^\S\n]*+[{\[]", re.M)
_MOST_PLACES = 1100  # every float has fewer


class Json(Format):
    name = "json"
    suffix = ".json"
    can_write = True
    can_save = True

    def recognises(self, source: Source) -> bool:
        return bool(_OPENING_LINE.search(source.text))

    def read(self, source: Source) -> Document:
        check_nesting(source.text)
        try:
            cases = _cases(source.text)
        except InvalidJson:  # whatever needs mending is invalid, so a valid file is spared the search
            mended = as_strict_json(source.text)
            if mended == source.text:
                raise
            cases = _cases(mended)
        return Document.of(self, cases)

    def write(self, models: list[DecimalModel]) -> str:
        """JSON Lines, with plain JSON numbers that any solver can read."""
        return "".join(map(_model_line, models))

    def save(self, problems: list[CheckedProblem]) -> bytes:
        common_base(problems)
        return _objects(list(map(members_of, problems)), _saved_value)


def _cases(text: str) -> list[CheckedProblem | Model]:
    problems = []
    for number, (offset, case) in enumerate(cases_in(text), 1):
        keys: dict[str, str] = {}
        try:
            if not isinstance(case, dict):
                raise InputError(f"expected an object with start, transition and so on, found {described(case)}")
            keys = canonical_keys(case)
            # R's jsonlite writes NULL as {}.
            problems.append(build_case({key: case[written] for key, written in keys.items() if case[written] != {}}))
        except InputError as error:
            if isinstance(error, EntryError):
                offset = find_entry(text, offset, (keys.get(str(error.where[0]), error.where[0]), *error.where[1:]))
            raise InputError(f"line {line_at(text, offset)}, case {number}: {error}") from None
    if not problems:
        raise InputError("line 1: expected at least one problem")
    return problems


def _model_line(model: DecimalModel) -> str:
    def row(weights: Row) -> str:
        return f"[{', '.join(model.numerals(weights))}]"

    members = {
        "start": row(model.start),
        "transition": f"[{', '.join(map(row, model.transition))}]",
        "emission": f"[{', '.join(map(row, model.emission))}]",
        "observations": json.dumps(model.observations),
    }
    if model.end:
        members["end"] = row(model.end)
    return "{" + ", ".join(f'"{key}": {value}' for key, value in members.items()) + "}\n"


def _saved_value(value: Any) -> str:
    return json.dumps(table_texts(value) if isinstance(value, Table) else value, default=lambda array: array.tolist())


def plain_json(cases: list[CheckedProblem] | list[Model]) -> bytes:
    """For people and other programs, with plain numbers. Every value is exact, as in a saved file."""
    return _objects(list(map(plain_members, cases)), _plain_value)


def _objects(cases: list[dict[str, Any]], text_of: Callable[[Any], str]) -> bytes:
    """A file with a line for each key: one object, or an array of several."""
    bodies = (",\n".join(f' "{key}": {text_of(value)}' for key, value in case.items()) for case in cases)
    objects = ",\n".join(f"{{\n{body}\n}}" for body in bodies)
    return (objects + "\n" if len(cases) == 1 else f"[{objects}]\n").encode(errors="backslashreplace")


def _plain_value(value: Any) -> str:
    if isinstance(value, Table):
        return _nested(value.mapped(lambda key: _number(value.entry(key))).tolist())
    return json.dumps(value.tolist() if isinstance(value, np.ndarray) else value, ensure_ascii=False)


def _nested(texts: list[Any]) -> str:
    if isinstance(texts[0], str):
        return f"[{', '.join(texts)}]"
    return "[\n  " + ",\n  ".join(map(_nested, texts)) + "\n ]"


def decimal_places(entry: Entry) -> int | None:
    """How many it takes to write the entry exactly, if that can be done in a sensible number."""
    if entry is None or 10**_MOST_PLACES % entry.denominator or abs(entry) > 10**_MOST_PLACES:
        return None
    places = (entry.denominator & -entry.denominator).bit_length() - 1
    while 10**places % entry.denominator:
        places += 1
    return places


def _number(entry: Entry) -> str:
    places = decimal_places(entry)
    if entry is None or places is None:
        return f'"{entry_text(entry)}"'
    sign, digits, _ = Decimal(entry.numerator * 10**places // entry.denominator).as_tuple()
    return str(Decimal((sign, digits, -places))).lower()
