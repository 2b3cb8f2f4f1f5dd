"""From a file's keys to a problem or a model, allowing for the names and the habits of those who write them."""

import re
from collections.abc import Iterable
from typing import Any

from ..base.errors import EntryError, InputError
from ..base.wording import quoted, shortened, suggestion
from ..model.building.model import Model, build_model
from ..model.building.problem import build_problem
from ..model.checked import CheckedProblem
from ..model.keywords import KEYS

START_LABELS = {"start", "begin", "init", "initial", "<s>", "bos", "#"}
END_LABELS = {"end", "stop", "final", "</s>", "eos"}

_STEMS = {
    "start": ["start", "initial", "init", "prior", "priors", "initialstate"],
    "transition": ["transition", "transitions", "trans", "statetransition"],
    "emission": ["emission", "emissions", "emit", "emis"],
    "end": ["end", "final"],
}
_ENDINGS = ["", "p", "prob", "probs", "probability", "probabilities", "mat", "matrix", "distribution"]
_TABLE_ALIASES = {
    **{stem + ending: key for key, stems in _STEMS.items() for stem in stems for ending in _ENDINGS},
    # Without an ending, these are the observations themselves.
    **{stem + ending: "emission" for stem in ("obs", "observation") for ending in _ENDINGS if ending},
    # Rabiner's letters.
    "pi": "start",
    "a": "transition",
    "b": "emission",
}
_ALIASES = {
    **_TABLE_ALIASES,
    **{f"log{alias}": f"log_{key}" for alias, key in _TABLE_ALIASES.items()},
    **{key.replace("_", ""): key for key in KEYS},
    **dict.fromkeys(["obs", "seq", "sequence", "obsseq", "observationsequence"], "observations"),
    **dict.fromkeys(["hiddenstates", "statenames"], "states"),
    **dict.fromkeys(["observationstates", "observablestates", "alphabet", "vocabulary"], "symbols"),
    "likelihood": "likelihoods",
    "loglikelihood": "log_likelihoods",
}
_SINGLE_VALUES = ("base", "blank", "source", "sink", "tie", "tolerance", "precision")
_AXES = {"start": 1, "end": 1, "transition": 2, "emission": 2, "likelihoods": 2}
_NULL = (
    "null is not a weight. Octave's jsonencode writes -Inf and NaN so, unless it is given "
    '"ConvertInfAndNaN", false; write "-inf" for the log of 0'
)


def key_for(name: str) -> str | None:
    """Letter case, underscores, hyphens and spaces make no difference."""
    return _ALIASES.get(re.sub(r"[\s_-]", "", name.lower()))


def canonical_keys(written: Iterable[str]) -> dict[str, str]:
    """{our key: the key as written}."""
    keys: dict[str, str] = {}
    for name in written:
        key = key_for(name)
        if key is None:
            hint = suggestion(name.lower(), [*KEYS, "startprob_", "transmat_", "emissionprob_"])
            raise EntryError((shortened(name),), f"unknown key{hint or '; the keys are ' + ', '.join(KEYS)}")
        if key in keys:
            raise EntryError((shortened(name),), f"this key is repeated: {quoted(keys[key])} also gives {key}")
        keys[key] = name
    return keys


def special_label(labels: Iterable[str], states: Iterable[str], words: set[str]) -> str | None:
    """The label that is one of the words, in any case and perhaps in brackets, and is not among the states."""
    known = set(states)
    found = [
        label for label in labels if label not in known and {label.lower(), label.lower().strip("<>[]()_*")} & words
    ]
    if len(found) > 1:
        raise InputError(f"{quoted(found[0])} and {quoted(found[1])} mean the same, and neither is a state; keep one")
    return found[0] if found else None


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
