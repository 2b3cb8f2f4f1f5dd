"""Problems as JSON: one object, an array of objects, or JSON Lines. Numbers are read as text, never as floats."""

import json
import re
from typing import Any

from hmm_verify.exact.arithmetic.table import Table

from ..base.errors import EntryError, InputError
from ..base.wording import described
from ..model.building.model import Model
from ..model.checked import CheckedProblem
from .decimal_model import DecimalModel, Row
from .dialects import build_case
from .format import Document, Format
from .json_values import InvalidJson, as_strict_json, cases_in, check_nesting, find_entry, line_at
from .keys import canonical_keys
from .members import common_base, members_of, table_texts
from .plain_json import json_objects
from .source import Source

_OPENING_LINE = re.compile(r"^[^\S\n]*+[{\[]", re.M)


class Json(Format):
    name = "json"
    suffix = ".json"
    can_write = True
    can_save = True

    def recognises(self, source: Source) -> bool:
        return bool(_OPENING_LINE.search(source.text))

    def read(self, source: Source) -> Document:
        return Document.of(self, _read(source.text))

    def write(self, models: list[DecimalModel]) -> str:
        """JSON Lines, with plain JSON numbers that any solver can read."""
        return "".join(map(_model_line, models))

    def save(self, problems: list[CheckedProblem]) -> bytes:
        common_base(problems)
        return json_objects(list(map(members_of, problems)), _saved_value)


def _read(text: str) -> list[CheckedProblem | Model]:
    check_nesting(text)
    try:
        return _problems(text)
    except InvalidJson:  # whatever needs mending is invalid, so a valid file is spared the search
        mended = as_strict_json(text)
        if mended == text:
            raise
    return _problems(mended)


def _problems(text: str) -> list[CheckedProblem | Model]:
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
