"""From a file's keywords to a problem or a model, allowing for the habits of those who write them."""

from typing import Any

from ..base.errors import EntryError
from ..base.wording import quoted
from ..model.building.model import Model, build_model
from ..model.building.problem import build_problem
from ..model.checked import CheckedProblem
from .keys import START_LABELS, special_label

_SINGLE_VALUES = ("base", "blank", "source", "sink", "tie", "tolerance", "precision")
_AXES = {"start": 1, "end": 1, "transition": 2, "emission": 2, "likelihoods": 2}
_NULL = (
    "null is not a weight. Octave's jsonencode writes -Inf and NaN so, unless it is given "
    '"ConvertInfAndNaN", false; write "-inf" for the log of 0'
)


def build_case(keywords: dict[str, Any]) -> CheckedProblem | Model:
    """A model, if there is an emission table and nothing to observe."""
    keywords = _with_start_row_moved({key: _without_r_habits(key, value) for key, value in keywords.items()})
    given = {key.removeprefix("log_") for key, value in keywords.items() if value is not None}
    try:
        if "emission" in given and not given & {"observations", "likelihoods", "targets"}:
            return build_model(**keywords)
        return build_problem(**keywords)
    except EntryError as error:
        if error.reason == "expected a number, found None":
            raise EntryError(error.where, _NULL) from None
        raise


def _without_r_habits(key: str, value: Any) -> Any:
    """R has no single values, so jsonlite writes 1 as [1]. It writes a data frame's row names under "_row"."""
    if key in _SINGLE_VALUES:
        return _unboxed(value)
    name = key.removeprefix("log_")
    if name not in _AXES:
        return value
    if _has_row_names(value):
        if name == "likelihoods":
            return [_without_row_name(row) for row in value]
        rows = {row["_row"]: _without_row_name(row) for row in value}
        if len(rows) < len(value):
            raise EntryError((key,), "a name under _row is repeated")
        value = rows
    if _AXES[name] == 1:
        return _with_entries_unboxed(value)
    if isinstance(value, dict):
        return {label: _with_entries_unboxed(row) for label, row in value.items()}
    return value


def _has_row_names(value: Any) -> bool:
    if not isinstance(value, list) or not value:
        return False
    return all(isinstance(row, dict) and isinstance(row.get("_row"), str) for row in value)


def _without_row_name(row: dict[str, Any]) -> dict[str, Any]:
    return {label: entry for label, entry in row.items() if label != "_row"}


def _with_entries_unboxed(row: Any) -> Any:
    return {label: _unboxed(entry) for label, entry in row.items()} if isinstance(row, dict) else row


def _unboxed(value: Any) -> Any:
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _with_start_row_moved(keywords: dict[str, Any]) -> dict[str, Any]:
    """A row of the transitions that is called start, or the like, and is no state, holds the start weights."""
    for prefix in "", "log_":
        rows = keywords.get(prefix + "transition")
        if not isinstance(rows, dict):
            continue
        states = [label for row in rows.values() if isinstance(row, dict) for label in row]
        for key in "states", "start", "log_start", "emission", "log_emission":
            if isinstance(keywords.get(key), list if key == "states" else dict):
                states += [label for label in keywords[key] if isinstance(label, str)]
        if label := special_label(rows, states, START_LABELS):
            if keywords.get("start") is not None or keywords.get("log_start") is not None:
                reason = f"the row {quoted(label)} holds start weights, and so does `start`; give them only once"
                raise EntryError((prefix + "transition", label), reason)
            others = {state: row for state, row in rows.items() if state != label}
            return {**keywords, prefix + "start": rows[label], prefix + "transition": others}
    return keywords
