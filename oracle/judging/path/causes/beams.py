"""The fault of pruning: after each step, keeping only the best few states or paths, or those close to the best.

A beam is named only after a replay with one fixed width has given the path.
"""

import math
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.base.arrays import Flags, Ints, runs

from .pruners import ByNats, ByPaths, ByStates, Pruner, Unit
from .replay import Replay
from .suspect import Suspect, is_possible

_MOST_STEPS_WHOLE = 600  # a longer problem is replayed only round its first stretches that lose
_REACH = 200  # steps on each side of them
_SPREAD = 2000  # they are those that begin within this many steps of the first
_MOST_WIDENINGS = 4
_STEPS_FOR_SEARCH = 300  # for trying one width after another


class Beam(NamedTuple):
    unit: Unit
    width: float  # the narrowest that was found to give the path
    steps: range  # those that were replayed


def beams_that_fit(suspect: Suspect) -> list[Beam]:
    model, path = suspect.model, suspect.path
    lost = suspect.lost_stretches(model.trellis)
    if not lost.any():
        return []
    first, stop = 0, len(path)
    has_weight = is_possible(model.trellis, path)  # if not, the beam has lost every path
    if not has_weight and path[-1] not in (0, model.trellis.n_states - 1):
        return []
    if has_weight and not _leads_somewhere(suspect)[lost].all():
        return []
    if has_weight and len(path) > _MOST_STEPS_WHOLE:
        firsts, stops = runs(path != suspect.best)
        firsts, stops = firsts[lost], stops[lost]
        first = max(int(firsts[0]) - _REACH, 0)
        stop = min(int(stops[firsts < firsts[0] + _SPREAD][-1]) + _REACH, len(path))
    model, path = model.window(first, stop, path), path[first:stop]
    beams: list[Beam] = []
    for kind in ByStates, ByNats, ByPaths:
        if beams and (kind is ByPaths or len(path) > _MOST_STEPS_WHOLE):
            break
        width = _by_widening(kind, model, path) if has_weight else None
        if width is None and (not has_weight or len(path) <= _STEPS_FOR_SEARCH):
            width = _by_search(kind, model, path)
        if width is not None:
            beams.append(Beam(kind.unit, width, range(first, stop)))
    return beams


def _leads_somewhere(suspect: Suspect) -> Flags:
    """For each stretch, whether the path is ever level with the best one. If not, a beam that keeps it keeps both."""
    gains, starts = suspect.gains(suspect.model.trellis) + suspect.model.slack, suspect.stretches.starts
    totals = gains.cumsum()
    leads: Flags = np.maximum.reduceat(totals, starts) >= (totals - gains)[starts]
    return leads


def _by_widening(kind: type[Pruner], model: Replay, path: Ints) -> float | None:
    """Widen the beam just enough to keep the path, and replay from the start until it needs no more."""
    width, stop = kind.narrowest, len(path)
    for _ in range(_MOST_WIDENINGS):
        fits, pruner = _replay(kind, model.window(0, stop, path), path[:stop], width, may_widen=True)
        if not fits:
            return None
        if pruner.last_widened is None:
            return width
        width = pruner.width
        # Well after the last widening, the replay was already that of one width.
        stop = min(pruner.last_widened + _MOST_STEPS_WHOLE, len(path))
    return None


def _by_search(kind: type[Pruner], model: Replay, path: Ints) -> float | None:
    """Try every width that makes a difference, from the narrowest, for a while.

    Widening misses a beam that lost every path, and one that did worse than a narrower beam does.
    """
    width, n_steps = kind.narrowest, 0
    while width < math.inf and n_steps < _STEPS_FOR_SEARCH:
        fits, pruner = _replay(kind, model, path, width, may_widen=False)
        if fits:
            return width
        width = pruner.next_width
        n_steps += pruner.n_steps
    return None


def _replay(kind: type[Pruner], model: Replay, path: Ints, width: float, may_widen: bool) -> tuple[bool, Pruner]:
    """Whether the beam gives the path under some order of ties, and the last replay."""
    for tie_order in 1, -1:
        pruner = kind(model, path, width, may_widen, tie_order)
        if pruner.gives_path():
            return True, pruner
        if not pruner.has_split_tie:
            break
    return False, pruner
