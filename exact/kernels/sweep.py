"""Tables that are swept from the last step back. A large one is kept only at checkpoints, and swept again in blocks.

A sweep is deterministic, so a block that is done again has the very same floats, and no proof need tell the difference.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.progress import tracked
from . import kernel
from .costs import Costs

MOST_CELLS_KEPT = 1 << 23
"""The table is kept whole up to this size, or if it is no larger than the likelihoods, which are held anyway."""


class Block(NamedTuple):
    first: int
    stop: int
    table: Floats  # a row for each of these steps; it may be overwritten when another block is asked for


Fill = Callable[[int, int, Floats, Floats], Floats]
"""Given `first`, `stop`, rows to fill, and what step `stop` hands back, it returns what step `first` hands back.

Unless these are the last steps, there is a spare row after those that it must fill.
"""


class BackwardTable:
    """A row for each step. `end` is what the last step is handed, and has a row's shape."""

    def __init__(self, costs: Costs, fill: Fill, end: Floats, block_length: int) -> None:
        n_steps = costs.n_steps
        self.is_whole = n_steps * end.size <= max(MOST_CELLS_KEPT, costs.logs.size)
        if not self.is_whole:
            block_length = max(math.isqrt(n_steps), min(block_length, MOST_CELLS_KEPT // 128 // end.size))
        self._n_steps, self._fill, self._length = n_steps, fill, block_length
        self._rows = np.empty((n_steps if self.is_whole else block_length + 1, *end.shape))
        self._checkpoints = {}  # what each block is handed, by its first step
        for first in tracked("sweeping in floats", range(0, n_steps, block_length)[::-1]):
            self._checkpoints[first], end = end, self._sweep(first, end)

    def column(self, step: int) -> Floats:
        column: Floats = self._rows_of(step, step + 1)[0].copy()
        return column

    def blocks(self, stage: str, first_step: int = 0) -> Iterator[Block]:
        """The whole table from this step on, in order. `stage` says what it is for."""
        for first in tracked(stage, range(first_step - first_step % self._length, self._n_steps, self._length)):
            first, stop = max(first, first_step), min(first + self._length, self._n_steps)
            yield Block(first, stop, self._rows_of(first, stop))

    def _rows_of(self, first: int, stop: int) -> Floats:
        """For steps of one block."""
        if not self.is_whole and (block := first - first % self._length) != self._offset:
            self._sweep(block, self._checkpoints[block])
        return self._rows[first - self._offset : stop - self._offset]

    def _sweep(self, first: int, handed: Floats) -> Floats:
        self._offset = 0 if self.is_whole else first  # the step that `_rows` begins with
        stop = min(first + self._length, self._n_steps)
        rows = self._rows[first - self._offset : min(stop + 1, self._n_steps) - self._offset]
        return self._fill(first, stop, rows, handed)


class BackwardSweep(BackwardTable):
    """`onward[t][i]`: the least cost of being in state i at step t and going on to the end."""

    def __init__(self, costs: Costs, bounding: bool, loop: Callable[..., float] | None = None) -> None:
        """`loop` takes the place of the kernel's `sweep`."""
        floors = {}

        def fill(first: int, stop: int, rows: Floats, handed: Floats) -> Floats:
            rows[stop - first :] = handed  # the kernel reads it from the spare row
            floors[first] = (loop or kernel.loops.sweep)(costs, rows, first, stop, bounding)
            return np.array(rows[0])

        super().__init__(costs, fill, costs.end, kernel.block_length(costs))
        self.costs = costs
        self.floors: float = sum(floors.values())  # what a bounding sweep took off the columns
        self.first_column = self.column(0)
        self.first_sums: Floats = costs.start + self.first_column

    def follow(self, first_state: int, greatest: bool, first_step: int = 0) -> tuple[Ints, float]:
        """The path that takes the cheapest move from this state and step on, and the sum of `onward` along it."""
        path = np.zeros(self.costs.n_steps, np.int32)
        path[first_step] = first_state
        total = float(self.column(first_step)[first_state])
        for first, stop, table in self.blocks("following the best moves", first_step + 1):
            total += kernel.loops.follow(self.costs, table, first, stop, path, greatest)
        return path, total
