"""By how much a correct float k-best decoder can put one path ahead of a better one.

"What rounding can explain in a list", in docs/ranking.md, has the allowance, its terms and its proof. It is written
here for a decoder that sweeps from the first step. One that sweeps from the last is its mirror image.
"""

import math
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..arithmetic.table import Table
from ..base.arrays import Flags, Floats, Ints, n_shared, quiet_floats, row_max
from ..best import bound, floats
from ..best.rounding import OWN_ROUNDING, ROUNDINGS
from ..lattice.factors import Factors
from ..lattice.ties import TIE_RULES
from ..lattice.trellis import Moves, Trellis, differing_layers
from . import ranked
from .usual import usual_shift

_EARLY_STEPS = 4, 16, 64, 256


class _Sums(NamedTuple):
    """What one path adds up, with an entry for each of the T+1 layers."""

    running: Floats  # the sum of its terms so far
    negative: Floats  # N: the same of the sizes of its negative terms
    sizes: Floats  # |a| + |b|, of the layer's own terms


class ListRounding:
    """For a decoder that sweeps in one direction, in a type with this unit roundoff."""

    @quiet_floats
    def __init__(self, trellis: Trellis, unit: Fraction, forwards: bool) -> None:
        mirrored = trellis.mirrored()
        self._trellis, mirror = (trellis, mirrored) if forwards else (mirrored, trellis)
        self._unit, self._forwards = float(unit), forwards
        self._n_moves = np.arange(1, trellis.n_steps + 2)
        self._gained = _peaks(self._trellis).cumsum() + 8 * self._unit * self._n_moves
        blocks = floats.sweep_of(mirror).blocks("testing for rounding")
        self._best_so_far = np.concatenate([row_max(-block.table) for block in blocks])[::-1]

    @quiet_floats
    def allowance(self, listed: Ints, rival: Ints) -> Fraction:
        """The most nats by which `rival` can be better, if the decoder put `listed` first. They must be possible."""
        if not self._forwards:
            listed, rival = listed[::-1], rival[::-1]
        u, ours, theirs = self._unit, self._sums(listed), self._sums(rival)
        growth = np.minimum(2, 1 + 5 * u * self._n_moves)
        # `listed` ended no lower than `rival`, so its own large terms cannot earn it more.
        largest = growth[-1] * (theirs.negative[-1] + self._gained[-1])
        sizes = np.minimum(growth * (np.maximum(ours.negative, theirs.negative) + self._gained), largest)
        for_sums = float(ROUNDINGS) * u * (sizes + 1)
        drift = (self._n_moves + 1) * for_sums

        behind = np.append(self._best_so_far - np.minimum(ours.running, theirs.running)[:-1] + 4 * drift[:-1], 0)
        if_rescaled = float(ROUNDINGS) * u * (_before(behind) + behind + ours.sizes + 1)

        differs = differing_layers(listed, rival)
        is_steady = _in_one_binade(ours, theirs, 2 * drift)
        is_steady[differs] = False
        keeps_gap = is_steady & np.append(False, is_steady[:-1])
        allowed = 2 * np.where(keeps_gap, np.minimum(for_sums, if_rescaled), for_sums)
        allowed[differs] += 2 * u * (ours.sizes + theirs.sizes + 4)[differs]
        nats = float(allowed[n_shared(listed, rival) :].sum()) * OWN_ROUNDING
        return Fraction(nats if math.isfinite(nats) else 0)  # sums that overflow explain nothing

    @quiet_floats
    def usual_allowance(self, listed: Ints, rival: Ints) -> Fraction:
        """An estimate of the same, from the sums that the two paths really have."""
        if not self._forwards:
            listed, rival = listed[::-1], rival[::-1]
        both, differs = (self._sums(listed), self._sums(rival)), differing_layers(listed, rival)
        terms = np.array([path.sizes for path in both])
        sums = np.array([np.abs(_before(path.running)) for path in both]) + terms
        behind = np.append(self._best_so_far - np.minimum(*(path.running[:-1] for path in both)), 0)
        rescaled = _before(behind) + behind + terms.max(axis=0)
        parted = slice(n_shared(listed, rival), None)
        sums_apart = np.maximum(sums, 2 * rescaled)[:, differs]
        return usual_shift(self._unit, sums_apart, terms[:, differs], sums[:, parted].max(), rescaled[parted])

    def could_keep(self, listed: Ints, count: int) -> bool:
        """False if it is proved that a decoder which keeps `count` ways to each state drops this possible path early.

        There its sums are small, so this can fail a path to which the whole length allows nearly anything.
        """
        path = listed if self._forwards else listed[::-1]
        beginnings = (path[: step + 1] for step in _EARLY_STEPS if step < len(path) - 1)
        return not any(self._is_crowded_out(beginning, count) for beginning in beginnings)

    def _is_crowded_out(self, beginning: Ints, count: int) -> bool:
        """Whether `count` other ways to its last state are each better by more than rounding explains."""
        must_end = Table((np.arange(self._trellis.n_states) == beginning[-1]).astype(np.float64), is_log=False)
        trellis = replace(self._trellis.first_steps(len(beginning)), end=must_end)
        rounding, own = ListRounding(trellis, Fraction(self._unit), True), Factors.of(trellis, Moves.along(beginning))
        # If there are fewer ways than that, this beginning is one of them.
        for rival in reversed(ranked.best_paths(trellis, count, TIE_RULES["lex-min"])):
            if np.array_equal(rival, beginning):
                return False
            if (Factors.of(trellis, Moves.along(rival)) / own).precise_log <= rounding.allowance(beginning, rival):
                return False
        return True

    def _sums(self, path: Ints) -> _Sums:
        totals, sizes, negative = np.zeros((3, len(path) + 1))
        for cells in self._trellis.cells(Moves.along(path)):
            logs = cells.logs
            totals[cells.moves] += logs
            sizes[cells.moves] += np.abs(logs)
            negative[cells.moves] += np.maximum(-logs, 0)
        return _Sums(totals.cumsum(), negative.cumsum(), sizes)


def _peaks(trellis: Trellis) -> Floats:
    """For each layer, the sum of its tables' largest positive terms."""
    trellis = trellis.without_unread_columns()
    tables = zip(trellis.tables, bound.row_widths(trellis), strict=True)
    rows = [table.logs.reshape(-1, width) for table, width in tables]
    start, transition, likelihood, end = (np.maximum(row_max(own), 0) for own in rows)
    peaks = np.append(trellis.by_step(likelihood), end)
    peaks[:1] += start
    peaks[1:-1] += transition
    return peaks


def _in_one_binade(ours: _Sums, theirs: _Sums, error: Floats) -> Flags:
    """Whether all the sums that a shared move makes, for both paths, lie between the same two powers of 2."""
    reach = ours.sizes + _before(np.maximum(ours.sizes, theirs.sizes)) + error
    lowest = np.minimum(ours.running, theirs.running) - reach
    highest = np.maximum(ours.running, theirs.running) + reach
    is_between: Flags = (lowest * highest > 0) & (np.frexp(lowest)[1] == np.frexp(highest)[1])
    return is_between


def _before(by_layer: Floats) -> Floats:
    return np.append(0.0, by_layer[:-1])
