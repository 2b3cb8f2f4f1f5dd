"""What an allowance needs to know about a problem. The terms are those of docs/sums-rounding.md."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.base.arrays import Floats, quiet_floats

SMALLEST_CELL = 0.01
"""A smaller probability or count is allowed as much as this one."""

_CLOSE_TOGETHER = 16  # times closer than the spacing
_NEGLIGIBLE = 1e-6


class Losses(NamedTuple):
    """The largest that any of the replayed solvers had, at any step."""

    total: float = 0  # in nats
    cell: float = 0  # in nats, once each row is divided by its sum
    row: float = 0  # the sum of a row's errors, likewise
    largest_sum: float = 0  # the size of a step's forward or backward values, averaged by their posteriors
    guessed_total: float = 0  # in place of `total`, where nothing could be replayed

    @classmethod
    def largest(cls, found: list["Losses"]) -> "Losses":
        """Sums that overflow explain nothing."""
        return cls(*np.nan_to_num(found, posinf=0).max(axis=0).tolist())


class WorstCase(NamedTuple):
    n_roundings: int  # R: the most that one path's weight meets
    growth: float  # G: the most that the log of a sum can rise
    n_states: int  # K


class Profile(ABC):
    """For a problem in which some path is possible. Only `worst_case` is proved; the rest are estimates."""

    @abstractmethod
    def worst_case(self) -> WorstCase: ...

    @property
    @abstractmethod
    def work(self) -> int:
        """Of one sweep over the whole problem."""

    @abstractmethod
    def replayed_losses(self, log_total: float, float_type: str, most_work: int) -> Losses:
        """Of a forward and a backward sweep in logs, with each way of summing, against the same in float64."""

    @abstractmethod
    def counted_logs(self) -> Iterator[tuple[Floats, Floats]]:
        """Each table's logs, and their expected counts."""

    def fewest_repeats(self) -> float:
        """A lower bound on `repeats` that needs no counts."""
        return 0

    @quiet_floats
    def repeats(self, spacing: float) -> float:
        """Σ c², where each c is the expected count of one log, which is rounded the same way each time it is added.

        So are logs that are far closer together than the type's `spacing`, and they count as one.
        """
        total, width = 0.0, spacing / _CLOSE_TOGETHER
        for logs, counts in self.counted_logs():
            used = (counts > _NEGLIGIBLE) & (np.abs(logs) > width)
            kinds = np.unique(np.rint(logs[used] / width), return_inverse=True)[1]
            total += float(np.square(np.bincount(kinds, counts[used])).sum())
        return max(total, self.fewest_repeats())
