"""JSON text to values, with where each one starts. Numbers stay text, and are never rounded to floats."""

import functools
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..base import limits
from ..base.errors import InputError, Where
from ..base.numerals import JsonNumber
from ..base.wording import quoted
from ..model.keywords import TABLES
from .keys import key_for

_STRING = re.compile(r'"(?>[^"\\]++|\\.)*+"?', re.S)
_LOOSE = re.compile(
    r"(?P<space>[^\S \t\n])|(?P<infinity>[-−]inf\b)|(?P<minus>−)"
    r"|(?P<no_whole>\.(?<![0-9]\.)(?=[0-9]))|(?P<no_places>\.(?<=[0-9]\.)(?![0-9]))"
)
_MENDED = {"space": " ", "infinity": "-Infinity", "minus": "-", "no_whole": "0.", "no_places": ".0"}
_STRING_OR_LOOSE = re.compile(f"(?P<string>{_STRING.pattern})|{_LOOSE.pattern}", re.S)
_SPACE = re.compile(r"[ \t\r\n]*")
_KEY = re.compile(rf"[ \t\r\n]*+({_STRING.pattern})[ \t\r\n]*+:[ \t\r\n]*+", re.S)
_ALL_BUT_BRACKETS_AND_QUOTES = bytes(set(range(256)) - set(b'[]{}"'))


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise InputError(f"the key {quoted(key)} is repeated")
        members[key] = value
    return members


def _decoder(parse_float: Callable[[str], str], parse_int: Callable[[str], str]) -> json.JSONDecoder:
    return json.JSONDecoder(
        parse_float=parse_float, parse_int=parse_int, parse_constant=parse_float, object_pairs_hook=without_repeats
    )


# Whole numbers are mostly indices, which repeat. Sharing them saves most of the memory of arcs and observations.
_DECODER = _decoder(JsonNumber, functools.lru_cache(1 << 17)(JsonNumber))
# Where nothing can be a name, a plain string does as well as a JsonNumber, and takes far less time and memory.
_WEIGHTS_DECODER = _decoder(str, str)
_ONLY_WEIGHTS = {prefix + name for name in TABLES if name != "arcs" for prefix in ("", "log_")}


class InvalidJson(InputError):
    """The text breaks JSON's grammar."""


def as_strict_json(text: str) -> str:
    """Mend, outside strings, what pasting and other languages do to spaces and numbers. Lines keep their numbers."""
    if not _LOOSE.search(text):
        return text
    return _STRING_OR_LOOSE.sub(lambda match: match["string"] or _MENDED[str(match.lastgroup)], text)


def check_nesting(text: str) -> None:
    """Checked first, as the JSON parser recurses."""
    unescaped = re.sub(r"\\.", "", text, flags=re.S) if "\\" in text else text
    marks = unescaped.encode(errors="replace").translate(None, _ALL_BUT_BRACKETS_AND_QUOTES).replace(b'""', b"")
    brackets = b"".join(marks.split(b'"')[::2])  # those outside strings
    steps = np.frombuffer(brackets.translate(bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")), np.int8)
    limits.NESTING.check(int(steps.cumsum(dtype=np.int32).max(initial=0)))


def cases_in(text: str) -> Iterator[tuple[int, Any]]:
    """Each object, or each item of an array, with where it starts."""
    offset = _past_space(text, 0)
    while offset < len(text):
        try:
            cases, stop = _cases_at(text, offset)
        except json.JSONDecodeError as error:
            reason = error.msg.removesuffix(" at").removesuffix(" starting").lower()
            rest = text[error.pos : error.pos + 20].partition("\n")[0]
            place = f"line {error.lineno}, column {error.colno}"
            if rest:
                reason += f", at {quoted(rest)}"
            raise InvalidJson(f"{place}: invalid JSON: {reason}") from None
        except InputError as error:
            raise InputError(f"in the value that starts on line {line_at(text, offset)}: {error}") from None
        yield from cases
        offset = _past_space(text, stop)


def _cases_at(text: str, offset: int) -> tuple[list[tuple[int, Any]], int]:
    """And where the value at `offset` stops."""
    try:
        if text[offset] == "[":
            members, stop = _members(text, offset)
            return [(start, case) for _, start, case in members], stop
        case, stop = _value_at(text, offset, 0)
        return [(offset, case)], stop
    except ValueError:
        _DECODER.raw_decode(text, offset)  # which says what is wrong
        raise


def _value_at(text: str, offset: int, key: str | int) -> tuple[Any, int]:
    """And where it stops. An object without a key is a problem, whose members are each decoded as suits them."""
    if isinstance(key, int) and text.startswith("{", offset):
        members, stop = _members(text, offset)
        return without_repeats([(str(name), value) for name, _, value in members]), stop
    is_weights = isinstance(key, str) and key_for(key) in _ONLY_WEIGHTS
    return (_WEIGHTS_DECODER if is_weights else _DECODER).raw_decode(text, offset)


def _members(text: str, offset: int) -> tuple[list[tuple[str | int, int, Any]], int]:
    """The key or index, start and value of each in the object or array at `offset`; and where that stops."""
    closing = "}" if text[offset] == "{" else "]"
    members: list[tuple[str | int, int, Any]] = []
    offset = _past_space(text, offset + 1)
    while not text.startswith(closing, offset):
        before = (_KEY if closing == "}" else _SPACE).match(text, offset + 1 if members else offset)
        if not before or (members and not text.startswith(",", offset)):
            raise InvalidJson("expected a comma or a key")
        key = json.loads(before[1]) if closing == "}" else len(members)
        value, stop = _value_at(text, before.end(), key)
        members.append((key, before.end(), value))
        offset = _past_space(text, stop)
    return members, offset + 1


def find_entry(text: str, offset: int, where: Where) -> int:
    """Where an entry starts, or else the nearest value around it."""
    for wanted in where:
        starts = {key: start for key, start, _ in _members(text, offset)[0]} if text[offset] in "[{" else {}
        if wanted not in starts:
            break
        offset = starts[wanted]
    return offset


def json_list(text: str) -> list[Any] | None:
    """The items of a text that is one JSON array. None for any other text."""
    try:
        return list(json.loads(text)) if text.lstrip().startswith("[") else None
    except (ValueError, RecursionError):
        return None


def _past_space(text: str, offset: int) -> int:
    match = _SPACE.match(text, offset)
    return match.end() if match else offset


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
