"""Table files to the keywords of one model, lined up by their labels."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from hmm_verify.exact.base.arrays import Array

from ...base import limits
from ...base.errors import InputError
from ...base.wording import counted, listed, quoted
from ...model.frames import Labels, are_positions
from ...model.headings import direction, names_source
from ..cells import count_steps, count_up, first_jump
from ..keys import END_LABELS, START_LABELS, special_label
from ..readings import Reading
from ..source import Source
from .forms import Fit, read_grid
from .grid import Grid, are_automatic, in_number_order, positions_of
from .sheet import is_number
from .states import States

ROLES = ("transition", "emission", "likelihoods", "start", "end")  # in the order in which they are best read


class Assembly:
    """Add the tables in the order of ROLES, and then ask for the keywords."""

    def __init__(self, is_log: bool) -> None:
        self.is_log = is_log
        self.states = States()
        self.grids: dict[str, Grid] = {}  # each with a row for each state

    def add(self, role: str, file: str, source: Source) -> Reading[Grid]:
        fits: dict[str, list[Fit]] = {
            "transition": [self._fit_moves_as_written, self._fit_moves_reversed],
            "emission": [self._fit_emission],
            "likelihoods": [self._fit_likelihoods],
        }
        if role in self.grids:
            raise InputError(f"the transition table has the {role} weights too; give them only once")
        sums_decide = role != "likelihoods"
        grid = read_grid(source, fits.get(role, [self._fit_vector]), self.states.names, self.is_log, sums_decide)
        assumed = [*self._assumptions(role, grid)]
        if role == "transition":
            grid = self._take_start_and_end(grid)
        for labels in (grid.rows, grid.columns) if role == "transition" else (grid.rows,):
            self.states.learn(file, labels, len(grid.values))
        self.states.titles += [(file, title) for title in grid.titles]
        self.grids[role] = grid
        more = f" and {counted(len(grid.titles) - 1, 'line')} below it" if len(grid.titles) > 1 else ""
        set_aside = tuple(f"the title {quoted(title)}{more}" for title in grid.titles[:1])
        return Reading(grid, grid.how, set_aside=set_aside, assumed=tuple(assumed))

    def _assumptions(self, role: str, grid: Grid) -> Iterator[str]:
        """What neither the labels nor the sums bear out. The grid has a row for each state."""
        if self.states.count and not self.states.names and grid.rows and not are_automatic(in_number_order(grid.rows)):
            yield f"the states, which no table before it names, are {listed(grid.rows)}"
        if role == "likelihoods":
            if grid.columns and not count_steps(grid.columns) and not are_automatic(grid.columns):
                yield f"its steps are {listed(grid.columns)}{first_jump(grid.columns)}, in order and with none left out"
            if grid.last_column_is_a_sum():
                yield "its last step is one, though it is the sum of the others"
        elif role in ("transition", "emission") and self.is_log and _look_like_probabilities(grid):
            yield "it holds logs, as --log says, though its rows sum to 1 like probabilities"
        if role == "transition":
            is_settled = names_source(grid.headings[0]) and direction(*grid.headings) > 0
            if _are_names(grid.rows) != _are_names(grid.columns) and set(grid.rows or ()) != set(grid.columns or ()):
                yield "its rows and its columns are in the same order, though only one of them has names"
        else:
            is_square = grid.values.shape[0] == grid.values.shape[1]
            is_settled = not is_square or self._columns_are_states(grid.transposed())
        if any(grid.headings) and not is_settled:
            by_row, by_column = (each.rows_sum_to_one(self.is_log) for each in (grid, grid.transposed()))
            state = "the state that a move is from" if role == "transition" else "the states"
            first, second = map(quoted, grid.headings)
            if by_column or not by_row:
                yield f"{first} heads {state}" if grid.headings[0] else f"{second} does not head {state}"

    def keywords(self, symbols: Labels | None = None) -> dict[str, Any]:
        """`symbols` is the order that the emission table's columns must be put in, if it labels them."""
        keywords: dict[str, Any] = {"states": self.states.settled()}
        for role, grid in self.grids.items():
            values = grid.values[self.states.order_of(grid.rows)]
            if role == "transition":
                values = values[:, self.states.order_of(grid.columns)]
            elif role == "emission" and grid.columns:
                keywords["symbols"], values = _by_symbol(grid.columns, values, symbols)
            elif role == "likelihoods":
                values = values.T
            elif role in ("start", "end"):
                values = values[:, 0]
            keywords[f"log_{role}" if self.is_log else role] = values
        return keywords

    def _fit_moves_as_written(self, grid: Grid) -> Grid | None:
        """A triple's headings each stand above their own column, but a word in the corner may be about either axis."""
        return None if grid.is_triples and direction(*grid.headings) < 0 else self._fit_transition(grid)

    def _fit_moves_reversed(self, grid: Grid) -> Grid | None:
        if direction(*grid.headings) >= 0:
            return None
        way = "its second label to its first" if grid.is_triples else "column to row"
        return self._fit_transition(replace(grid.transposed(), how=f"{grid.how}, with each move from {way}"))

    def _fit_transition(self, grid: Grid) -> Grid:
        if grid.is_triples:
            grid = self._with_every_state(grid)
        start, end = _start_and_end(grid)
        rows, columns = _without(grid.rows, start), _without(grid.columns, end)
        n_rows, n_columns = grid.values.shape[0] - bool(start), grid.values.shape[1] - bool(end)
        own = States()
        own.learn("", columns, n_columns)
        if own.names and _are_names(rows):
            own.check(rows, n_rows, "row")
        if n_rows != n_columns or not n_rows:
            hint = "; if one row holds the start weights, label it <start>" if n_rows == n_columns + 1 else ""
            raise InputError(f"a transition table must be square, but this is {grid.how}{hint}")
        limits.STATES.check(n_rows)
        self.states.check(rows, n_rows, "row")
        self.states.check(columns, n_columns, "column")
        return grid

    def _with_every_state(self, grid: Grid) -> Grid:
        """Triples need not name each state at both ends of a move."""
        assert grid.rows and grid.columns
        start, end = _start_and_end(grid)
        named = [label for label in (*grid.rows, *grid.columns) if label not in (start, end)]
        states = in_number_order(tuple(dict.fromkeys(named)))
        rows = (*states, start) if start else states
        columns = (*states, end) if end else states
        limits.TABLE_CELLS.check(len(rows) * len(columns))
        values = np.full((len(rows), len(columns)), "-inf" if self.is_log else "0", object)
        values[np.ix_(positions_of(grid.rows, rows), positions_of(grid.columns, columns))] = grid.values
        return replace(grid, values=values, rows=rows, columns=columns)

    def _take_start_and_end(self, grid: Grid) -> Grid:
        start, end = _start_and_end(grid)
        at_start = positions_of((start,), grid.rows or ()) if start else []
        at_end = positions_of((end,), grid.columns or ()) if end else []
        rows, columns = _without(grid.rows, start), _without(grid.columns, end)
        rows, columns = _better_labels(rows, columns), _better_labels(columns, rows)
        how = grid.how
        if start:  # where it meets the end is the weight of an empty sequence, which is of no use
            self.grids["start"] = Grid(np.delete(grid.values[at_start].T, at_end, 0), columns, None, "")
            how += f"; the row {quoted(start)} holds the start weights"
        if end:
            self.grids["end"] = Grid(np.delete(grid.values[:, at_end], at_start, 0), rows, None, "")
            how += f"; the column {quoted(end)} holds the end weights"
        moves = np.delete(np.delete(grid.values, at_start, 0), at_end, 1)
        return replace(grid, values=moves, rows=rows, columns=columns, how=how)

    def _fit_emission(self, grid: Grid) -> Grid:
        is_source_second = names_source(grid.headings[1]) and not self._columns_are_states(grid.transposed())
        if self._columns_are_states(grid) or (grid.is_triples and is_source_second):
            grid = replace(grid.transposed(), how=f"{grid.how}, which has the states on its columns")
        self._check_rows(grid, "row")
        return grid

    def _fit_likelihoods(self, grid: Grid) -> Grid:
        if self._columns_are_states(grid.transposed()):
            grid = replace(grid, how=f"{grid.how}, which has the states on its rows")
        elif grid.is_triples and not count_up(grid.rows or ()):
            raise InputError("triples of likelihoods must be step, state and weight, with the steps in order")
        else:
            grid = grid.transposed()
            self._check_rows(grid, "column")
        *steps, last = grid.columns or ("",)
        if len(steps) > 1 and count_steps(steps) and not is_number(last):
            raise InputError(f"its steps are numbered, but the last is {quoted(last)}; remove it, or number it")
        return grid

    def _fit_vector(self, grid: Grid) -> Grid:
        if 1 not in grid.values.shape:
            raise InputError(f"expected one row or one column, but this is {grid.how}")
        if grid.values.shape[1] > 1:
            grid = grid.transposed()
        self.states.check(grid.rows, len(grid.values), "weight")
        return replace(grid, columns=None, headings=("", ""))

    def _columns_are_states(self, grid: Grid) -> bool:
        """Only words can show that a table is transposed: states and symbols may well have the same numbers."""
        labels = set(self.states.labels)
        has_words = not all(map(str.isdigit, labels))
        return has_words and set(grid.columns or ()) == labels != set(grid.rows or ())

    def _check_rows(self, grid: Grid, what: str) -> None:
        try:
            self.states.check(grid.rows, len(grid.values), what)
        except InputError as error:
            if grid.values.shape[1] == self.states.count != len(grid.values) and not grid.rows:
                raise InputError(f"{error}; its transpose would fit") from None
            raise


def _start_and_end(grid: Grid) -> tuple[str | None, str | None]:
    rows, columns = grid.rows or (), grid.columns or ()
    n_rows, n_columns = grid.values.shape
    start = special_label(rows, columns, START_LABELS) if columns or n_rows > n_columns else None
    end = special_label(columns, rows, END_LABELS) if rows or n_columns > n_rows else None
    return start, end


def _are_names(labels: Labels | None) -> bool:
    return bool(labels and not are_automatic(labels))


def _without(labels: Labels | None, special: str | None) -> Labels | None:
    return tuple(label for label in labels or () if label != special) or None


def _better_labels(own: Labels | None, other: Labels | None) -> Labels | None:
    """With names on one axis only, the other is in the same order."""
    return other if _are_names(other) and not _are_names(own) and set(own or ()) != set(other or ()) else own


def _by_symbol(labels: Labels, values: Array, wanted: Labels | None) -> tuple[Labels | None, Array]:
    """The symbols' names, unless they only number the columns from 0, and the table in their order."""
    if wanted and set(wanted) != set(labels):
        if are_automatic(labels):
            return wanted, values
        raise InputError(f"the emission table has the symbols {listed(labels)}, but the problem has {listed(wanted)}")
    names = wanted or in_number_order(labels)
    return None if are_positions(names) else names, values[:, positions_of(names, labels)]


def _look_like_probabilities(grid: Grid) -> bool:
    try:
        return grid.rows_sum_to_one(is_log=False)
    except InputError:  # some are negative
        return False
