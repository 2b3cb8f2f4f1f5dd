"""Runs a state machine over a long list of inputs, working out each distinct step once. Ties repeat, so few are."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

import numpy as np

from .arrays import Ints
from .extensions import compiled

Step = Callable[[int, int], tuple[int, int]]
"""From an input's index and the state, the next state and an output. Only the input's value and the state may matter.

A step from or to a negative state is never remembered, so such a state may stand for whatever the caller holds.
"""

MOST_KNOWN = 1 << 20
"""After about so many distinct steps they are all forgotten, which bounds the memory."""

_Item = TypeVar("_Item", bound=Hashable)


class Numbered(dict[_Item, int]):
    """Gives each distinct item a number when it is first looked up, so that it can be a state or an output."""

    def __init__(self) -> None:
        self.by_number: list[_Item] = []

    def __missing__(self, item: _Item) -> int:
        self[item] = len(self.by_number)
        self.by_number.append(item)
        return self[item]


def numbered(items: Iterable[Hashable]) -> Ints:
    """A number for each item, equal just where the items are."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(item, len(numbers)) for item in items], np.int64)


def scan(inputs: Ints, state: int, step: Step) -> tuple[Ints, int]:
    """The output for each input, and the last state. States and outputs must fit an int32."""
    outputs = np.empty(len(inputs), np.int64)
    return outputs, fill(np.ascontiguousarray(inputs, np.int64), state, step, outputs, MOST_KNOWN)


def fill_in_python(inputs: Ints, state: int, step: Step, outputs: Ints, most_known: int) -> int:
    known: dict[tuple[int, int], tuple[int, int]] = {}
    for index, value in enumerate(inputs.tolist()):
        if len(known) == most_known:
            known.clear()
        result = known.get((value, state)) or step(index, state)
        if state >= 0 and result[0] >= 0:
            known[value, state] = result
        state, outputs[index] = result
    return state


_extension = compiled("c_scan", __package__)
fill = _extension.fill if _extension else fill_in_python
