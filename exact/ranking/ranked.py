"""The default engine's k best paths and runner-up: floats discard, and Fractions put the rest in order.

Floats guess how far down to look. The guess is checked against the exact loss of the last path found, and if anything
as good as that path might have been discarded, the search is done again with a wider margin.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from ..arithmetic.weight import Weight
from ..base.arrays import Ints, quiet_floats
from ..best import bound, filtered
from ..lattice.path_set import PathSet
from ..lattice.ties import TieRule
from ..lattice.trellis import Trellis
from . import divisor, near
from .listing import NO_LOSS, Found
from .losses import LayerChoices
from .wide_near import WideFilter


class _Goal(NamedTuple):
    """Some paths that are wanted, from the best one down."""

    n_paths: int
    narrow: Callable[[WideFilter], PathSet]  # keeps them
    read: Callable[[LayerChoices], list[Found]]  # gives them, or as many as there are


_RUNNER_UP = _Goal(2, WideFilter.two_best_levels, LayerChoices.best_and_runner_up)


@quiet_floats
def best_paths(trellis: Trellis, count: int, rule: TieRule) -> list[Ints]:
    """The first `count` possible paths, or all if there are fewer: best first, and equal ones in the rule's order."""
    bounds = bound.bounds_of(trellis)
    if bounds is None:
        return []
    goal = _Goal(count, lambda wide: wide.best(count), lambda choices: list(choices.best_paths(count)))
    guess = near.guess_loss(bounds, count) + bounds.slack
    kept = near.within(bounds, near.excess_limit(bounds, guess))
    return [found.path for found in _search(trellis, bounds, rule, goal, kept)]


@quiet_floats
def runner_up(trellis: Trellis, rule: TieRule) -> Ints | None:
    """A best possible path among those that are strictly worse than the best, or None if there is none.

    It is the first of them in the rule's order, unless divisor.py finds one sooner.
    """
    bounds = bound.bounds_of(trellis)
    if bounds is None:
        return None
    least_dropped = near.within(bounds, bounds.slack).least_dropped
    guess = least_dropped + bounds.slack if least_dropped < math.inf else 0
    kept = near.within(bounds, near.excess_limit(bounds, guess))
    found = _in_head(trellis, bounds, rule, kept.path_set) or _search(trellis, bounds, rule, _RUNNER_UP, kept)
    return found[1].path if len(found) == 2 else None


def _in_head(trellis: Trellis, bounds: bound.Bounds, rule: TieRule, path_set: PathSet) -> list[Found] | None:
    """A best path and one that loses just the common divisor, if a long path set has them near its start."""
    if len(path_set.shapes) < 2 * divisor.HEAD or (head := divisor.head_of(path_set)) is None:
        return None
    least_loss = divisor.common_divisor(trellis)
    # The backtrace loses no more than the slack. So if that is under the least loss, the backtrace is optimal.
    if least_loss is None or least_loss <= bounds.slack:
        return None
    found = _among(trellis, head, rule, _RUNNER_UP)
    return found if found[-1].loss.factor == Weight(Fraction(1), least_loss) else None


def _search(trellis: Trellis, bounds: bound.Bounds, rule: TieRule, goal: _Goal, kept: near.Near) -> list[Found]:
    """Begins with the moves that a guess has kept."""
    while True:
        found = _among(trellis, kept.path_set, rule, goal)
        if kept.least_dropped == math.inf:
            return found
        if len(found) < goal.n_paths:
            limit = near.excess_limit(bounds, kept.least_dropped + bounds.slack)
        else:
            limit = near.excess_limit(bounds, found[-1].loss.factor.log())
            if limit < kept.least_dropped:
                return found
        kept = near.within(bounds, limit)


def _among(trellis: Trellis, path_set: PathSet, rule: TieRule, goal: _Goal, is_narrowed: bool = False) -> list[Found]:
    """The goal's paths, if the path set's were the only ones."""
    if path_set.is_single:
        return [Found(NO_LOSS, path_set.base_path)]
    if rule.from_end:
        mirrored = _among(trellis.mirrored(), path_set.mirrored(), rule._replace(from_end=False), goal)
        return [Found(loss, path[::-1]) for loss, path in mirrored]
    # Each path is likely to bring a few moves of its own, which wide integers could not discard.
    budget = math.inf if is_narrowed else filtered.budget_for(path_set) + 20 * goal.n_paths
    try:
        return goal.read(LayerChoices(trellis, path_set, rule, budget))
    except filtered.OverBudget:
        return _among(trellis, goal.narrow(WideFilter(trellis, path_set)), rule, goal, is_narrowed=True)
