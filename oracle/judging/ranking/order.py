"""Whether distinct possible paths, as many as there should be, weigh what the true k best do."""

from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.base.arrays import Ints

from ...model.policy import UNIT_ROUNDOFF, Tolerance
from ..algorithms.interface import RoundingInLists
from ..path.loss import Loss
from .solving import RankedPaths


class Overtaking(NamedTuple):
    """A listed path that stands before a better one, or in its place."""

    place: int  # in the list, from 0
    loss: Loss  # its `answer` is the listed path, and its `best` the better one
    allowed: Fraction  # in nats


def places_of(paths: list[Ints]) -> dict[bytes, int]:
    """Where each of some distinct paths stands, by `key_of`."""
    return {key_of(path): place for place, path in enumerate(paths)}


def key_of(path: Ints) -> bytes:
    return path.astype(np.int32, copy=False).tobytes()


def _allowed(rounding: RoundingInLists, loss: Loss, tolerance: str) -> Fraction:
    proved = rounding.allowance(loss.answer, loss.best)
    if tolerance != "auto":
        return proved
    return min(proved, rounding.usual_allowance(loss.answer, loss.best), loss.cap)


class Order:
    def __init__(self, solved: RankedPaths, listed: list[Ints]) -> None:
        self._problem, self._true, self._listed = solved.problem, solved.paths, listed
        self._top, self._algorithms = solved.top, solved.best.algorithms
        self._roundings: dict[tuple[str, bool], RoundingInLists] = {}

    @cached_property
    def errors(self) -> dict[int, Loss]:
        """For each place whose path does not weigh what the true one does: the heavier of the two, over the other."""
        errors = {}
        for place, (true, listed) in enumerate(zip(self._true, self._listed, strict=True)):
            if loss := self._loss(true, listed):
                errors[place] = loss
        return errors

    @cached_property
    def largest_error(self) -> Loss | None:
        return max(self.errors.values(), key=lambda loss: loss.ratio.log, default=None)

    def fault(self, tolerance: Tolerance) -> Overtaking | None:
        """The first that the tolerance does not allow."""
        if not self.errors:
            return None
        if not isinstance(tolerance, str):
            return self._fault_in_nats(tolerance)
        if self._top == 1:  # a decoder that keeps one way to each state is held to the test for one path
            loss = self.errors[0]
            return None if loss.passes(tolerance) else Overtaking(0, loss, loss.allowed(tolerance).nats)
        faults = []
        for forwards in True, False:
            fault = self._fault_in_floats(tolerance, forwards)
            if fault is None:
                return None
            faults.append(fault)
        return max(faults, key=lambda fault: (fault.place, fault.allowed))

    def could_be_reversed(self, tolerance: str) -> bool:
        """Whether rounding could put the last of the true list before the first, though they do not tie."""
        loss = self._loss(self._true[0], self._true[-1])
        roundings = (self._rounding(tolerance, forwards) for forwards in (True, False))
        return loss is not None and any(not loss.is_over(_allowed(own, loss, tolerance)) for own in roundings)

    def _rounding(self, tolerance: str, forwards: bool) -> RoundingInLists:
        key = self._problem.precision if tolerance == "auto" else tolerance, forwards
        if key not in self._roundings:
            self._roundings[key] = self._algorithms.rounding_in_lists(UNIT_ROUNDOFF[key[0]], forwards)
        return self._roundings[key]

    def _fault_in_nats(self, nats: Fraction) -> Overtaking | None:
        place = next((place for place, loss in self.errors.items() if loss.is_over(nats)), None)
        if place is None:
            return None
        if place in self._overtakings and self.errors[place].answer is self._listed[place]:
            return Overtaking(place, self._overtakings[place], nats)
        # The path is too good for its place, so one before it is worse by at least as much.
        for earlier, worse in enumerate(self._listed[:place]):
            loss = self._loss(self._listed[place], worse)
            if loss and loss.answer is worse and loss.is_over(nats):
                return Overtaking(earlier, loss, nats)
        raise RuntimeError("an answer beats the paths that hmm-verify found best")

    def _fault_in_floats(self, tolerance: str, forwards: bool) -> Overtaking | None:
        rounding, allowed = self._rounding(tolerance, forwards), []
        for place, loss in self._overtakings.items():
            allowed.append(Overtaking(place, loss, _allowed(rounding, loss, tolerance)))
            if loss.is_over(allowed[-1].allowed):
                return allowed[-1]
        worst = max(allowed, key=lambda overtaking: overtaking.loss.ratio.log)
        if worst.loss.is_over(worst.loss.cap) and not rounding.could_keep(worst.loss.answer, self._top):
            return worst
        return None

    @cached_property
    def _overtakings(self) -> dict[int, Loss]:
        """By place: what the listed path loses, if anything, against the best path that is not listed before it."""
        places, losses = places_of(self._listed), {}
        rival = 0
        for place, listed in enumerate(self._listed):
            while places.get(key_of(self._true[rival]), place) < place:
                rival += 1
            if loss := self._loss(self._true[rival], listed):
                if loss.best is listed:
                    raise RuntimeError("an answer beats the paths that hmm-verify found best")
                losses[place] = loss
        return losses

    def _loss(self, one: Ints, other: Ints) -> Loss | None:
        """Of the lighter path against the heavier. None if they weigh the same."""
        if np.array_equal(one, other):
            return None
        lattice, precision = self._problem.lattice, self._problem.precision
        loss = Loss(lattice, one, other, precision)
        if loss.sign == 0:
            return None
        return loss if loss.sign > 0 else Loss(lattice, other, one, precision)
