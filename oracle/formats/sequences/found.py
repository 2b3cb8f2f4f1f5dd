"""What an observations file was found to hold."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hmm_verify.exact.base.arrays import Ints

from ...base import limits
from ...base.errors import InputError
from ..cells import Row
from ..readings import Reading
from .alphabet import Alphabet, UnknownToken

ADVICE = "write it as a JSON list"


@dataclass(frozen=True, eq=False)
class Sequences:
    indices: list[Ints]  # from 0, or UNOBSERVED
    names: list[str] | None = None
    may_count_from_one: bool = False  # they were numbers, read from 0, and none was 0

    def same_as(self, other: "Sequences") -> bool:
        return len(self.indices) == len(other.indices) and all(map(np.array_equal, self.indices, other.indices))


def look_up(groups: Iterable[list[Row]], alphabet: Alphabet, form: str, place: str = "line") -> Reading[Sequences]:
    """A sequence from the tokens of each group of rows."""
    groups = list(groups)
    limits.SEQUENCES.check(len(groups))
    tokens = [[cell for row in rows for cell in row.cells] for rows in groups]
    try:
        meanings, are_numbers = alphabet.meanings(token for sequence in tokens for token in sequence)
    except UnknownToken as error:
        row = next(row for rows in groups for row in rows if error.token in row.cells)
        item = f", item {row.cells.index(error.token) + 1}" if len(row.cells) > 1 else ""
        raise InputError(f"{place} {row.line}{item}: {error}") from None
    indices = [np.fromiter(map(meanings.__getitem__, sequence), np.int64, len(sequence)) for sequence in tokens]
    form += f", numbered from {alphabet.base}" if are_numbers else ", by name"
    lacks_zero = are_numbers and alphabet.base == 0 and 0 not in meanings.values()
    return Reading(Sequences(indices, may_count_from_one=lacks_zero), form, ADVICE)
