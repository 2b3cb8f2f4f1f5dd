"""The weights of moves from state to state."""

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.lattice.arcs import Arcs

from ...base import limits
from ...base.errors import EntryError, InputError
from .arcs import is_listed, read_arcs
from .arranging import is_per_move
from .given import Given, check_shape
from .names import Names


def require_moves(given: Given) -> None:
    if "transition" in given.keys and "arcs" in given.keys:
        raise EntryError((given.keys["arcs"],), f"give arcs or {given.keys['transition']}, not both")
    if "transition" not in given.keys and "arcs" not in given.keys:
        raise InputError("transition (or log_transition) is missing; a sparse model may give arcs in its place")


def read_moves(given: Given, n_states: int, n_steps: int) -> tuple[Arcs | None, Table]:
    """A trellis's `listed` and `transition`."""
    name = "arcs" if "arcs" in given.keys else "transition"
    if given.once(name, "is listed", lambda: is_listed(given)):
        arcs, table = given.once(name, "arcs", lambda: read_arcs(given, n_states))
        limits.check_lattice(n_steps, n_states, arcs.count)
        return arcs, table
    limits.STATES.check(n_states)
    limits.check_lattice(n_steps, n_states, n_states * n_states)
    return None, _read_matrices(given, n_states, n_steps)


def _read_matrices(given: Given, n_states: int, n_steps: int) -> Table:
    """One K × K matrix, or one for each of the T - 1 moves."""
    axes: list[Names | None] = [given.states, given.states]
    if is_per_move(given.values["transition"]):
        axes.insert(0, None)
    table = given.once("transition", "matrices", lambda: given.table_of_any_shape("transition", axes))
    if n_steps == 1 and table.keys.shape in ((0,), (0, n_states, n_states)):
        return Table(np.ones((n_states, n_states)), is_log=False)  # one step has no moves
    if table.keys.ndim == 3:
        check_shape(given.keys["transition"], table, (n_steps - 1, n_states, n_states))
    else:
        check_shape(given.keys["transition"], table, (n_states, n_states))
    return table
