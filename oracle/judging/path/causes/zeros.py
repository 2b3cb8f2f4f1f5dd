"""The fault of giving an impossible event some weight: log 0 is taken as finite, or an epsilon is added."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from hmm_verify.exact.base.arrays import Floats, Ints
from hmm_verify.exact.lattice.trellis import Moves

from ...faults.misreadings import with_logs
from .suspect import Suspect

# What solvers add to avoid log 0: the smallest numbers and the epsilons of float64 and float32, and round figures.
_EPSILONS = sorted(
    [2.0**-power for power in (1074, 1022, 149, 126, 52, 23)]
    + [10.0**-power for power in (300, 200, 100, 50, 40, 30, 20, 16, 15, 14, 12, 10, 9, 8, 7, 6, 5)]
)
_STAND_INS = [0, -100, -999, -1e3, -9999, -1e4, -99999, -1e5, -1e6, -1e7, -1e8, -1e9]  # what they write for log 0
_NOTICED_WITHIN = 10  # nats; an epsilon is tried on a table that has a weight this close to it, or below it

MOST_STATES_WRITTEN_OUT = 1500
"""With more states, a solver is taken to hold its arcs as a list, so that a move not on it stays impossible."""

Filling = Callable[[Floats], Floats]  # what a solver makes of some logs


def zero_allowed(suspect: Suspect) -> bool:
    model = suspect.model
    if suspect.trace and model.could_finish(suspect.trace, int(suspect.path[-1])):
        return False  # too close a call for an epsilon to explain
    names = _fillable_tables(suspect)
    lowest = {name: float(model.logs[name].min(initial=0)) for name in names}
    own, rival = _terms(suspect, suspect.path), _terms(suspect, suspect.best)
    allowed = len(suspect.layers) * model.slack
    unfilled = {name: own[name].sum() - rival[name].sum() for name in own}
    for fill, noticed_below in _fillings():
        affected = [name for name in names if lowest[name] < noticed_below]
        filled = {name: fill(own[name]).sum() - fill(rival[name]).sum() for name in affected}
        for group in _groups(affected):
            gain = sum(filled[name] if name in group else unfilled[name] for name in unfilled)
            if gain >= -allowed and _solves_filled(suspect, group, fill):
                return True
    return False


def _fillable_tables(suspect: Suspect) -> list[str]:
    trellis = suspect.model.trellis
    if not suspect.problem.has_move_weights:
        return ["likelihood"]
    if trellis.listed and trellis.n_states > MOST_STATES_WRITTEN_OUT:
        return ["start", "likelihood", "end"]
    return list(suspect.model.logs)


def _terms(suspect: Suspect, path: Ints) -> dict[str, Floats]:
    """The logs that one of the two paths takes from each table, where they differ."""
    model = suspect.model
    if not len(suspect.layers):
        return {name: np.zeros(0) for name in model.logs}
    cells = model.trellis.cells(Moves.along(path, suspect.layers))
    return {name: own.logs for name, own in zip(model.logs, cells, strict=True)}


def _fillings() -> Iterator[tuple[Filling, float]]:
    """Each way to fill in zeros, and the log below which it makes a difference."""
    for stand_in in _STAND_INS:
        yield partial(_with_stand_in, stand_in), -np.finfo(float).max
    for floor in np.log(_EPSILONS).tolist():
        yield partial(np.logaddexp, floor), floor + _NOTICED_WITHIN


def _with_stand_in(stand_in: float, logs: Floats) -> Floats:
    return np.where(logs == -np.inf, stand_in, logs)


def _groups(names: list[str]) -> list[tuple[str, ...]]:
    """A solver may fill all its tables, those of the chain, or just one."""
    chain = tuple(name for name in names if name in ("start", "transition"))
    groups = [tuple(names), chain, *((name,) for name in names)]
    return [group for group in dict.fromkeys(groups) if group]


def _solves_filled(suspect: Suspect, names: tuple[str, ...], fill: Filling) -> bool:
    model, trellis = suspect.model, suspect.model.trellis
    if trellis.listed and "transition" in names:
        model = model.of(trellis.written_out())
    return suspect.solves(model.of(with_logs(model.trellis, **{name: fill(model.logs[name]) for name in names})))
