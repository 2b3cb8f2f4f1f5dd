"""What correct solvers really lose in a narrow float type. See "What auto allows" in docs/sums-rounding.md.

These are estimates, in plain floats. They only ever make `auto` stricter than the proved worst case.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.base.arrays import Array, Floats, Ints, quiet_floats
from hmm_verify.exact.base.progress import tracked
from hmm_verify.exact.lattice.trellis import Trellis
from hmm_verify.exact.sums.path_sums import PathSums

from ...model.policy import UNIT_ROUNDOFF

SMALLEST_CELL = 0.01
"""A smaller probability or count is allowed as much as this one."""

MOST_WORK = 2 * 10**7
"""In additions of two logs, for one sweep. A longer problem is replayed over its first steps only."""

_WORK_OF_A_CALL = 200  # to NumPy
_FEWEST_STEPS = 4
_CLOSE_TOGETHER = 16  # times closer than the spacing
_NEGLIGIBLE = 1e-6

Fit = Callable[[Array], Array]  # rounds to a float type


class Losses(NamedTuple):
    """The largest that any of the replayed solvers had, at any step."""

    total: float = 0  # in nats
    cell: float = 0  # in nats, once each row is divided by its sum
    row: float = 0  # the sum of a row's errors, likewise
    largest_sum: float = 0  # the size of a step's forward or backward values, averaged by their posteriors


@quiet_floats
def repeats(sums: PathSums, spacing: float) -> float:
    """Σ c², where each c is the expected count of one log weight, which is rounded the same way each time it is added.

    So are weights that are far closer together than the type's `spacing`, and they count as one.
    """
    total = 0.0
    for name in "transition", "likelihood":
        counts = sums.rough_counts[name].table.ravel()
        logs = getattr(sums.trellis, name).logs.ravel()[: len(counts)]
        used = (counts > _NEGLIGIBLE) & (np.abs(logs) > spacing / _CLOSE_TOGETHER)
        kinds = np.unique(np.rint(logs[used] / spacing * _CLOSE_TOGETHER), return_inverse=True)[1]
        total += float(np.square(np.bincount(kinds, counts[used])).sum())
    return total


def fewest_repeats(trellis: Trellis) -> float:
    """A lower bound on `repeats` that needs no counts: that of a table whose entries are all used equally often."""
    n_steps, least = trellis.n_steps, 0.0
    for logs, n_uses in (trellis.transition.logs, n_steps - 1), (trellis.likelihood.logs, n_steps):
        if 0 < logs.size < n_uses * trellis.n_states and logs.all():
            least += n_uses**2 / max(np.count_nonzero(logs > -np.inf), 1)
    return least


class Groups:
    """Some terms, in order of the group that each is added to."""

    def __init__(self, owners: Ints) -> None:
        self.owners, self._starts, self._sizes = np.unique(owners, return_index=True, return_counts=True)

    def shifted_sums(self, terms: Array, fit: Fit) -> Array:
        """logsumexp, which takes off the largest term and adds it back."""
        tops = np.nan_to_num(np.maximum.reduceat(terms, self._starts), neginf=0)
        sums = np.add.reduceat(np.exp(fit(terms - tops.repeat(self._sizes))), self._starts)
        return fit(fit(np.log(fit(sums))) + tops)

    def chained_sums(self, terms: Array, fit: Fit) -> Array:
        """logaddexp, one term at a time. The largest goes first, which is the order in which small ones are lost."""
        is_top = terms == np.maximum.reduceat(terms, self._starts).repeat(self._sizes)
        tops = np.maximum(np.maximum.reduceat(is_top * np.arange(len(terms)), self._starts), self._starts)
        sums, unfinished, terms = terms[tops], np.arange(len(self._starts)), terms.copy()
        terms[tops] = terms[self._starts]
        for rank in range(1, int(self._sizes.max())):
            unfinished = unfinished[self._sizes[unfinished] > rank]
            sums[unfinished] = fit(np.logaddexp(sums[unfinished], terms[self._starts[unfinished] + rank]))
        return sums


Summation = Callable[[Groups, Array, Fit], Array]
SUMMATIONS: list[Summation] = [Groups.shifted_sums, Groups.chained_sums]


def fit_to(float_type: str) -> Fit:
    """A half type is float32 with fewer digits. Its narrow range is not imitated, as overflow is no rounding."""
    if float_type in ("float32", "float64"):
        return lambda values: values.astype(float_type, copy=False)
    scale = np.float32(1 / UNIT_ROUNDOFF[float_type])

    def fit(values: Array) -> Array:
        mantissas, exponents = np.frexp(values.astype(np.float32, copy=False))
        fitted: Array = np.ldexp(np.rint(mantissas * scale) / scale, exponents)
        return fitted

    return fit


@quiet_floats
def replayed_losses(trellis: Trellis, log_total: float, float_type: str) -> Losses:
    """Of forward-backward in logs, with each of SUMMATIONS, against the same in float64."""
    most_added = max(np.bincount(trellis.arcs.targets, minlength=1).max(), np.diff(trellis.arcs.starts).max())
    work_of_a_step = trellis.arcs.count + trellis.n_states + (int(most_added) + 10) * _WORK_OF_A_CALL
    n_steps = min(max(MOST_WORK // work_of_a_step, _FEWEST_STEPS), trellis.n_steps)
    # A part of the problem is replayed with sums as large as those of the whole, and its loss is scaled up.
    whole_over_part = trellis.n_steps / n_steps
    part = trellis if n_steps == trellis.n_steps else trellis.first_steps(n_steps)
    offset = log_total * (1 - 1 / whole_over_part)

    truth = _Tables.of(part, Groups.shifted_sums, fit_to("float64"), offset)
    found = [truth.losses_of(_Tables.of(part, summation, fit_to(float_type), offset)) for summation in SUMMATIONS]
    total, *others = np.nan_to_num(found, posinf=0).max(axis=0).tolist()  # sums that overflow explain nothing
    return Losses(total * whole_over_part, *others)


class _Tables(NamedTuple):
    """α and β in logs, each with an offset added."""

    forward: Floats
    backward: Floats

    @classmethod
    def of(cls, trellis: Trellis, summation: Summation, fit: Fit, offset: float) -> "_Tables":
        forward = [with_own for _, with_own in _sweep(trellis.mirrored(), summation, fit, offset)]
        backward = [without for without, _ in _sweep(trellis, summation, fit, offset)]
        return cls(np.array(forward, np.float64), np.array(backward[::-1], np.float64))

    def losses_of(self, other: "_Tables") -> Losses:
        totals, log_posteriors = _normalised(self.forward + self.backward)
        # What each sweep has done to the total by each step. The error at the end alone may be small by luck.
        so_far = (_normalised(logs)[0] for logs in (other.forward + self.backward, self.forward + other.backward))
        total = max(float(np.abs(own - totals).max()) for own in so_far)
        cell = row = 0.0
        log_filtering = _normalised(self.forward)[1]
        for truth, logs in (log_posteriors, other.forward + other.backward), (log_filtering, other.forward):
            found = _normalised(logs)[1]
            is_large = np.maximum(truth, found) >= min(math.log(SMALLEST_CELL), truth.max(axis=1).min() - 1)
            cell = max(cell, float(np.abs(found - truth).max(where=is_large, initial=0)))
            row = max(row, float(np.abs(np.exp(found) - np.exp(truth)).sum(axis=1).max()))
        posteriors = np.exp(log_posteriors)
        sizes = np.where(posteriors > 0, np.maximum(np.abs(self.forward), np.abs(self.backward)), 0)
        return Losses(total, cell, row, float((posteriors * sizes).sum(axis=1).max()))


def _sweep(trellis: Trellis, summation: Summation, fit: Fit, offset: float) -> Iterator[tuple[Array, Array]]:
    """From the last step back: the log of the ways on from each state, without its own likelihood and with it."""
    arcs = trellis.arcs
    _, transition, likelihood, end = (table.logs for table in trellis.tables)
    matrices = transition.reshape(-1, arcs.count) if arcs.is_complete else transition[None, :-1]
    possible = np.flatnonzero((matrices > -math.inf).any(axis=0))
    matrices, targets, groups = fit(matrices[:, possible]), arcs.targets[possible], Groups(arcs.sources[possible])
    columns, onward = trellis.columns_of(np.arange(trellis.n_states)), fit(end + offset)
    for step in tracked("replaying correct solvers", range(trellis.n_steps - 1, -1, -1)):
        entered = fit(onward + fit(likelihood[trellis.row(step), columns]))
        yield onward, entered
        if step:
            terms = fit(matrices[step - 1 if trellis.per_move else 0] + entered[targets])
            onward = np.full_like(entered, -math.inf)
            onward[groups.owners] = summation(groups, terms, fit)


def _normalised(logs: Floats) -> tuple[Floats, Floats]:
    """The log of each row's sum, and the rows with that taken off."""
    tops = logs.max(axis=1, keepdims=True)
    sums = np.log(np.exp(logs - tops).sum(axis=1, keepdims=True)) + tops
    return sums[:, 0], logs - sums
