"""Problems and models as JSON for people and other programs: plain numbers, names, and no key that says nothing."""

import json
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np

from hmm_verify.exact.arithmetic.table import Entry, Table

from ..model.building.model import Model
from ..model.checked import CheckedProblem
from .members import DEFAULTS, entry_text, members_of, observation_labels

_MOST_PLACES = 1100  # every float has fewer


def plain_json(cases: list[CheckedProblem] | list[Model]) -> bytes:
    """Every value is exact, as in a saved file."""
    return json_objects(list(map(plain_members, cases)), _value)


def json_objects(cases: list[dict[str, Any]], text_of: Callable[[Any], str]) -> bytes:
    """A file with a line for each key: one object, or an array of several."""
    bodies = (",\n".join(f' "{key}": {text_of(value)}' for key, value in case.items()) for case in cases)
    objects = ",\n".join(f"{{\n{body}\n}}" for body in bodies)
    return (objects + "\n" if len(cases) == 1 else f"[{objects}]\n").encode(errors="backslashreplace")


def plain_members(case: CheckedProblem | Model) -> dict[str, Any]:
    members = members_of(case.sample if isinstance(case, Model) else case)
    if isinstance(case, Model):
        del members["observations"]
    elif "observations" in members:
        members["observations"] = observation_labels(case)
    return {key: value for key, value in members.items() if key not in DEFAULTS or value != DEFAULTS[key]}


def _value(value: Any) -> str:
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
