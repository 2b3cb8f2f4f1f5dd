"""Faults of solvers that sweep rightly, and then follow their back-pointers wrongly."""

import numpy as np

from .replay import Trace
from .suspect import Suspect


def first_state_fixed(suspect: Suspect) -> bool:
    path = suspect.path
    if path[0] != 0:
        return False
    return len(path) == 1 or _ends_well(suspect, suspect.model.trace(path[1:], path[:-1], skipped=1))


def last_state_fixed(suspect: Suspect) -> bool:
    model, path, trace = suspect.model, suspect.path, suspect.trace
    if trace is None:
        return False
    if not suspect.problem.has_move_weights:  # of the states that may be last, the solver may know only one
        return bool(model.logs["end"][path[-1]] > -np.inf and path[-1] != suspect.best[-1])
    if path[-1] == 0:
        return True
    if len(path) == 1 and model.trellis.per_move:
        return False
    # State 0's pointer, at a step after the last or at the last.
    states = np.arange(model.trellis.n_states)
    into_0 = trace.last_column - model.move_logs(np.array([len(path) - 1]), states, np.array([0]))
    if model.could_pick(into_0[None], path[-1:])[0] or model.could_end_in(int(path[-1]), into_0):
        return True
    if len(path) == 1:
        return False
    return model.trace(np.zeros_like(path[1:]), path[1:], skipped=len(path) - 2) is not None


def stale_backtrace(suspect: Suspect) -> bool:
    path = suspect.path
    if (path[1:] == path[-1]).all():  # a right backtrace would have read the same pointers
        return False
    return _ends_well(suspect, suspect.model.trace(np.full_like(path[1:], path[-1]), path[:-1]))


def shifted(suspect: Suspect) -> bool:
    path = suspect.path
    if len(path) < 2 or path[0] != 0:
        return False
    return _ends_well(suspect, suspect.model.trace(path[2:], path[1:-1]))


def _ends_well(suspect: Suspect, trace: Trace | None) -> bool:
    return trace is not None and suspect.model.could_end_in(int(suspect.path[-1]), trace.last_column)
