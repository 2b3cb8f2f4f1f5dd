"""What the instances made of log scores share."""

from collections.abc import Iterator

import numpy as np

from hmm_verify.exact.base.arrays import Floats

_SMALL_TABLE = 40  # entries; a larger table is not simplified one entry at a time


def written_digits(*tables: Floats) -> int:
    """The significant digits that it takes to write the finite scores."""
    total = 0
    for table in tables:
        scores, counts = np.unique(table[np.isfinite(table)], return_counts=True)
        for score, count in zip(scores.tolist(), counts.tolist(), strict=True):
            digits = repr(abs(score)).partition("e")[0].replace(".", "")
            total += count * len(digits.strip("0"))
    return total


def rounder_tables(table: Floats) -> Iterator[Floats]:
    """All zeros, then with fewer significant digits, then with one entry at 0."""
    yield np.zeros_like(table)
    scores, places = np.unique(table, return_inverse=True)
    for digits in 1, 2, 3, 6:
        rounded = np.array([float(f"{score:.{digits}g}") for score in scores.tolist()])
        yield rounded[places].reshape(table.shape)
    if table.size <= _SMALL_TABLE:
        for place in np.flatnonzero(table):
            simpler = table.copy()
            simpler.flat[place] = 0
            yield simpler
