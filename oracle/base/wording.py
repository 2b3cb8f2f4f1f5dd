"""Small helpers for messages. Users' text passes through `printable`, so that it cannot steer a terminal."""

import difflib
from collections.abc import Iterable, Sequence


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def shortened(text: str, most: int = 40) -> str:
    return printable(text if len(text) <= most else text[: most - 1] + "…")


def quoted(text: str) -> str:
    return f"'{shortened(text)}'"


def described(value: object) -> str:
    """Any value, briefly."""
    if isinstance(value, str):
        return quoted(value)
    if value is None or isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**30):
        return str(value)
    return "a huge integer" if isinstance(value, int) else f"a value of type {type(value).__name__}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    return shortened(", ".join(names[:40]), 60)


def either(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} or {names[-1]}"


def suggestion(word: str, known: Iterable[str]) -> str:
    """A clause to append to an error about an unknown word."""
    close = difflib.get_close_matches(word[:100], [name for name in known if len(name) < 100], n=1)
    return f"; did you mean {quoted(close[0])}?" if close else ""
