"""Which moves a problem lists. Their weights are kept apart, in a table with the same order."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Array, Ints


@dataclass(frozen=True, eq=False)
class Arcs:
    """Moves between K states, ordered by source and then by target. A move that is not listed is impossible."""

    n_states: int
    codes: Ints | None = None  # source × K + target, as int64, ascending; None if all K² moves are listed
    given_places: Ints | None = None  # where each arc stood among those that `sorted_from` was given

    @classmethod
    def sorted_from(cls, n_states: int, sources: Ints, targets: Ints) -> tuple[Arcs, Ints]:
        """These moves as arcs, and for each arc the place where it was given."""
        codes = sources.astype(np.int64) * n_states + targets
        order = np.argsort(codes, kind="stable")
        return cls(n_states, codes[order], order), order

    @property
    def is_complete(self) -> bool:
        return self.codes is None

    @property
    def count(self) -> int:
        return self.n_states * self.n_states if self.codes is None else len(self.codes)

    @cached_property
    def sources(self) -> Ints:
        return self._listed_codes() // self.n_states

    @cached_property
    def targets(self) -> Ints:
        return self._listed_codes() % self.n_states

    @cached_property
    def starts(self) -> Ints:
        """K+1 offsets: the arcs from state i are those from starts[i] up to starts[i+1]."""
        firsts = np.arange(self.n_states + 1, dtype=np.int64) * self.n_states
        return firsts if self.codes is None else self.codes.searchsorted(firsts).astype(np.int64)

    def find(self, sources: Ints, targets: Ints) -> Ints:
        """The place of each of these moves among the arcs, or `count` for a move that is not listed."""
        wanted = sources.astype(np.int64, copy=False) * self.n_states + targets
        if self.codes is None:
            return wanted
        places = self.codes.searchsorted(wanted)
        return np.where(self._codes_and_stop[places] == wanted, places, self.count)

    def as_matrices(self, by_arc: Array, absent: object = 0) -> Array:
        """From a row of numbers for each matrix. `absent` is for the moves that are not listed."""
        if self.codes is not None:
            listed, by_arc = by_arc, np.full((len(by_arc), self.n_states**2), absent, by_arc.dtype)
            by_arc[:, self.codes] = listed
        return by_arc.reshape(-1, self.n_states, self.n_states)

    @cached_property
    def _codes_and_stop(self) -> Ints:
        """With one more entry, which matches no move, so that a search may run off the end."""
        return np.append(self._listed_codes(), -1)

    def _listed_codes(self) -> Ints:
        return np.arange(self.count, dtype=np.int64) if self.codes is None else self.codes
