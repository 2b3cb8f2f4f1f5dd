"""What rounding does to the sums over a trellis."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.base.arrays import Array, Floats, quiet_floats, row_max
from hmm_verify.exact.base.progress import tracked
from hmm_verify.exact.lattice.trellis import Trellis
from hmm_verify.exact.sums.path_sums import PathSums

from .profile import SMALLEST_CELL, Losses, Profile, WorstCase
from .summations import SUMMATIONS, Fit, Groups, Summation, fit_to, work_of

_FEWEST_STEPS = 4


class ChainProfile(Profile):
    def __init__(self, sums: PathSums) -> None:
        self._sums, self._trellis = sums, sums.trellis

    def worst_case(self) -> WorstCase:
        trellis = self._trellis
        n_roundings = (trellis.n_steps + 1) * (most_added(trellis) + 3) + trellis.n_states
        return WorstCase(n_roundings, growth_of(trellis), trellis.n_states)

    def counted_logs(self) -> Iterator[tuple[Floats, Floats]]:
        for name, table in ("transition", self._trellis.transition), ("likelihood", self._trellis.likelihood):
            counts = self._sums.rough_counts[name].table
            counts = (counts[:, self._sums.columns_read] if name == "likelihood" else counts).ravel()
            if name == "transition" and counts.size and not self._trellis.per_move:  # there may be a row for each step
                counts = counts.reshape(-1, self._trellis.arcs.count).sum(axis=0)
            yield table.logs.ravel()[: len(counts)], counts

    def fewest_repeats(self) -> float:
        """It is least where a table's entries are all used equally often. That is next to nothing for a large table."""
        trellis, least = self._trellis, 0.0
        for table, n_uses in (trellis.transition, trellis.n_steps - 1), (trellis.likelihood, trellis.n_steps):
            if 0 < table.keys.size < n_uses and table.logs.all():
                least += n_uses**2 / max(int(np.count_nonzero(table.logs > -np.inf)), 1)
        return least

    @property
    def work(self) -> int:
        trellis = self._trellis
        return trellis.n_steps * work_of(trellis.arcs.count + trellis.n_states, most_added(trellis))

    @quiet_floats
    def replayed_losses(self, log_total: float, float_type: str, most_work: int) -> Losses:
        """Of a long problem only the first steps are replayed, with sums as large as those of the whole."""
        trellis = self._trellis
        n_steps = min(max(trellis.n_steps * most_work // self.work, _FEWEST_STEPS), trellis.n_steps)
        part = trellis if n_steps == trellis.n_steps else trellis.first_steps(n_steps)
        whole_over_part = trellis.n_steps / n_steps
        offset = log_total * (1 - 1 / whole_over_part)

        truth, fit = _Tables.of(part, Groups.shifted_sums, fit_to("float64"), offset), fit_to(float_type)
        losses = Losses.largest([truth.losses_of(_Tables.of(part, way, fit, offset)) for way in SUMMATIONS])
        return losses._replace(total=losses.total * whole_over_part)


def most_added(trellis: Trellis) -> int:
    """D: the most moves into or out of one state, and at least 2."""
    arcs = trellis.arcs
    if arcs.is_complete:
        return max(2, trellis.n_states)
    return max(2, int(np.diff(arcs.starts).max()), int(np.bincount(arcs.targets, minlength=1).max()))


@quiet_floats
def growth_of(trellis: Trellis) -> float:
    """G: the most that the log of a sum can rise over the whole problem."""
    start, transition, likelihood, end = (table.logs for table in trellis.tables)
    arcs = trellis.arcs
    moves = transition.reshape(-1, arcs.count) if arcs.is_complete else transition[None, :-1]
    growth = max(np.logaddexp.reduce(start), 0) + max(end.max(), 0)
    growth += trellis.by_step(np.maximum(row_max(likelihood), 0)).sum()
    if moves.size and trellis.n_steps > 1:
        starts = arcs.starts[:-1][np.diff(arcs.starts) > 0]
        peaks = np.maximum(moves.max(axis=1), 0)
        largest_sums = np.add.reduceat(np.exp(moves - peaks[:, None]), starts, axis=1).max(axis=1)
        rises = np.maximum(peaks + np.log(largest_sums), 0).sum()
        growth += rises if trellis.per_move else rises * (trellis.n_steps - 1)
    return float(growth)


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
