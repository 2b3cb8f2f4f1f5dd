"""Rows need not sum to 1, but one that is far off is often a slip, or a sign of the wrong format."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.base.arrays import Floats, quiet_floats

from ..model.checked import CheckedProblem

_ONE_PERCENT = 0.01 + 1e-9  # 0.33 × 3 is off by 1%, not by more
_PLAIN_TABLES = ("transition", "start", "emission")


def plain_tables(problem: CheckedProblem) -> Iterator[tuple[str, Table]]:
    """The tables whose rows would sum to 1 in a textbook HMM."""
    tables = problem.given_tables()
    return ((name, tables[name]) for name in _PLAIN_TABLES if name in tables)


@quiet_floats
def float_sums(table: Table, axis: int = -1) -> Floats:
    weights = np.exp(table.logs) if table.palette or table.is_log else table.keys
    sums: Floats = np.atleast_1d(weights.sum(axis=axis)).ravel()
    return sums


@quiet_floats
def sums_to_one(table: Table) -> bool:
    """Whether every row's weights do, within 1%."""
    return bool((np.abs(np.exp(table.logs).sum(axis=-1) - 1) <= _ONE_PERCENT).all())


def exact_sums(table: Table) -> list[Fraction]:
    rows = table.mapped(table.entry).reshape(-1, table.keys.shape[-1])
    return [sum(row, Fraction(0)) for row in rows]


@quiet_floats
def row_sum_warning(problem: CheckedProblem) -> str | None:
    """About the first row that is off by more than 1%."""
    problem = problem.before_unrolling()
    tables = problem.given_tables()
    for name in tables.keys() & {"emission", "log_emission"}:
        # Some libraries write a state that emits nothing, such as a begin state, as a row of zeros.
        is_mute = problem.by_symbol.logs.max(axis=0) == -np.inf
        is_mute[_silent_rows(problem)] = False
        if is_mute.any():
            return (
                f"{name}[{is_mute.argmax()}] gives every symbol weight 0, so no path can use that state; if it is "
                "meant to emit nothing, list it in `silent`"
            )
    for name in filter(tables.__contains__, ("arcs", "log_arcs", *_PLAIN_TABLES, "log_transition", "log_emission")):
        table = tables[name]
        if name.endswith("arcs"):
            arcs, weights = problem.trellis.arcs, float_sums(table.rearranged(table.keys[:, None]))
            sums, column_sums = np.zeros((2, problem.n_states))
            np.add.at(sums, arcs.sources, weights)
            np.add.at(column_sums, arcs.targets, weights)
            warning = _first_row_off("transition" if name == "arcs" else name, sums, sums.shape, column_sums)
        else:
            shape, sums = table.keys.shape[:-1], float_sums(table)
            if name.endswith("emission"):
                sums[_silent_rows(problem)] = 1
            warning = _first_row_off(name, sums, shape, float_sums(table, axis=-2) if shape else None)
        if warning:
            return warning
    return None


def _silent_rows(problem: CheckedProblem) -> list[int]:
    return list(problem.silent) if problem.trellis.columns is None else []


def _first_row_off(name: str, sums: Floats, shape: tuple[int, ...], column_sums: Floats | None) -> str | None:
    off = np.flatnonzero(np.abs(sums - 1) > _ONE_PERCENT)
    if not len(off):
        return None
    is_transposed = column_sums is not None and (np.abs(column_sums - 1) <= _ONE_PERCENT).all()
    if name.startswith("log_"):  # logs are often mere scores, so only the columns' sums say anything
        warning = f"{name} may be transposed: as weights, its columns sum to 1 and its rows do not"
        return warning if is_transposed else None
    row = "".join(f"[{index}]" for index in np.unravel_index(off[0], shape)) if shape else ""
    warning = f"{name}{row} sums to {sums[off[0]]:.6g}, not 1, and is used as it is"
    if is_transposed:
        warning += "; the columns sum to 1 instead, so the table may be transposed"
    return warning
