"""The problem, as a layered graph.

A source before step 0 and a sink after step T-1, both numbered 0, make start and end weights ordinary moves.
Layer t, for t = 0..T, holds the moves into step t, and a move's weight includes the likelihood of the state it enters.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arithmetic.table import Table
from ..arithmetic.weight import ONE, Weight
from ..base.arrays import Array, Floats, Ints
from .arcs import Arcs

_BLOCK = 1 << 16
_LARGE_TABLE = 10_000


class Cells(NamedTuple):
    """The entries of one table that some moves use."""

    table: Table
    indices: Ints  # into the flattened table
    moves: slice  # which of the moves use them

    @property
    def logs(self) -> Floats:
        return self.table.logs.take(self.indices)


class Moves(NamedTuple):
    """One move in each of some layers, in order."""

    layers: Ints
    sources: Ints
    targets: Ints

    @classmethod
    def along(cls, path: Ints, layers: Ints | None = None) -> Moves:
        """A path's moves: all T+1, or those in the given layers."""
        if layers is None:
            outside = np.zeros(1, path.dtype)
            padded = np.concatenate([outside, path, outside])
            return cls(np.arange(len(path) + 1), padded[:-1], padded[1:])
        sources = np.where(layers > 0, path.take(layers - 1, mode="clip"), 0)
        targets = np.where(layers < len(path), path.take(layers, mode="clip"), 0)
        return cls(layers, sources, targets)


def differing_layers(path: Ints, other: Ints) -> Ints:
    """The layers in which two paths take different moves."""
    is_apart = path != other
    return np.flatnonzero(np.append(is_apart, False) | np.append(False, is_apart))


@dataclass(frozen=True, eq=False)
class Trellis:
    """K states and T steps. Each state reads one of the C columns of `likelihood`, and each step one of its rows.

    `transition` has an entry for each of `arcs`, in their order. If those are all the moves, it is K × K as [from][to],
    or (T-1) × K × K. If only some are listed it is flat, and ends with one more entry, a zero, for all other moves.
    """

    start: Table  # K
    transition: Table
    likelihood: Table  # rows × C
    observations: Ints | None = None  # the row of each step; None if step t reads row t
    end: Table | None = None  # K
    listed: Arcs | None = None  # None if every move is
    columns: Ints | None = None  # the column of each state; None if state i reads column i

    @property
    def n_states(self) -> int:
        return len(self.start.keys)

    @property
    def n_steps(self) -> int:
        return len(self.likelihood.keys if self.observations is None else self.observations)

    @property
    def n_columns(self) -> int:
        return int(self.likelihood.keys.shape[1])

    @property
    def per_move(self) -> bool:
        return self.transition.keys.ndim == 3

    @cached_property
    def arcs(self) -> Arcs:
        return self.listed or Arcs(self.n_states)

    @cached_property
    def tables(self) -> tuple[Table, Table, Table, Table]:
        """Start, transition, likelihood and end, the last all ones if there is none."""
        end = self.end or Table(np.zeros(self.n_states), is_log=True)
        return self.start, self.transition, self.likelihood, end

    @cached_property
    def columns_read(self) -> Ints:
        """By any state, ascending."""
        return np.arange(self.n_states) if self.columns is None else np.unique(self.columns)

    def named_tables(self) -> dict[str, Table]:
        """The tables as a user gives them: emission as C × symbols, and of arcs only the weights."""
        tables = {"start": self.start}
        if self.listed:
            tables["arcs"] = self.transition.rearranged(self.transition.keys[:-1])
        else:
            tables["transition"] = self.transition
        if self.observations is None:
            tables["likelihoods"] = self.likelihood
        else:
            tables["emission"] = self.likelihood.rearranged(self.likelihood.keys.T)
        if self.end:
            tables["end"] = self.end
        return {f"log_{name}" if table.is_log else name: table for name, table in tables.items()}

    def row(self, step: int) -> int:
        """The row of `likelihood` that a step reads."""
        return step if self.observations is None else int(self.observations[step])

    def rows_of(self, steps: Ints) -> Ints:
        return steps if self.observations is None else self.observations[steps]

    def columns_of(self, states: Ints) -> Ints:
        return states if self.columns is None else self.columns[states]

    def by_step(self, rows: Array) -> Array:
        """Spread an array with an item for each row of `likelihood` to one with an item for each step."""
        return rows if self.observations is None else rows[self.observations]

    def likelihood_keys(self, step: int, states: Ints) -> Array:
        keys: Array = self.likelihood.keys[self.row(step), self.columns_of(states)]
        return keys

    def listed_moves(self, layer: int) -> tuple[Ints, Ints]:
        """The sources and targets of the moves that a layer lists, in order. Some may have weight 0."""
        if 0 < layer < self.n_steps:
            return self.arcs.sources, self.arcs.targets
        states, outside = np.arange(self.n_states), np.zeros(self.n_states, np.int64)
        return (outside, states) if layer == 0 else (states, outside)

    def move_keys(self, layer: int, sources: Ints, targets: Ints) -> tuple[Table, Array]:
        """The start, transition or end table, whichever the layer uses, and its keys for these moves."""
        if layer == 0:
            return self.start, self.start.keys[targets]
        if layer == self.n_steps:
            end = self.tables[-1]
            return end, end.keys[sources]
        keys = self.transition.keys[layer - 1] if self.per_move else self.transition.keys
        return self.transition, keys.take(self.arcs.find(sources, targets))

    def factors(self, layer: int, source: int, target: int) -> tuple[Weight, Weight]:
        """A move's start, transition or end weight, and the likelihood of its target."""
        sources, targets = np.array([source]), np.array([target])
        table, keys = self.move_keys(layer, sources, targets)
        if layer == self.n_steps:
            return table.weight(keys.item()), ONE
        return table.weight(keys.item()), self.likelihood.weight(self.likelihood_keys(layer, targets).item())

    def cells(self, moves: Moves) -> list[Cells]:
        """What a non-empty list of moves takes from each of `tables`."""
        layers, sources, targets = moves
        first = 1 if layers[0] == 0 else 0
        stop = len(layers) - 1 if layers[-1] == self.n_steps else len(layers)
        inner = slice(first, stop)
        transitions = self.arcs.find(sources[inner], targets[inner])
        if self.per_move:
            transitions = transitions + (layers[inner] - 1) * self.arcs.count
        likelihoods = self.rows_of(layers[:stop]) * self.n_columns + self.columns_of(targets[:stop])
        return [
            Cells(self.start, targets[:first], slice(first)),
            Cells(self.transition, transitions, inner),
            Cells(self.likelihood, likelihoods, slice(stop)),
            Cells(self.tables[-1], sources[stop:], slice(stop, None)),
        ]

    def logs_along(self, path: Ints) -> Iterator[Floats]:
        """The logs of all of a path's terms, in pieces that fit the processor's cache."""
        start, transition, likelihood, end = (table.logs for table in self.tables)
        yield from (start[path[:1]], end[path[-1:]])
        offsets = np.arange(min(_BLOCK, len(path)))
        row_offsets = offsets * self.n_columns
        for first in range(0, len(path), _BLOCK):
            stop, first_move = min(first + _BLOCK, len(path)), max(first - 1, 0)
            states = path[first_move:stop].astype(np.intp)
            moves = self.arcs.find(states[:-1], states[1:])
            if self.per_move:
                moves += (offsets[: len(moves)] + first_move) * self.arcs.count
            yield transition.take(moves)
            columns = self.columns_of(states[first - first_move :])
            if self.observations is None:
                yield likelihood[first:stop].take(row_offsets[: stop - first] + columns)
            else:
                yield likelihood.take(self.observations[first:stop] * np.intp(self.n_columns) + columns)

    def mirrored(self) -> Trellis:
        """The same problem with time running backwards. It shares the likelihoods, and reads their rows in reverse."""
        start, transition, likelihood, end = self.tables
        listed = None
        if self.listed:
            listed, order = Arcs.sorted_from(self.n_states, self.listed.targets, self.listed.sources)
            transition = transition.rearranged(transition.keys[np.append(order, listed.count)])
        elif self.per_move:
            transition = transition.rearranged(transition.keys[::-1].swapaxes(1, 2))
        else:
            transition = transition.rearranged(transition.keys.T)
        rows = self.rows_of(np.arange(self.n_steps - 1, -1, -1))
        return Trellis(end, transition, likelihood, rows, start, listed, self.columns)

    def first_steps(self, n_steps: int) -> Trellis:
        """The problem cut short, without end weights."""
        transition = self.transition
        if self.per_move:
            transition = transition.rearranged(transition.keys[: n_steps - 1])
        if self.observations is None:
            likelihood = self.likelihood.rearranged(self.likelihood.keys[:n_steps])
            return replace(self, transition=transition, likelihood=likelihood, end=None)
        return replace(self, transition=transition, observations=self.observations[:n_steps], end=None)

    def without_unseen_symbols(self) -> Trellis:
        """The same problem with only the observed symbols, if it has a large vocabulary, as a tagger does."""
        keys = self.likelihood.keys
        if self.observations is None or len(keys) <= self.n_steps or keys.size <= _LARGE_TABLE:
            return self
        observed, observations = np.unique(self.observations, return_inverse=True)
        likelihood = self.likelihood.rearranged(self.likelihood.keys[observed])
        return replace(self, likelihood=likelihood, observations=observations)

    def without_unread_columns(self) -> Trellis:
        """The same problem with only `columns_read`. A transcript reads few of a large vocabulary's."""
        if self.columns is None or len(self.columns_read) == self.n_columns:
            return self
        likelihood = self.likelihood.rearranged(self.likelihood.keys[:, self.columns_read])
        return replace(self, likelihood=likelihood, columns=self.columns_read.searchsorted(self.columns))

    def written_out(self) -> Trellis:
        """The same problem with a K × K table of transitions and a column of likelihoods for each state."""
        transition, likelihood, states = self.transition, self.likelihood, np.arange(self.n_states)
        if self.listed:
            transition = transition.rearranged(transition.keys[self.listed.find(states[:, None], states)])
        if self.columns is not None:
            likelihood = likelihood.rearranged(likelihood.keys[:, self.columns])
        return Trellis(self.start, transition, likelihood, self.observations, self.end)


def listed_transitions(n_states: int, sources: Ints, targets: Ints, weights: Table) -> tuple[Arcs, Table]:
    """The `listed` and `transition` of a trellis that has only these moves, given in any order and each once."""
    arcs, order = Arcs.sorted_from(n_states, sources, targets)
    return arcs, weights.rearranged(weights.keys[order]).with_zero()
