"""The hunt itself, for any way of running a solver."""

import bisect
import itertools
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hmm_verify.exact.base.progress import advance

from ..base.errors import InputError
from ..judging.finding import Finding, Verdict
from .families.catalogue import Families
from .instances.instance import Complexity, Instance
from .plan import SMALL, TINY, Plan, Trial
from .shrink import shrink
from .target import Target
from .thresholds import Threshold, find_threshold

DEFAULT_CASES = 300
DEFAULT_SECONDS = 300.0
_SECOND_LOOK = 200  # problems, in search of a tiny failure
_TELLING_APART = 40  # fresh problems, and as many variations of sweeps, to rule out more causes
_CONVINCING = 8  # more failures that a lone cause must fit
_GRADES = 1e-9, 1e-6, 1e-3, 0.1  # the errors that part one severity from the next


class Catch(NamedTuple):
    """A run that failed."""

    trial: Trial
    finding: Finding  # on the first of the problems that it got most wrong
    place: int | None  # of that problem in its file or batch, unless one answer stands for them all

    @property
    def order(self) -> tuple[int, Complexity]:
        """The worst come first, and the simplest of those."""
        return -severity(self.finding), self.trial.instance.complexity


def severity(finding: Finding) -> int:
    """0 for a wrong tie. An error that cannot be measured, such as an impossible path, counts as the largest."""
    if finding.verdict == "wrong-tie":
        return 0
    return 1 + (len(_GRADES) if finding.error is None else bisect.bisect(_GRADES, finding.error))


def worst_of(findings: Sequence[Finding]) -> int | None:
    """Its place, if any failed."""
    failed = [place for place, finding in enumerate(findings) if not finding.accepted]
    return max(failed, key=lambda place: severity(findings[place]), default=None)


@dataclass(frozen=True)
class Outcome:
    planned: int
    tried: int
    complete: bool
    catches: list[Catch]  # the first of each verdict by `Catch.order`, and in that order
    thresholds: list[Threshold]
    failed_families: list[str]
    causes: list[str]  # those that fit every failure

    @property
    def failing_levels(self) -> dict[str, float]:
        return {threshold.failed.family: threshold.failed.level for threshold in self.thresholds}


class Search:
    def __init__(self, target: Target, families: Families, seed: int, seconds: float) -> None:
        self.target, self.seconds = target, seconds
        self.plan = Plan(target.space, families, seed, target.suits)
        self.began = time.monotonic()
        self.ran_out = False
        self.smallest: dict[Verdict, Catch] = {}

    def run(self, cases: int) -> Outcome:
        tried, caught = self._try_all(cases)
        if not tried:
            raise InputError(f"no problem of {', '.join(self.plan.families)} suits this hunt")
        thresholds = self._thresholds(caught)
        for done, verdict in enumerate(list(self.smallest)):
            advance("shrinking", done, len(self.smallest))
            self._shrink(verdict)
        catches = sorted(self.smallest.values(), key=lambda catch: catch.order)
        failed_families = list(dict.fromkeys(catch.trial.family for catch in caught))
        n_more = min(cases, _TELLING_APART)
        barely_failed = [threshold.failed for threshold in thresholds]
        more = itertools.chain(
            self.plan.fresh(failed_families, SMALL, n_more), self.plan.variations(barely_failed, n_more)
        )
        causes = self._common_causes([*catches, *caught], more)
        return Outcome(cases, tried, not self.ran_out, catches, thresholds, failed_families, causes)

    def _in_time(self, share: float = 1) -> bool:
        """Asked only when there is more to do, so that a no means that something was left undone."""
        if time.monotonic() - self.began < share * self.seconds:
            return True
        self.ran_out = True
        return False

    def _attempt(self, trial: Trial) -> Catch | None:
        findings = self.target.attempt(trial.instance)
        place = worst_of(findings)
        if place is None:
            return None
        return Catch(trial, findings[place], place if len(findings) > 1 else None)

    def _recorded(self, trial: Trial) -> Catch | None:
        if catch := self._attempt(trial):
            self._keep_if_smallest(catch)
        return catch

    def _keep_if_smallest(self, catch: Catch) -> None:
        rival = self.smallest.get(catch.finding.verdict)
        if rival is None or catch.order < rival.order:
            self.smallest[catch.finding.verdict] = catch

    def _try_all(self, cases: int) -> tuple[int, list[Catch]]:
        """Once there is a failure, half of the time is kept for shrinking it."""
        tried = 0
        caught: list[Catch] = []
        for trial in self.plan.trials(cases):
            if tried and not self._in_time(share=0.5 if caught else 1):
                break
            advance("hunting", tried, cases)
            tried += 1
            if catch := self._recorded(trial):
                caught.append(catch)
                if catch.finding.verdict == "timeout":  # the rest could each take as long
                    self.ran_out = tried < cases
                    break
        return tried, caught

    def _thresholds(self, caught: list[Catch]) -> list[Threshold]:
        """One for each sweep that failed, unless it fails at its easiest too."""
        thresholds = []
        for name in self.plan.families:
            swept = [catch.trial for catch in caught if catch.trial.family == name and catch.trial.ladder]
            lowest = min(swept, key=lambda trial: trial.height, default=None)
            if lowest and (threshold := find_threshold(lowest, self.plan, self._recorded, self._in_time)):
                thresholds.append(threshold)
        return thresholds

    def _shrink(self, verdict: Verdict) -> None:
        """A gross failure stays gross. Shrunk to a slight one, it would be put down to rounding."""
        least_severity = severity(self.smallest[verdict].finding)

        def fails_alike(trial: Trial) -> bool:
            catch = self._attempt(trial) if self.target.suits(trial.instance) else None
            if catch is None or catch.finding.verdict != verdict or severity(catch.finding) < least_severity:
                return False
            self._keep_if_smallest(catch)
            return True

        def shrunk(trial: Trial) -> Instance:
            def still_fails(instance: Instance) -> bool:
                return fails_alike(Trial(trial.family, instance))

            return shrink(trial.instance, self.plan.space, still_fails, self._in_time)

        least = shrunk(self.smallest[verdict].trial).complexity
        most_states = self.plan.space.states or TINY.states
        if least.problems > 1 or (least.states <= most_states and least.steps <= TINY.steps):
            return
        # A failure that hangs on rounding rarely survives a change, so fresh tiny problems get a turn too.
        likely = [name for name, family in self.plan.sized.items() if family.has_zeros or verdict != "impossible"]
        for trial in self.plan.fresh(likely, TINY, _SECOND_LOOK):
            if not self._in_time():
                return
            if fails_alike(trial):
                shrunk(trial)
                return

    def _common_causes(self, caught: list[Catch], more: Iterable[Trial]) -> list[str]:
        """On a tiny or regular problem many faults give the same answer. So more are tried, to rule some out."""
        if all(catch.finding.verdict == "wrong-tie" for catch in caught):  # a solver without a fault gives those too
            return []
        causes = list(caught[0].finding.causes)
        for catch in caught:
            if not causes or not self._in_time():
                return causes
            causes = catch.finding.causes_among(causes)
        n_more = 0
        for trial in more:
            is_settled = not causes or (len(causes) == 1 and n_more >= _CONVINCING)
            if is_settled or not self._in_time():
                break
            if another := self._attempt(trial):
                causes = another.finding.causes_among(causes)
                n_more += 1
        return causes
