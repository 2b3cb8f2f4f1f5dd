"""Faults of solvers that rightly solve another problem than the one that they were given.

Each function yields that other problem: several if the fault has variants, and none if it would change nothing.
`plus` is how the solver joins the logs of two paths: np.maximum for the best path, and np.logaddexp for a sum.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.base.arrays import Floats, Ints
from hmm_verify.exact.lattice.trellis import Trellis, listed_transitions

Misreading = Callable[[Trellis, np.ufunc], Iterator[Trellis]]


def with_logs(trellis: Trellis, **logs: Floats) -> Trellis:
    """With other logs for some of start, transition, likelihood and end."""
    tables = {name: Table(np.ascontiguousarray(table), is_log=True) for name, table in logs.items()}
    return replace(trellis, **tables)  # type: ignore[arg-type]


def transposed(trellis: Trellis, _plus: np.ufunc) -> Iterator[Trellis]:
    logs = trellis.transition.logs
    if trellis.listed:
        mirrored = trellis.mirrored()
        has_same_arcs = np.array_equal(mirrored.arcs.targets, trellis.arcs.targets)
        has_same_arcs = has_same_arcs and np.array_equal(mirrored.arcs.sources, trellis.arcs.sources)
        if not (has_same_arcs and np.array_equal(mirrored.transition.logs, logs)):
            yield replace(trellis, transition=mirrored.transition, listed=mirrored.listed)
    elif not np.array_equal(logs.swapaxes(-1, -2), logs):
        yield with_logs(trellis, transition=logs.swapaxes(-1, -2))


def matrix_late(trellis: Trellis, _plus: np.ufunc) -> Iterator[Trellis]:
    """The last matrix is used twice."""
    logs = trellis.transition.logs
    if trellis.per_move and (logs[1:] != logs[:-1]).any():
        yield with_logs(trellis, transition=np.concatenate([logs[1:], logs[-1:]]))


def start_ignored(trellis: Trellis, plus: np.ufunc) -> Iterator[Trellis]:
    if _matters(trellis.start.logs, plus):
        yield with_logs(trellis, start=np.zeros(trellis.n_states))


def end_ignored(trellis: Trellis, plus: np.ufunc) -> Iterator[Trellis]:
    if trellis.end and _matters(trellis.end.logs, plus):
        yield replace(trellis, end=None)


def first_emission_skipped(trellis: Trellis, plus: np.ufunc) -> Iterator[Trellis]:
    logs, rows = trellis.likelihood.logs, _rows(trellis)
    if _matters(logs[rows[0], trellis.columns_of(np.arange(trellis.n_states))], plus):
        rows[0] = len(logs)
        yield replace(with_logs(trellis, likelihood=np.vstack([logs, np.zeros_like(logs[0])])), observations=rows)


def emission_lags(trellis: Trellis, _plus: np.ufunc) -> Iterator[Trellis]:
    rows = _rows(trellis)
    if (rows[1:] != rows[:-1]).any():
        yield replace(trellis, observations=np.append(rows[0], rows[:-1]))


def observations_from_1(trellis: Trellis, _plus: np.ufunc) -> Iterator[Trellis]:
    """Symbol 0 becomes -1, which Python takes for the last."""
    n_symbols = len(trellis.likelihood.keys)
    if trellis.observations is not None and n_symbols > 1:
        yield replace(trellis, observations=(_rows(trellis) - 1) % n_symbols)


def probabilities_as_logs(trellis: Trellis, _plus: np.ufunc) -> Iterator[Trellis]:
    probabilities = np.exp(trellis.likelihood.logs)
    if probabilities.max() < np.inf:
        yield with_logs(trellis, likelihood=probabilities)


def extra_move(trellis: Trellis, plus: np.ufunc) -> Iterator[Trellis]:
    """Even a decoder may multiply the start weights by the matrix, which is a sum."""
    if not trellis.transition.keys.size:
        return
    start, (sources, targets, logs) = trellis.start.logs, _possible_moves(trellis, matrix=0)
    for join in dict.fromkeys([plus, np.logaddexp]):
        moved = np.full(trellis.n_states, -np.inf)
        join.at(moved, targets, start[sources] + logs)
        if -np.inf < moved.max() < np.inf and _matters(np.where(moved == start, 0, moved - start), plus):
            yield with_logs(trellis, start=moved)


def extra_transition(trellis: Trellis, plus: np.ufunc) -> Iterator[Trellis]:
    """The end weights are those of the state after the extra move, or of the state before it."""
    if not trellis.transition.keys.size:
        return
    end, (sources, targets, logs) = trellis.tables[-1].logs, _possible_moves(trellis, matrix=-1)
    to_any, to_the_end = np.full((2, trellis.n_states), -np.inf)
    plus.at(to_any, sources, logs)
    if end.any():
        plus.at(to_the_end, sources, logs + end[targets])
        if not np.array_equal(to_the_end, end):
            yield with_logs(trellis, end=to_the_end)
    if _matters(to_any, plus):
        yield with_logs(trellis, end=to_any + end)


# In the lattice of a CTC alignment (exact/lattice/ctc.py), token n is state 2n+1.


def state_zero_wraps(trellis: Trellis, _plus: np.ufunc) -> Iterator[Trellis]:
    yield from _with_more_arcs(trellis, np.array([trellis.n_states - 1]), np.array([0]))


def skips_between_repeats(trellis: Trellis, _plus: np.ufunc) -> Iterator[Trellis]:
    tokens = np.arange(1, trellis.n_states - 2, 2)
    yield from _with_more_arcs(trellis, tokens, tokens + 2)


def token_cannot_repeat(trellis: Trellis, _plus: np.ufunc) -> Iterator[Trellis]:
    sources, targets = trellis.arcs.sources, trellis.arcs.targets
    kept = (sources != targets) | (sources % 2 == 0)
    yield _with_arcs(trellis, sources[kept], targets[kept])


def _with_more_arcs(trellis: Trellis, sources: Ints, targets: Ints) -> Iterator[Trellis]:
    arcs = trellis.arcs
    is_new = arcs.find(sources, targets) == arcs.count
    if is_new.any():
        yield _with_arcs(trellis, np.append(arcs.sources, sources[is_new]), np.append(arcs.targets, targets[is_new]))


def _with_arcs(trellis: Trellis, sources: Ints, targets: Ints) -> Trellis:
    """With only these moves, each of weight 1."""
    weights = Table(np.zeros(len(sources)), is_log=True)
    listed, transition = listed_transitions(trellis.n_states, sources, targets, weights)
    return replace(trellis, listed=listed, transition=transition)


def _matters(logs: Floats, plus: np.ufunc) -> bool:
    """Whether a factor for each state changes the answer. If it is the same for all, it changes no best path."""
    return bool(logs.min() < logs.max() if plus is np.maximum else logs.any())


def _rows(trellis: Trellis) -> Ints:
    return trellis.rows_of(np.arange(trellis.n_steps)).astype(np.int64)


def _possible_moves(trellis: Trellis, matrix: int) -> tuple[Ints, Ints, Floats]:
    """Sources, targets and logs. If there is a matrix for each move, they are from the one at this index."""
    logs = (trellis.transition.logs[matrix] if trellis.per_move else trellis.transition.logs).ravel()
    possible = np.flatnonzero(logs > -np.inf)
    return trellis.arcs.sources[possible], trellis.arcs.targets[possible], logs[possible]
