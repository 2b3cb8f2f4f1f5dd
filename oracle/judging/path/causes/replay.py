"""A forward Viterbi sweep in floats that says which choices a solver could have made, however it breaks ties.

It works in costs, which are negated logs. It keeps one block of steps at a time, and stops at the first block that
refutes a path, so most wrong guesses cost a few steps.

A solver is *blind* where all that it can choose from has weight 0. It then takes the first state or the last.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.base.arrays import Flags, Floats, Ints
from hmm_verify.exact.base.progress import advance
from hmm_verify.exact.kernels import kernel
from hmm_verify.exact.kernels.costs import Costs, MoveCosts
from hmm_verify.exact.lattice.trellis import Trellis

from ...algorithms.on_trellis import TABLE_NAMES
from ...faults.misreadings import with_logs

_CELLS_IN_A_BLOCK = 1 << 18

Prune = Callable[[Floats, int], None]
"""Given a column and its step, it sets the costs of some states to infinity."""


class Trace(NamedTuple):
    """What is left of a sweep that agreed with some back-pointers."""

    last_column: Floats  # without the end weights
    blind_pointers: set[int]  # the states that a blind pointer may always have been


@dataclass(frozen=True, eq=False)
class Replay:
    """Costs within `slack` of each other count as tied."""

    trellis: Trellis
    slack: float
    same_moves_as: Replay | None = None  # saves laying out the transitions again

    def of(self, changed: Trellis) -> Replay:
        """The replay of another problem with the same states."""
        return Replay(changed, self.slack, self if changed.transition is self.trellis.transition else None)

    def window(self, first: int, stop: int, path: Ints) -> Replay:
        """These steps alone. Where the problem is cut, it is held to the state of `path`."""
        trellis, states = self.trellis, np.arange(self.trellis.n_states)
        if stop - first == trellis.n_steps:
            return self
        cuts = {}
        if first > 0:
            cuts["start"] = np.where(states == path[first], 0.0, -np.inf)
        if stop < trellis.n_steps:
            cuts["end"] = np.where(states == path[stop - 1], 0.0, -np.inf)
        if trellis.per_move:
            cuts["transition"] = trellis.transition.logs[first : stop - 1]
        return self.of(replace(with_logs(trellis, **cuts), observations=trellis.rows_of(np.arange(first, stop))))

    @cached_property
    def logs(self) -> dict[str, Floats]:
        return {name: table.logs for name, table in zip(TABLE_NAMES, self.trellis.tables, strict=True)}

    @cached_property
    def costs(self) -> Costs:
        """The kernels sweep from the last step, so these are of the mirrored problem: an exit there is an entry."""
        start, end, likelihood = -self.logs["end"], -self.logs["start"], self.logs["likelihood"]
        if self.same_moves_as:
            rows = self.trellis.rows_of(np.arange(self.trellis.n_steps - 1, -1, -1)).astype(np.int64)
            return self.same_moves_as.costs._replace(
                start=start, end=end, logs=np.ascontiguousarray(likelihood), rows=rows
            )
        mirrored = self.trellis.mirrored()
        return Costs.of(mirrored, start, -mirrored.transition.logs, end, likelihood)

    def likelihoods(self, steps: Ints) -> Floats:
        """The log likelihood of each state at these steps."""
        by_column = self.logs["likelihood"][self.trellis.rows_of(steps)]
        return by_column if self.trellis.columns is None else by_column[:, self.trellis.columns]

    def is_ruled_out(self, steps: Ints, states: Ints) -> Flags:
        """Whether each state has likelihood 0 at its step."""
        return np.isneginf(self.logs["likelihood"][self.trellis.rows_of(steps), self.trellis.columns_of(states)])

    def spans(self) -> Iterator[tuple[int, int]]:
        """The first step and the stop of each block. They start short, and grow."""
        n_steps, first = self.trellis.n_steps, 0
        longest = max(1, _CELLS_IN_A_BLOCK // self.trellis.n_states)
        while first < n_steps:
            stop = min(first + min(first + 4, longest), n_steps)
            yield first, stop
            first = stop

    def blocks(self, prune: Prune | None = None) -> Iterator[tuple[Ints, Floats]]:
        """Some steps, and the least cost of reaching each state at each, less a constant. The last is not pruned."""
        n_steps, costs = self.trellis.n_steps, self.costs
        before = np.zeros((0, costs.n_states))
        for first, stop in self.spans():
            advance("replaying", first, n_steps)
            table = np.concatenate([np.empty((stop - first, costs.n_states)), before])  # latest step first
            if prune is None:
                kernel.loops.sweep(costs, table, n_steps - stop, n_steps - first, False)
            else:
                for step in range(first, stop):
                    row = stop - 1 - step
                    layout = self._quickest_costs(table[row + 1]) if step else costs
                    kernel.loops.sweep(layout, table[row : row + 2], n_steps - 1 - step, n_steps - step, False)
                    if step < n_steps - 1:
                        prune(table[row], step)
            least = table[0].min()
            before = table[:1] - least if np.isfinite(least) else table[:1]
            yield np.arange(first, stop), table[: stop - first][::-1]

    def could_pick(self, costs: Floats, choices: Ints) -> Flags:
        """For each row of costs, whether a solver could take the choice for its cheapest."""
        least = costs.min(axis=1)
        is_cheapest = costs[np.arange(len(costs)), choices] <= least + self.slack
        is_extreme = (choices == 0) | (choices == costs.shape[1] - 1)
        could: Flags = np.where(least == np.inf, is_extreme, is_cheapest)
        return could

    def could_end_in(self, state: int, last_column: Floats) -> bool:
        return bool(self.could_pick((last_column - self.logs["end"])[None], np.array([state]))[0])

    def trace(self, states: Ints, pointers: Ints, skipped: int = 0, prune: Prune | None = None) -> Trace | None:
        """None unless back[t+1][states[t]] could be pointers[t], for each t but the first `skipped`."""
        blind_pointers = {0, self.trellis.n_states - 1}
        for steps, table in self.blocks(prune):
            wanted = (skipped <= steps) & (steps < len(states))
            if not wanted.any():
                continue
            steps, columns = steps[wanted], table[wanted]
            entered, given = states[steps], pointers[steps]
            least = self._cheapest_entries(steps + 1, entered, columns)
            own = columns[np.arange(len(steps)), given] - self.move_logs(steps + 1, given, entered)
            unexplained = (least == np.inf) | ~(own <= least + self.slack)
            # A solver that adds the likelihood before it compares is also blind wherever that is zero.
            is_blind = (least == np.inf) | self.is_ruled_out(steps + 1, entered)
            blind_pointers = {state for state in blind_pointers if (given[unexplained] == state).all()}
            if not blind_pointers or (unexplained & ~is_blind).any():
                return None
        return Trace(table[-1], blind_pointers)

    def could_finish(self, trace: Trace, state: int) -> bool:
        """Whether the backtrace could start from this state."""
        if (trace.last_column - self.logs["end"]).min() < np.inf:
            return self.could_end_in(state, trace.last_column)
        # With no path, the last choice is blind too. hmmlearn takes the first state, though its pointers take the last.
        return state == 0 or state in trace.blind_pointers

    def could_return(self, path: Ints) -> bool:
        """Whether a correct solver of this problem could return `path`."""
        trace = self.trace(path[1:], path[:-1])
        return trace is not None and self.could_finish(trace, int(path[-1]))

    def move_logs(self, layers: Ints, sources: Ints, targets: Ints) -> Floats:
        """The log transition weights of some moves. The arguments are broadcast."""
        places = self.trellis.arcs.find(sources, targets)
        if self.trellis.per_move:
            places = places + (layers - 1) * self.trellis.arcs.count
        return self.logs["transition"].take(places)

    def _quickest_costs(self, column: Floats) -> Costs:
        """A sweep by arcs reads them all, but one by a matrix skips the rows of the states that a beam has dropped."""
        n_arcs = 0 if self.trellis.listed else len(self.costs.moves.arc_costs)
        return self._as_matrix if n_arcs and np.isfinite(column).sum() * len(column) < n_arcs else self.costs

    @cached_property
    def _as_matrix(self) -> Costs:
        into = np.ascontiguousarray(-self.logs["transition"]).reshape(1, self.trellis.n_states, -1)
        return self.costs._replace(moves=MoveCosts(self.costs.moves.least, into))

    def _cheapest_entries(self, layers: Ints, states: Ints, columns: Floats) -> Floats:
        """For each of these layers, the least cost of moving into its state from its column."""
        moves = self.costs.moves
        if len(moves.into):
            matrices = self.trellis.n_steps - 1 - layers if len(moves.into) > 1 else 0
            dense: Floats = (moves.into[matrices, :, states] + columns).min(axis=1)
            return dense
        counts, arcs = moves.arcs_from(states)
        rows = np.arange(len(states)).repeat(counts)
        sums = np.append(moves.arc_costs[arcs] + columns[rows, moves.arc_targets[arcs]], np.inf)
        return np.where(counts > 0, np.minimum.reduceat(sums, counts.cumsum() - counts), np.inf)
