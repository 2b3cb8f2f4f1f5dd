"""Makes a failing instance simpler, in the order of `Complexity`, for as long as it fails in the same way."""

from collections.abc import Callable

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

    # Each pass is repeated while it helps. The end is when all of them in a row have not.
    turn = fruitless = 0
    while fruitless < len(passes := instance.passes(space)):
        turn %= len(passes)
        for candidate in passes[turn]:
            if spent >= _BUDGET or not in_time():
                return instance
            size = candidate.complexity
            spent += 1 + (size.states**2 + 10 * size.steps) // 2000
            if candidate in seen:
                continue
            seen.add(candidate)
            if size < instance.complexity and candidate.is_valid(space) and still_fails(candidate):
                instance, fruitless = candidate, 0
                break
        else:
            turn += 1
            fruitless += 1
    return instance
