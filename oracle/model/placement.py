"""Where a problem's tables lie in the arrays that it was built from, so that a gradient can be laid out like those."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.base.arrays import Array, Flags, Floats, Ints


class TableForm(NamedTuple):
    """Of a table as it was given."""

    shape: tuple[int, ...]
    names: tuple[tuple[str, ...] | None, ...] = ()  # along its last axes, where the problem has any

    @property
    def axis_names(self) -> list[tuple[str, ...] | None]:
        return [*[None] * (len(self.shape) - len(self.names)), *self.names]


class Slot(NamedTuple):
    """A table's place in an array. The problem's *part* of that is its row of a batch, or else the whole."""

    shape: tuple[int, ...]  # of the array
    batch_axis: int | None = None
    row: int = 0
    within: tuple[slice | Ints, ...] = ()  # the index of the table in the part. The rest is padding

    @property
    def part_shape(self) -> tuple[int, ...]:
        return tuple(size for axis, size in enumerate(self.shape) if axis != self.batch_axis)


class Reads(NamedTuple):
    """Some of a graph's edges, each of which takes its weight from one cell of a table."""

    shape: tuple[int, ...]  # of the table
    first_edge: int  # the others follow it
    cells: Ints  # as flat indices
    factors: Floats | float = 1.0  # the derivative of each edge's log weight by its cell

    def gathered(self, by_edge: Array) -> Array:
        """For each cell, the sum of its edges' numbers times their factors. Exact numbers stay exact."""
        own, found = by_edge[self.first_edge : self.first_edge + len(self.cells)], np.zeros(self.shape, by_edge.dtype)
        if np.any(self.factors != 1):
            own = own * (np.frompyfunc(Fraction, 1, 1)(self.factors) if own.dtype == object else self.factors)
        np.add.at(found.reshape(-1), self.cells, own)
        return found


@dataclass(frozen=True, eq=False)
class Placement:
    """How the gradient by one array follows from a problem's counts."""

    table: str  # the name of the counts
    slot: Slot
    reads: Reads | None = None  # if those are of edges, and not laid out like what lies in the slot
    logits: Table | None = None  # what lies in the slot, if the weights are its log-softmax along the last axis

    def of_frames(self, first: int, stop: int) -> "Placement":
        """A transducer's, for an array of only these frames. Its edges are in the order of their frames."""
        assert self.reads and self.logits
        logits, frame_size = self.logits.rearranged(self.logits.keys[first:stop]), self.logits.keys[0].size
        begin, end = self.reads.cells.searchsorted([first * frame_size, stop * frame_size]).tolist()
        reads = Reads(
            logits.keys.shape, self.reads.first_edge + begin, self.reads.cells[begin:end] - first * frame_size
        )
        shape = list(self.slot.shape)
        shape[1 if self.slot.batch_axis == 0 else 0] = stop - first
        slot = self.slot._replace(shape=tuple(shape), within=tuple(map(slice, logits.keys.shape)))
        return replace(self, slot=slot, reads=reads, logits=logits)

    def mark_read(self, part: Flags) -> None:
        """Cells that no edge reads are padding too."""
        is_read = np.full(self.reads.shape, False) if self.reads and not self.logits else np.array(True)
        if self.reads and is_read.ndim:
            is_read.flat[self.reads.cells] = True
        part[self.slot.within] |= is_read
