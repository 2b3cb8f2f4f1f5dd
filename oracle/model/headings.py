"""What the headings of a table of moves say about their direction."""

import re

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")


def names_source(heading: str) -> bool:
    return any(word.lower().startswith(("from", "source", "src", "prev")) for word in _WORD.findall(heading))


def names_target(heading: str) -> bool:
    return any(word.lower() in ("to", "target", "dst", "next") for word in _WORD.findall(heading))


def direction(first: str, second: str) -> int:
    """Positive if moves lead from what is headed `first` to `second`, negative if back, and 0 if they do not say."""
    return names_source(first) + names_target(second) - names_target(first) - names_source(second)
