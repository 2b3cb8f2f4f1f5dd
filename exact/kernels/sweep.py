"""Tables that are swept from the last step back. A large one is kept only at checkpoints, and swept again in blocks.

A sweep is deterministic, so a block that is done again has the very same floats, and no proof need tell the difference.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.progress import advance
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
        self._n_steps, self._fill = costs.n_steps, fill
        self.is_whole = costs.n_steps * end.size <= max(MOST_CELLS_KEPT, costs.logs.size)
        if not self.is_whole:
            block_length = max(math.isqrt(costs.n_steps), min(block_length, MOST_CELLS_KEPT // 128 // end.size))
        self.block_length = block_length
        self._firsts = range(0, costs.n_steps, block_length)
        self._rows = np.empty((costs.n_steps if self.is_whole else block_length + 1, *end.shape))
        self._checkpoints = [end] * len(self._firsts)  # what each block is handed
        self._in_hand = 0  # the block that `_rows` holds, if it is not whole
        for number in reversed(range(len(self._firsts))):
            advance("sweeping in floats", len(self._firsts) - 1 - number, len(self._firsts))
            self._checkpoints[number], end = end, self._sweep(number, end)

    def column(self, step: int) -> Floats:
        number, offset = divmod(step, self.block_length)
        column: Floats = self._block(number).table[offset].copy()
        return column

    def blocks(self, stage: str, first_step: int = 0) -> Iterator[Block]:
        """The whole table from this step on, in order. `stage` says what it is for."""
        for number in range(first_step // self.block_length, len(self._firsts)):
            advance(stage, number, len(self._firsts))
            first, stop, table = self._block(number)
            skipped = max(first_step - first, 0)
            yield Block(first + skipped, stop, table[skipped:])

    def _place(self, number: int) -> Block:
        """With the spare row."""
        first = self._firsts[number]
        stop = min(first + self.block_length, self._n_steps)
        rows = self._rows[first:] if self.is_whole else self._rows
        return Block(first, stop, rows[: min(stop + 1, self._n_steps) - first])

    def _sweep(self, number: int, handed: Floats) -> Floats:
        self._in_hand = number
        return self._fill(*self._place(number), handed)

    def _block(self, number: int) -> Block:
        if not self.is_whole and self._in_hand != number:
            self._sweep(number, self._checkpoints[number])
        first, stop, rows = self._place(number)
        return Block(first, stop, rows[: stop - first])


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
