"""By how much real k-best decoders shift the gap between two paths. See "What auto allows" in docs/ranking.md.

This is an estimate. It only ever makes `auto` stricter than the proved allowance.
"""

import math
from fractions import Fraction

import numpy as np

from ..base.arrays import Floats, quiet_floats

_SPACINGS_AFTERWARDS = 3
_SIGMAS = 4


@quiet_floats
def usual_shift(unit: float, sums_apart: Floats, terms_apart: Floats, largest_sum: float, rescaled: Floats) -> Fraction:
    """In nats, for a type with this unit roundoff.

    For each move that only one of the paths makes, `sums_apart` has the size of its sums, and `terms_apart` that of its
    terms. `largest_sum` is the largest size of a sum once they have parted. `rescaled` has the size of the sums of each
    move from then on, in a decoder that keeps its best at 0.
    """
    apart = (_spacings(sums_apart, unit) + 2 * unit * (terms_apart + 2)).sum()
    afterwards = _SPACINGS_AFTERWARDS * _spacings(np.array(largest_sum), unit)
    nats = float(apart + afterwards + _SIGMAS * 2 * unit * np.linalg.norm(rescaled + 1))
    return Fraction(nats if math.isfinite(nats) else 0)


def _spacings(sizes: Floats, unit: float) -> Floats:
    spacings: Floats = np.ldexp(unit, np.frexp(sizes)[1])
    return spacings
