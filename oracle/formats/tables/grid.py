"""One reading of a table file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.base.arrays import Array, quiet_floats

from ...model.frames import Labels
from ...model.tables import read_table
from ..cells import are_integers, count_up
from ..row_sums import sums_to_one

_AUTOMATIC_LABEL = re.compile(r"(?:V|X|x|Var|[Cc]olumn[ _]?)([0-9]+)|\[,?([0-9]+),?\]")


@dataclass(frozen=True, eq=False)
class Grid:
    values: Array  # two axes, of the numbers' texts or of an npy file's own numbers
    rows: Labels | None
    columns: Labels | None
    how: str  # in words, for the user
    is_triples: bool = False
    titles: tuple[str, ...] = ()  # the lines above the table that were skipped
    headings: tuple[str, str] = ("", "")  # what the file calls its rows, and its columns

    def transposed(self) -> "Grid":
        return replace(self, values=self.values.T, rows=self.columns, columns=self.rows, headings=self.headings[::-1])

    def same_as(self, other: "Grid") -> bool:
        return (self.rows, self.columns) == (other.rows, other.columns) and np.array_equal(self.values, other.values)

    def rows_sum_to_one(self, is_log: bool) -> bool:
        return all(sums_to_one(_table(rows, is_log)) for rows in (self.values[:1], self.values))

    @quiet_floats
    def last_column_is_a_sum(self) -> bool:
        """Of the others, as they are written."""
        rows = (_table(row, is_log=True).logs for row in self.values)
        return self.values.shape[1] > 2 and all(abs(row[:-1].sum() - row[-1]) <= abs(row[-1]) / 1000 for row in rows)


def _table(values: Array, is_log: bool) -> Table:
    return read_table("log_table" if is_log else "table", values, set())


def positions_of(labels: Iterable[str], among: Labels) -> list[int]:
    positions = {label: position for position, label in enumerate(among)}
    return [positions[label] for label in labels]


def in_number_order(labels: Labels) -> Labels:
    """Sorted if they are all numbers, and otherwise as they are."""
    return tuple(sorted(labels, key=int)) if are_integers(labels) else labels


def are_numbering(labels: Labels) -> bool:
    """Whether they are the numbers from 0, or from 1, in any order."""
    return count_up(in_number_order(labels))


def are_automatic(labels: Labels) -> bool:
    """Whether they are what a program writes for want of names, such as 0, 1, 2 or V1, V2, V3."""
    matches = [_AUTOMATIC_LABEL.fullmatch(label) for label in labels]
    return count_up(labels) or count_up([match[1] or match[2] if match else "" for match in matches])
