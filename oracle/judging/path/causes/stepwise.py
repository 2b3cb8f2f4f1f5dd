"""Faults of solvers whose search is not Viterbi's: they choose each state on its own, or take a wrong maximum."""

import numpy as np

from hmm_verify.exact.base.arrays import Floats, Ints
from hmm_verify.exact.kernels.numpy_kernel import cheapest_moves
from hmm_verify.exact.sums import floats

from .suspect import Suspect, is_possible

POSTERIOR_REACH = 2000  # steps on each side of the first difference
_MOST_POSTERIOR_CELLS = 1 << 22

# A large problem first gets a glance: a short window, in which a state may fall this many nats short of the best.
_FEWEST_CELLS_FOR_A_GLANCE = 1 << 18
_GLANCE_REACH = 32
_GLANCE_SLACK = 0.5

_MOST_FLOORED_STEPS = 2000


def no_backtrace(suspect: Suspect) -> bool:
    return len(suspect.path) > 1 and all(_takes_cheapest(suspect, *block) for block in suspect.model.blocks())


def greedy(suspect: Suspect) -> bool:
    model, path = suspect.model, suspect.path
    if len(path) < 2:
        return False
    states = np.arange(model.trellis.n_states)
    for first, stop in model.spans():
        later = np.arange(max(first, 1), stop)[:, None]
        moves = model.move_logs(later, path[later - 1], states)
        if first == 0:
            moves = np.vstack([model.logs["start"], moves])
        steps = np.arange(first, stop)
        if not _takes_cheapest(suspect, steps, -(moves + model.likelihoods(steps))):
            return False
    return True


def _takes_cheapest(suspect: Suspect, steps: Ints, costs: Floats) -> bool:
    """The end weights may or may not have been counted at the last step."""
    model, path = suspect.model, suspect.path
    fits = model.could_pick(costs, path[steps])
    if steps[-1] == len(path) - 1 and model.could_end_in(int(path[-1]), costs[-1]):
        fits[-1] = True
    return bool(fits.all())


def max_starts_at_zero(suspect: Suspect) -> bool:
    """Where no way into a state beats 0, its score is 0 and its pointer stays at state 0.

    The solver may add the state's likelihood after it compares the ways in, or before.
    """
    n_steps = min(len(suspect.path), _MOST_FLOORED_STEPS)
    if np.array_equal(suspect.path[:n_steps], suspect.best[:n_steps]):
        return False
    return any(_follows_floored_pointers(suspect, n_steps, adds_first) for adds_first in (False, True))


def _follows_floored_pointers(suspect: Suspect, n_steps: int, adds_first: bool) -> bool:
    model, path = suspect.model, suspect.path
    states, moves = np.arange(model.trellis.n_states), model.costs.moves
    costs = -(model.logs["start"] + model.likelihoods(np.array([0]))[0])
    was_floored = False
    for step in range(1, n_steps):
        likelihoods = model.likelihoods(np.array([step]))[0]
        ceilings = likelihoods if adds_first else np.zeros_like(costs)  # a way in must cost less than this
        entries = costs - model.move_logs(np.array([step]), states, path[step : step + 1])
        least, ceiling = entries.min(), ceilings[path[step]]
        stays_at_0 = path[step - 1] == 0 and least >= ceiling - model.slack
        own = entries[path[step - 1]]
        if not stays_at_0 and not (own < ceiling and own <= least + model.slack):
            return False
        was_floored = was_floored or least > ceiling
        if costs.min() + moves.least < ceilings.max():
            ceilings = np.minimum(ceilings, cheapest_moves(moves, len(path) - step, costs))
        costs = np.where(likelihoods == -np.inf, 0 if adds_first else np.inf, ceilings - likelihoods)
    ends_at_0 = path[-1] == 0 and (costs - model.logs["end"]).min() >= -model.slack
    return bool(was_floored and (n_steps < len(path) or ends_at_0 or model.could_end_in(int(path[-1]), costs)))


def sum_for_max(suspect: Suspect) -> bool:
    """The columns are those of the forward algorithm, and each pointer is to the largest term of its sum."""
    return is_possible(suspect.model.trellis, suspect.path) and _follows_sums(suspect, smoothed=False)


def posterior(suspect: Suspect) -> bool:
    return _follows_sums(suspect, smoothed=True)


def _follows_sums(suspect: Suspect, smoothed: bool) -> bool:
    """On a long problem, only a window round the first difference is tried; far steps hardly move a posterior."""
    n_steps, n_states = len(suspect.path), suspect.model.trellis.n_states
    if n_steps < 2:
        return False
    reach = max(1, min(POSTERIOR_REACH, _MOST_POSTERIOR_CELLS // (4 * n_states)))
    if n_steps * n_states >= _FEWEST_CELLS_FOR_A_GLANCE and reach > _GLANCE_REACH:
        # Holding the window's ends to the path's own states errs in its favour.
        shortfall = _shortfall(suspect, smoothed, _GLANCE_REACH, held_to=suspect.path)
        if shortfall is not None and shortfall > _GLANCE_SLACK:
            return False
    shortfall = _shortfall(suspect, smoothed, reach, held_to=suspect.best)
    return shortfall is not None and shortfall <= suspect.model.slack


def _shortfall(suspect: Suspect, smoothed: bool, reach: int, held_to: Ints) -> float | None:
    """The most nats by which a state of the path is less probable than another. None if the window has no path."""
    model, path = suspect.model, suspect.path
    n_steps, centre = len(path), int(np.argmax(path != suspect.best))
    first, stop = 0, n_steps
    if n_steps > 4 * reach:
        first, stop = max(centre - 2 * reach, 0), min(centre + 2 * reach, n_steps)
    # Next to a cut, the posteriors are not those of the whole problem.
    inner_first = first + reach if first > 0 else 0
    inner_stop = stop - reach if stop < n_steps else n_steps
    steps = np.arange(inner_first, inner_stop)
    if model.is_ruled_out(steps, path[steps]).any():
        return np.inf
    marginals = floats.marginals(model.window(first, stop, held_to).trellis, smoothed, None, model.trellis.n_states)
    if marginals is None:
        return None
    logs = np.log(marginals.table[steps - first])
    if not smoothed:  # a pointer also weighs the move to the path's next state
        later = steps[steps < n_steps - 1, None] + 1
        logs[: len(later)] += model.move_logs(later, np.arange(model.trellis.n_states), path[later])
        logs[len(later) :] += model.logs["end"]
    return float((logs.max(axis=1) - logs[np.arange(len(logs)), path[steps]]).max())
