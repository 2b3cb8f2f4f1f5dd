"""Sums in floats, each with a proved bound on its error. The proof is "The float sweep" in docs/sums-proof.md."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from types import ModuleType
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints, quiet_floats, row_max
from ..base.progress import tracked
from ..best.bound import ShiftedLogs, costs_of, shifted_tables
from ..kernels import kernel, numpy_kernel
from ..kernels.sweep import BackwardTable, Block
from ..lattice.factors import exact_sum
from ..lattice.trellis import Trellis
from . import numpy_sums
from .numpy_sums import NOTHING, MoveWeights, scaled, wide_of

UNIT = 2.0**-53
COST_ERROR = 32 * UNIT  # ε
LARGEST_ERROR = 2.0**-7  # the bound is not claimed past this

TINY = 2.0**-64
LEAST_POSITIVE = 2.0**-1000  # a smaller posterior is counted as this, unless it is 0

_STAGE = "multiplying floats"
_CELLS_IN_A_BLOCK = 1 << 15
_LARGEST_LOG_SHOWN = 1e8
LN2 = Fraction("0.6931471805599453094172321214581765680755")
_NOT_KEPT = np.zeros(0)
NO_GROUPS = np.zeros(0, np.int64)
_compiled = kernel.compiled("c_sums", __package__)


def loops() -> ModuleType:
    return numpy_sums if kernel.loops is numpy_kernel or _compiled is None else _compiled


class Enclosure(NamedTuple):
    """The truth is within `radius` of `middle`."""

    middle: Fraction
    radius: Fraction

    @property
    def low(self) -> Fraction:
        return self.middle - self.radius

    @property
    def high(self) -> Fraction:
        return self.middle + self.radius


class FloatTotal(NamedTuple):
    is_zero: bool  # this is always known
    log: Enclosure | None  # None if the total is 0, or if floats cannot bound it


class Estimate(NamedTuple):
    """Each entry is within `error` × itself + `floor` of the truth."""

    table: Floats
    error: float  # inf if floats cannot bound it
    floor: float = TINY


@quiet_floats
def total(trellis: Trellis) -> FloatTotal:
    sweep = WideSweep(trellis)
    column = sweep.back_to(0)
    start = wide_of(sweep.costs.start, sweep.moves.cap)
    exponents = start[1] + column[1]
    top = float(exponents.max())
    if top < NOTHING / 2:
        return FloatTotal(True, None)
    mantissa = float(scaled(start[0] * column[0], exponents - top).sum())
    error = sweep.error(top)
    if error == math.inf:
        return FloatTotal(False, None)
    log = Fraction(math.log(mantissa)) + int(top) * LN2 + sweep.taken_off(slice(None), slice(None))
    log += _sum_of_bests(sweep.shifted[0]) + _sum_of_bests(sweep.shifted[-1])
    return FloatTotal(False, Enclosure(log, Fraction(error)))


@quiet_floats
def marginals(trellis: Trellis, smoothed: bool, groups: Ints | None, width: int) -> Estimate | None:
    """The posteriors γ if `smoothed`, and otherwise filtering. None if no path reaches some step.

    `groups` gives the column of the table that each state's probability is added to.
    """
    forward, groups = WideSweep(trellis.mirrored()), NO_GROUPS if groups is None else groups.astype(np.int64)
    table, least_top = np.empty((trellis.n_steps, width)), math.inf
    for first, alpha, onward in alphas(forward, WideSweep(trellis) if smoothed else None):
        least_top = min(least_top, loops().marginals(alpha, onward, groups, table[first : first + len(alpha)]))
    if least_top < NOTHING / 2:
        return None
    return Estimate(table, 3 * forward.error(least_top))


def alphas(forward: WideSweep, backward: WideSweep | None) -> Iterator[tuple[int, Floats, Floats]]:
    """For each block of steps in turn: its first step, its wide α with the last step first, and its wide bβ.

    With `backward`, the likelihoods b are in bβ and not in α. Without, they are in α, and bβ is empty.
    """
    n_steps, column = forward.costs.n_steps, forward.end
    for first, stop, onward in backward.table().blocks(_STAGE) if backward else forward.empty_blocks(_STAGE):
        alpha = np.empty((stop - first, *column.shape))
        column = forward.run(n_steps - stop, n_steps - first, alpha, column, entered=not backward)
        yield first, alpha, onward


@quiet_floats
def backward_logs(trellis: Trellis, steps: range, entered: bool) -> dict[int, list[Fraction | None]] | None:
    """For display: ln β of each state at these steps, with its log likelihood if `entered`.

    None stands for -inf. The whole is None if floats cannot give some entry to a few places. The total must not be 0.
    """
    sweep = WideSweep(trellis)
    kept = np.empty((len(steps), *sweep.end.shape))
    sweep.run(steps.start, steps.stop, kept, sweep.back_to(steps.stop), entered)
    logs = np.log(kept[:, 0]) + kept[:, 1] * math.log(2)
    if logs.min(initial=0, where=logs > -np.inf) < -min(sweep.moves.cap / 2, _LARGEST_LOG_SHOWN):
        return None

    table, skipped = {}, 0 if entered else 1
    taken = _sum_of_bests(sweep.shifted[-1])
    taken += sweep.taken_off(slice(steps.stop + skipped, None), slice(steps.stop, None))
    for step, row in zip(reversed(steps), logs[::-1].tolist(), strict=True):
        taken += sweep.taken_off(slice(step + skipped, step + skipped + 1), slice(step, step + 1))
        table[step] = [None if log == -math.inf else Fraction(log) + taken for log in row]
    return table


class WideSweep:
    """The backward recursion on wide floats, with weights of at most 1. On a mirrored trellis it gives α."""

    def __init__(self, trellis: Trellis) -> None:
        self._trellis = trellis
        self.shifted = shifted_tables(trellis)
        self.costs, self._term_error = costs_of(trellis, self.shifted)
        n_steps, n_states = trellis.n_steps, trellis.n_states
        cap = 2.0**50 / (2 * n_steps + 1)
        self.end = wide_of(self.costs.end, cap)
        if len(self.costs.moves.into):
            wide = wide_of(self.costs.moves.into, cap)
            self.moves = MoveWeights(wide, scaled(wide[0], wide[1]), cap)
            self._most_added = n_states
        else:
            self.moves = MoveWeights(wide_of(self.costs.moves.arc_costs, cap), _NOT_KEPT, cap)
            degrees = np.diff(self.costs.moves.arc_starts), np.bincount(self.costs.moves.arc_targets)
            self._most_added = max(int(counts.max(initial=1)) for counts in degrees)
        self._length = min(kernel.block_length(self.costs), max(1, _CELLS_IN_A_BLOCK // n_states))
        self._peaks = np.empty(n_steps)  # what was taken off each step's log likelihoods

    def run(self, first: int, stop: int, kept: Floats, handed: Floats, entered: bool = True) -> Floats:
        """From b × β of step `stop` to that of `first`. Rows of `kept`, if any, get each β, times b if `entered`."""
        column, peaks = handed.copy(), self._peaks[first:stop]
        loops().sweep(self.costs, self.moves, first, stop, column, peaks, kept[: stop - first], entered)
        return column

    def back_to(self, step: int) -> Floats:
        """b × β of this step, or the end weights if it is past the last."""
        column = self.end
        for stop in tracked("adding floats", range(self._trellis.n_steps, step, -self._length)):
            column = self.run(max(stop - self._length, step), stop, _NOT_KEPT, column)
        return column

    def table(self) -> BackwardTable:
        return BackwardTable(self.costs, self.run, self.end, self._length)

    def empty_blocks(self, stage: str) -> Iterator[Block]:
        for first in tracked(stage, range(0, self._trellis.n_steps, self._length)):
            yield Block(first, min(first + self._length, self._trellis.n_steps), _NOT_KEPT)

    def error(self, top: float) -> float:
        """E: how far off the log is, for a sum over paths whose largest product has this binary exponent."""
        n_steps, n_states = self._trellis.n_steps, self._trellis.n_states
        log_of_path_count = math.log(n_states) + (n_steps - 1) * math.log(self._most_added)
        size = log_of_path_count - (top - 2) * math.log(2)
        if size > self.moves.cap / 2:
            return math.inf
        of_a_step = 2 * self._term_error + (self._most_added + 80) * UNIT
        error = 1.01 * (COST_ERROR * (size + 64) + (n_steps + 1) * of_a_step + (2 * n_states + 400) * UNIT)
        return error if error <= LARGEST_ERROR else math.inf

    def taken_off(self, steps: slice, moves: slice) -> Fraction:
        """The exact sum of what was taken off the likelihoods of some steps, and off the moves out of some."""
        trellis = self._trellis
        _, transition, likelihood, _ = self.shifted
        taken, out_of = Fraction(0), range(trellis.n_steps - 1)[moves]
        if out_of:
            taken = _sum_of_bests(transition, out_of) if trellis.per_move else _sum_of_bests(transition) * len(out_of)
        if likelihood.taken_off:
            uses = np.bincount(trellis.rows_of(np.arange(trellis.n_steps)[steps]), minlength=len(likelihood.logs))
            taken += sum(top * int(uses[row]) for row, top in likelihood.taken_off.items())
        peaks = self._peaks[steps]
        if np.abs(peaks).sum() < 2.0**52:  # they are whole numbers, so this sum is exact
            return taken + int(peaks.sum())
        return taken + exact_sum(peaks, np.ones(len(peaks), np.int64))


def _sum_of_bests(table: ShiftedLogs, rows: range = range(1)) -> Fraction:
    """What was taken off these rows of a table."""
    bests = row_max(table.logs[rows.start : rows.stop])
    of_floats = Fraction(bests.item()) if len(bests) == 1 else exact_sum(bests, np.ones(len(bests), np.int64))
    return of_floats + sum(top for row, top in table.taken_off.items() if row in rows)
