"""Finds the level of a sweep at which a solver begins to fail."""

import math
from collections.abc import Callable
from typing import NamedTuple

from .plan import Plan, Trial

_CLOSE_ENOUGH = 1.002  # the ratio of two levels
_MOST_HALVINGS = 20


class Threshold(NamedTuple):
    """Two neighbouring levels of a sweep. The solver was seen to pass one and to fail the other."""

    passed: Trial
    failed: Trial

    @property
    def text(self) -> str:
        assert self.failed.ladder is not None
        sweep, failing, passing = self.failed.ladder.sweep, self.failed.level, self.passed.level
        if sweep.whole or not math.isclose(failing, passing, rel_tol=0.1):
            return f"it fails with {sweep.wording(failing)}, and passes with {sweep.wording(passing)}"
        return f"it begins to fail with {sweep.wording(failing)}"


def find_threshold(
    failed: Trial, plan: Plan, fails: Callable[[Trial], object], in_time: Callable[[], bool]
) -> Threshold | None:
    """Bisects below a failed trial of a sweep, and again for each other variant that fails lower still.

    None if even the easiest level fails, as the fault is then not one of scale.
    """
    assert failed.ladder is not None
    others = [ladder for ladder in plan.ladders() if ladder.family == failed.family and ladder != failed.ladder]
    passed = None
    for ladder in [failed.ladder, *others]:
        if not in_time():
            break
        if passed:
            lower = plan.rung(ladder, passed.height)
            if not plan.suits(lower.instance) or not fails(lower):
                continue
            failed = lower
        easiest = plan.rung(ladder, 0)
        if not in_time() or not plan.suits(easiest.instance) or fails(easiest):
            return None
        passed, failed = _bisected(easiest, failed, plan, fails, in_time)
    return Threshold(passed, failed) if passed else None


def _bisected(
    passed: Trial, failed: Trial, plan: Plan, fails: Callable[[Trial], object], in_time: Callable[[], bool]
) -> tuple[Trial, Trial]:
    ladder = failed.ladder
    assert ladder is not None
    for _ in range(_MOST_HALVINGS):
        low, high = sorted([ladder.level(passed.height), ladder.level(failed.height)])
        is_settled = high - low <= 1 if ladder.sweep.whole else high / low < _CLOSE_ENOUGH
        if is_settled or not in_time():
            break
        middle = plan.rung(ladder, (passed.height + failed.height) / 2)
        if not plan.suits(middle.instance):
            break
        if fails(middle):
            failed = middle
        else:
            passed = middle
    return passed, failed
