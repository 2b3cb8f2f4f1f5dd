"""What an answer loses against a better path, and whether a tolerance allows it.

A *stretch* runs from leaving the better path to rejoining it.
"""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.arithmetic.table import LARGEST_FLOAT, LOG_ERROR, nearest_float
from hmm_verify.exact.arithmetic.weight import Weight
from hmm_verify.exact.base.arrays import Floats, Ints, quiet_floats
from hmm_verify.exact.lattice.factors import Factors

from ...model.checked import Lattice
from ...model.policy import UNIT_ROUNDOFF, Tolerance
from ..algorithms.choice import algorithms_on
from ..algorithms.interface import Algorithms, Stretches

AUTO_CAP = Fraction(1, 10)
"""Large sums would blind `auto`, so it never allows one stretch more nats than this."""


class Allowed(NamedTuple):
    """What rounding is allowed over one stretch. For display only."""

    stretch: int
    nats: Fraction


@dataclass(frozen=True, eq=False)
class Loss:
    """Both paths must be possible, and must differ."""

    lattice: Lattice
    best: Ints
    answer: Ints
    precision: str
    _sweeps: dict[tuple[str, bool], bool] = field(default_factory=dict, repr=False)
    _allowed: dict[str, Floats] = field(default_factory=dict, repr=False)

    @cached_property
    def stretches(self) -> tuple[Stretches, Stretches]:
        """Of the better path, and of the answer."""
        return self._algorithms.stretches(self.best, self.answer)

    @cached_property
    def ratio(self) -> Factors:
        """best / answer."""
        return self._ratio(*(own.moves for own in self.stretches))

    @cached_property
    def sign(self) -> int:
        """Exactly that of the log of `ratio`. All else here is for a loss above 0."""
        return self._compared_with(Fraction(0))

    @cached_property
    def typical_size(self) -> Fraction:
        return self._algorithms.typical_size(self.best)

    @property
    def cap(self) -> Fraction:
        """The most that `auto` allows one stretch."""
        return AUTO_CAP * self.typical_size

    def stretch_ratio(self, stretch: int) -> Factors:
        return self._ratio(*(own.moves_in(stretch) for own in self.stretches))

    @quiet_floats
    def passes(self, tolerance: Tolerance) -> bool:
        losses, errors = self._estimates
        if (losses < -errors).any():
            raise RuntimeError("an answer beats the path that hmm-verify found optimal")
        if tolerance == "auto":
            return self._stretch_over_cap is None and self.passes(self.precision)
        if isinstance(tolerance, str):
            return self._could_sweep(tolerance, forwards=True) or self._could_sweep(tolerance, forwards=False)
        return not self.is_over(tolerance)

    def is_over(self, nats: Fraction) -> bool:
        """Whether the whole loss is more than this."""
        return nats == 0 or self._compared_with(nats) > 0

    @quiet_floats
    def worst_stretch(self, tolerance: Tolerance) -> int:
        """The one that is furthest over what rounding allows it, or least within; or else the one that loses most."""
        if tolerance == "auto" and self._stretch_over_cap is not None:
            return self._stretch_over_cap
        losses, _ = self._estimates
        shares = losses / self._allowances(tolerance) if isinstance(tolerance, str) else losses
        return int(np.nan_to_num(shares, nan=np.inf).argmax())

    def allowed(self, tolerance: str, capped: bool = True) -> Allowed:
        stretch = self.worst_stretch(tolerance)
        nats = Fraction(float(self._allowances(tolerance)[stretch]))
        return Allowed(stretch, min(nats, self.cap) if capped and tolerance == "auto" else nats)

    @quiet_floats
    def _allowances(self, tolerance: str) -> Floats:
        """By stretch. They cost a sweep for each path."""
        float_type = self.precision if tolerance == "auto" else tolerance
        if float_type not in self._allowed:
            forwards = self._could_sweep(float_type, True) or not self._could_sweep(float_type, False)
            by_move = self._algorithms.allowances(self.best, self.answer, UNIT_ROUNDOFF[float_type], forwards)
            sides = zip(by_move, self.stretches, strict=True)
            nats = sum(np.add.reduceat(each[own.moves], own.starts) for each, own in sides)
            self._allowed[float_type] = np.minimum(nats, LARGEST_FLOAT)
        return self._allowed[float_type]

    @quiet_floats
    def _compared_with(self, nats: Fraction) -> int:
        """Exactly the sign of the whole loss less this."""
        losses, errors = self._estimates
        over = _clearly_over(losses.sum(), errors.sum(), nearest_float(nats))
        if np.isnan(over):
            return _sign_against(self.ratio, nats)
        return 1 if over else -1

    def _could_sweep(self, float_type: str, forwards: bool) -> bool:
        """Whether a correct decoder that sweeps this way in this type could have given the answer."""
        if (float_type, forwards) not in self._sweeps:
            could = self._algorithms.could_return(self.answer, UNIT_ROUNDOFF[float_type], forwards)
            self._sweeps[float_type, forwards] = could
        return self._sweeps[float_type, forwards]

    @cached_property
    @quiet_floats
    def _stretch_over_cap(self) -> int | None:
        over = _clearly_over(*self._estimates, nearest_float(self.cap))
        if (over == 1).any():
            return int((over == 1).argmax())
        for stretch in np.flatnonzero(np.isnan(over)).tolist():
            if _sign_against(self.stretch_ratio(stretch), self.cap) > 0:
                return int(stretch)
        return None

    @cached_property
    def _algorithms(self) -> Algorithms:
        return algorithms_on(self.lattice)

    def _ratio(self, best_moves: Ints, answer_moves: Ints) -> Factors:
        return self._algorithms.factors(self.best, best_moves) / self._algorithms.factors(self.answer, answer_moves)

    @cached_property
    @quiet_floats
    def _estimates(self) -> tuple[Floats, Floats]:
        """Each stretch's loss in floats, and a bound on its error.

        Each of n logs is off by at most LOG_ERROR × (|log| + 1), and adding them in any order by n × 2^-52 × Σ|log|.
        """
        losses, sizes = np.zeros((2, len(self.stretches[0].starts)))
        for sign, path, own in zip((1, -1), (self.best, self.answer), self.stretches, strict=True):
            move_logs, move_sizes = np.zeros((2, len(own.moves)))
            for _, moves, logs in self._algorithms.terms(path, own.moves):
                move_logs[moves] += logs
                move_sizes[moves] += np.abs(logs) + 1
            losses += sign * np.add.reduceat(move_logs, own.starts)
            sizes += np.add.reduceat(move_sizes, own.starts)
        n_terms = 2 * sum(len(own.moves) for own in self.stretches)
        return losses, np.where(sizes < 1e300, (2 * LOG_ERROR + n_terms * 2.0**-52) * sizes, np.inf)


def size_of_terms(lattice: Lattice, path: Ints) -> Fraction:
    """Σ|log weight| along a possible path."""
    return sum((_sum(np.abs(terms.logs)) for terms in algorithms_on(lattice).terms(path)), Fraction(0))


@quiet_floats
def _sum(sizes: Floats) -> Fraction:
    total = float(sizes.sum())
    return Fraction(total) if total < np.inf else Fraction(float((sizes * 2.0**-64).sum())) * 2**64


@quiet_floats
def _clearly_over(losses: Floats, errors: Floats, allowances: Floats | float) -> Floats:
    """1 where a loss is surely over its allowance, 0 where it is surely not, and NaN where floats may not decide."""
    margins = errors + 1e-12 * np.abs(allowances)
    return np.where(np.abs(losses - allowances) > margins, losses > allowances, np.nan)


def _sign_against(ratio: Factors, nats: Fraction) -> int:
    weight, limit = ratio.weight, Weight(Fraction(1), nats)
    return 0 if weight == limit else 1 if weight > limit else -1
