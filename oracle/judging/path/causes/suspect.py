"""A failed path beside an optimal one. Comparing the two rules most faults out without a sweep."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hmm_verify.exact.base.arrays import Flags, Floats, Ints
from hmm_verify.exact.lattice.trellis import Moves, Trellis

from ....model.checked import CheckedProblem
from ...algorithms.interface import Stretches
from ...algorithms.on_trellis import OnTrellis
from .replay import Replay, Trace


@dataclass(frozen=True, eq=False)
class Suspect:
    problem: CheckedProblem
    model: Replay
    path: Ints
    best: Ints

    @cached_property
    def stretches(self) -> Stretches:
        return OnTrellis(self.model.trellis).stretches(self.path, self.best)[0]

    @property
    def layers(self) -> Ints:
        """Of all the stretches."""
        return self.stretches.moves

    @cached_property
    def trace(self) -> Trace | None:
        """None unless the path follows the true back-pointers."""
        return self.model.trace(self.path[1:], self.path[:-1])

    def gains(self, trellis: Trellis) -> Floats:
        """In each of `layers`, the path's log weight less that of `best`."""
        return layer_logs(trellis, self.path, self.layers) - layer_logs(trellis, self.best, self.layers)

    def lost_stretches(self, trellis: Trellis) -> Flags:
        """Whether the path is clearly worse than `best`, in each stretch."""
        if not len(self.layers):
            return np.zeros(0, np.bool_)
        lost: Flags = np.add.reduceat(self.gains(trellis) + self.model.slack, self.stretches.starts) < 0
        return lost

    def solves(self, model: Replay) -> bool:
        """Whether a correct solver of that other problem could return the path."""
        # If no path is possible there, a solver may return a worse one than `best`.
        if self.lost_stretches(model.trellis).any() and is_possible(model.trellis, self.best):
            return False
        return model.could_return(self.path)


def layer_logs(trellis: Trellis, path: Ints, layers: Ints) -> Floats:
    """The log weight of a path's move in each of these layers, with the likelihood of the state that it enters."""
    logs = np.zeros(len(layers))
    for cells in trellis.cells(Moves.along(path, layers)):
        logs[cells.moves] += cells.logs
    return logs


def is_possible(trellis: Trellis, path: Ints) -> bool:
    return all(cells.logs.min(initial=0) > -np.inf for cells in trellis.cells(Moves.along(path)))
