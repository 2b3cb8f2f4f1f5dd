"""Makes a failing instance simpler, in the order of `Complexity`, for as long as it fails in the same way."""

from collections.abc import Callable, Iterator

from .instances.instance import Instance
from .space import Space

_BUDGET = 1500
"""Attempts in one shrink. One on a large problem counts for several, as it costs more."""


def shrink(
    instance: Instance, space: Space, still_fails: Callable[[Instance], bool], in_time: Callable[[], bool]
) -> Instance:
    """`still_fails` is called only on valid instances, and the last one that it accepted is returned."""
    spent = 0
    seen: set[Instance] = set()

    def first_success(turn: int) -> Instance | None:
        nonlocal spent
        candidates: Iterator[Instance] = instance.passes(space)[turn]
        for candidate in candidates:
            if spent >= _BUDGET or not in_time():
                return None
            size = candidate.complexity
            spent += 1 + (size.states**2 + 10 * size.steps) // 2000
            if candidate in seen:
                continue
            seen.add(candidate)
            if size < instance.complexity and candidate.is_valid(space) and still_fails(candidate):
                return candidate
        return None

    # Each pass is repeated while it helps. The end is when all of them in a row have not.
    turn = fruitless = 0
    while fruitless < (n_passes := len(instance.passes(space))):
        turn %= n_passes
        if simpler := first_success(turn):
            instance = simpler
            fruitless = 0
        else:
            turn += 1
            fruitless += 1
    return instance
