"""Steps at which nothing was observed. They read one more row of the likelihoods, which is 1 for every state."""

from fractions import Fraction

import numpy as np

from hmm_verify.exact.arithmetic.numerals import Numerals
from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.base.arrays import Ints, smallest

UNOBSERVED = -1


def with_row_for_unobserved(by_symbol: Table, observations: Ints) -> tuple[Table, Ints]:
    """A trellis's `likelihood` and `observations`, from observations that may be UNOBSERVED."""
    if smallest(observations) != UNOBSERVED:
        return by_symbol, observations
    one = Fraction(0 if by_symbol.is_log else 1)
    palette = by_symbol.palette
    key: float
    if palette is None:
        key = float(one)
    elif (found := next((key for key in _keys_near_one(by_symbol) if palette[key] == one), None)) is not None:
        key = found  # equal weights keep equal keys
    else:
        key = len(palette)
        palette = palette.followed_by([one]) if isinstance(palette, Numerals) else (*palette, one)
    keys = np.vstack([by_symbol.keys, np.full_like(by_symbol.keys[0], key)])
    rows = np.where(observations == UNOBSERVED, len(by_symbol.keys), observations)
    return Table(keys, by_symbol.is_log, palette, by_symbol.typed_as_fractions), rows


def _keys_near_one(table: Table) -> list[int]:
    keys: list[int] = np.unique(table.keys[np.abs(table.logs) < 1e-9]).tolist()
    return keys
