"""A layout is the order of a contest's numbers, such as `cases T K M observations start transition emission; base=1`.

This file reads that text. laid_out.py reads and writes the files that it describes.
"""

import re
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from ..base import limits
from ..base.errors import InputError, located
from ..base.files import display_name, read_bytes, require_path
from ..base.numerals import whole_number
from ..base.wording import quoted, suggestion
from ..model.policy import UNIT_ROUNDOFF, Policy, read_choice
from .rules import Rules
from .source import decode

SIZES = {"T": "the number of steps", "K": "the number of states", "M": "the number of symbols"}
LINE_BREAK = "/"

# The sizes that must come before each table. Without M there are K symbols.
_NEEDS = {
    "start": ["K"],
    "transition": ["K"],
    "emission": ["K", "M"],
    "likelihoods": ["T", "K"],
    "end": ["K"],
    "observations": ["T"],
    "observation-line": [],
}
_FIELDS = ["cases", *SIZES, *_NEEDS]
_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_NO_PATH = re.compile(r"0|-[1-9][0-9]{0,17}|[A-Za-z][A-Za-z0-9_.!-]*")
_LIMITS = {"K<=": limits.STATES, "M<=": limits.SYMBOLS, "T<=": limits.STEPS, "cases<=": limits.CASES}
_JUDGING = ["tie=", "tolerance=", "precision="]
_PROMISES = ["normalized", "possible", "digits<=", *_LIMITS]
_SETTINGS = ["base=", "percent", "start=", "until=", "no-path=", *_JUDGING, *_PROMISES]
_MOST_DIGITS = 1000


@dataclass(frozen=True)
class Layout:
    text: str  # with single spaces
    fields: tuple[str, ...]  # of one case: sizes, tables, numbers and line breaks
    is_counted: bool  # the file begins with the number of cases
    final_zeros: int  # how many of them mark the end of the file
    base: int
    judging: dict[str, str]  # tie, tolerance and precision, as keywords of a problem
    rules: Rules


class _Word(NamedTuple):
    number: int  # from 1
    text: str

    @property
    def place(self) -> str:
        return f"word {self.number} of the layout, {quoted(self.text)}"

    def error(self, reason: str) -> InputError:
        return InputError(f"{self.place}: {reason}")


def is_layout(format_name: object) -> bool:
    return isinstance(format_name, str) and (format_name.startswith("@") or len(format_name.split()) > 1)


def parse_layout(text: str) -> Layout:
    """`@FILE` stands for the text in that file."""
    if not text.startswith("@"):
        return _parse(text)
    path = Path(text.removeprefix("@"))
    require_path(path)
    content = read_bytes(path)
    with located(display_name(path)):
        return _parse(decode(content))


def _parse(text: str) -> Layout:
    limits.LAYOUT.check(len(text))
    before, _, after = text.partition(";")
    field_texts = before.replace(LINE_BREAK, f" {LINE_BREAK} ").split()
    setting_texts = re.sub(r"\s*(<?=)\s*", r"\1", after.replace("≤", "<=").replace(";", " ")).split()
    words = [_Word(number, word) for number, word in enumerate(field_texts + setting_texts, 1)]
    field_words, setting_words = words[: len(field_texts)], words[len(field_texts) :]
    _check_fields(field_words)
    _check_complete(field_words)
    settings = _read_settings(setting_words, field_texts)
    return Layout(
        text="; ".join(" ".join(texts) for texts in (field_texts, setting_texts) if texts),
        fields=tuple(field for field in field_texts if field != "cases"),
        is_counted="cases" in field_texts,
        final_zeros=settings.get("until=", 0),
        base=settings.get("base=", 0),
        judging={key.removesuffix("="): settings[key] for key in _JUDGING if key in settings},
        rules=_rules(field_texts, settings),
    )


def _check_fields(words: list[_Word]) -> None:
    named = {word.text for word in words}
    for word in words:
        if word.text not in _FIELDS and word.text != LINE_BREAK and not _NUMBER.fullmatch(word.text):
            raise word.error(_unknown_field(word.text))
    seen: set[str] = set()
    for word in words:
        if word.text == "cases" and seen:
            raise word.error("the number of cases must come first")
        if word.text in _NEEDS and word.text in seen:
            raise word.error("it is already in the layout")
        for size in _NEEDS.get(word.text, []):
            if size not in seen and (size != "M" or "M" in named):
                reason = f"{size}, {SIZES[size]}, must come before it"
                if word.text == "observations" and "T" not in named:
                    reason += "; observations that fill one line, with no count, are `observation-line`"
                raise word.error(reason)
        seen.add(word.text)


def _unknown_field(text: str) -> str:
    if _key_of(text) in _SETTINGS:
        return "a setting goes after `;`"
    if text.startswith("log_"):
        return "a layout's tables cannot be logs; use JSON"
    if len(text) == 1 and text.isalpha():
        return "the sizes are T (steps), K (states) and M (symbols)"
    known = f"; a layout is made of {', '.join(_FIELDS)} and whole numbers, with spaces between them"
    return f"unknown word{suggestion(text.lower(), _FIELDS) or known}"


def _check_complete(words: list[_Word]) -> None:
    named = {word.text: word for word in words}
    for field, rivals in (
        ("likelihoods", ["emission", "observations", "observation-line", "M"]),
        ("observation-line", ["observations", "T"]),
    ):
        for rival in rivals:
            if field in named and rival in named:
                raise named[rival].error(f"it cannot go with `{field}`")
    if "transition" not in named:
        raise InputError("the layout has no `transition`")
    has_observations = "observations" in named or "observation-line" in named
    if "likelihoods" not in named and not ("emission" in named and has_observations):
        missing = "observations" if "emission" in named else "emission"
        raise InputError(f"the layout has no `{missing}`: it needs emission with observations, or else likelihoods")


def _key_of(text: str) -> str:
    key, sign, _ = text.partition("=")
    return key + sign


def _read_settings(words: list[_Word], fields: list[str]) -> dict[str, Any]:
    """Each value by what is written before it, such as {"K<=": 50}."""
    settings: dict[str, Any] = {}
    for word in words:
        key = _key_of(word.text)
        if key not in _SETTINGS:
            known = f"; the settings are {' '.join(_SETTINGS)}"
            raise word.error(f"unknown setting{suggestion(key, _SETTINGS) or known}")
        if key in settings:
            raise word.error("it is already set")
        with located(word.place):
            settings[key] = _read_value(key, word.text.removeprefix(key), fields)
            Policy().asked(settings.get("tie="), settings.get("tolerance="))
            if settings.get("no-path=") == "0" and not any(each.text == "base=1" for each in words):
                raise InputError("0 is a state, unless base=1")
    return settings


def _read_value(key: str, value: str, fields: list[str]) -> Any:
    if key in _LIMITS:
        return _read_limit(key, value, fields)
    if key == "digits<=":
        digits = whole_number(value)
        if digits is None or not 1 <= digits <= _MOST_DIGITS:
            raise InputError(f"expected a number of decimal places, from 1 to {_MOST_DIGITS:,}")
        return digits
    if key == "no-path=" and not _NO_PATH.fullmatch(value):
        raise InputError("expected a word that cannot be a state, such as -1 or IMPOSSIBLE")
    if key == "base=":
        return int(read_choice("base", value, ["0", "1"]))
    if key == "precision=":
        return read_choice("precision", value, [*UNIT_ROUNDOFF])
    if key == "start=":
        if "start" in fields:
            raise InputError("the layout has a start table already")
        return read_choice("start", value, ["uniform", "first-row"])
    if key == "until=":
        if set(value.split(",")) != {"0"}:
            raise InputError("expected the zeros that end the file, as in until=0 or until=0,0,0")
        if fields[0] not in SIZES:
            raise InputError("with an end marker, the layout must begin with T, K or M")
        return value.count("0")
    return value


def _read_limit(key: str, value: str, fields: list[str]) -> int:
    size = key.removesuffix("<=")
    if size == "M" and "M" not in fields:
        raise InputError("the layout has no M")
    least = 2 if size in ("K", "M") else 1
    most = whole_number(value)
    if most is None or most < least:
        raise InputError(f"expected a whole number, at least {least}")
    _LIMITS[key].check(most)
    return most


def _rules(fields: list[str], settings: dict[str, Any]) -> Rules:
    most_digits = settings.get("digits<=")
    if "percent" in settings:
        most_digits = 2 + (most_digits or 0)
    return Rules(
        most_states=settings.get("K<="),
        most_symbols=settings.get("M<="),
        most_steps=settings.get("T<="),
        most_cases=settings.get("cases<="),
        most_digits=most_digits,
        in_percent="percent" in settings,
        row_sum_error=Fraction(0) if "normalized" in settings else None,
        at_most_one="normalized" not in settings,
        possible="possible" in settings,
        no_path=settings.get("no-path="),
        square_emission="emission" in fields and "M" not in fields,
        start="given" if "start" in fields else "first row" if settings.get("start=") == "first-row" else "uniform",
        has_end="end" in fields,
    )
