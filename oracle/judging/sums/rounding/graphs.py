"""What rounding does to the sums over a graph."""

from collections.abc import Iterator

import numpy as np

from hmm_verify.exact.base.arrays import Floats, quiet_floats
from hmm_verify.exact.base.progress import tracked
from hmm_verify.exact.graphs.network import Network
from hmm_verify.exact.graphs.sums import GraphSums

from ....model.policy import UNIT_ROUNDOFF
from .profile import SMALLEST_CELL, Losses, Profile, WorstCase
from .summations import SUMMATIONS, Fit, Groups, Summation, fit_to, work_of


class GraphProfile(Profile):
    def __init__(self, sums: GraphSums) -> None:
        self._sums, self._graph, self._network = sums, sums.graph, sums.graph.network

    @quiet_floats
    def worst_case(self) -> WorstCase:
        """A node's sum is at most its largest term times the number of its terms."""
        network, n_added = self._network, self._n_added()
        rises = np.maximum(network.by_place(self._graph.logs) + np.log(n_added), 0)
        n_roundings, growth = (network.longest(lengths)[network.source] for lengths in (n_added + 3, rises))
        return WorstCase(int(n_roundings), float(growth), network.n_nodes)

    def counted_logs(self) -> Iterator[tuple[Floats, Floats]]:
        yield self._graph.logs, self._sums.rough_counts["edges"].table

    @property
    def work(self) -> int:
        network = self._network
        return work_of(network.n_edges, int(network.longest(self._n_added() + 10)[network.source]))

    @quiet_floats
    def replayed_losses(self, log_total: float, float_type: str, most_work: int) -> Losses:
        """A graph that is too large to replay is taken to lose a whole rounding of its total at every edge."""
        network, depth = self._network, self._graph.depth
        if self.work > most_work:
            return Losses(guessed_total=depth * float(UNIT_ROUNDOFF[float_type]) * abs(log_total))

        def sweeps(summation: Summation, fit: Fit) -> Floats:
            return np.array([_sweep(own, self._graph.logs, summation, fit) for own in (network.mirrored, network)])

        truth = sweeps(Groups.shifted_sums, fit_to("float64"))
        is_likely = truth.sum(axis=0) - truth[1, network.source] >= np.log(SMALLEST_CELL)
        size = float(np.abs(truth[:, is_likely]).max(initial=0))
        errors = (np.abs(sweeps(way, fit_to(float_type)) - truth)[:, is_likely] for way in SUMMATIONS)
        return Losses.largest([Losses(total=float(own.max(initial=0)), largest_sum=size) for own in errors])

    def _n_added(self) -> Floats:
        """By place: the most terms in a sum that the edge is added to, forwards or backwards."""
        sources, targets = self._network.sources, self._network.targets
        return np.maximum(np.bincount(sources).take(sources), np.bincount(targets).take(targets)).astype(np.float64)


def _sweep(network: Network, logs: Floats, summation: Summation, fit: Fit) -> Floats:
    """The log of the ways on from each node."""
    onward, logs = fit(np.full(network.n_nodes, -np.inf)), fit(network.by_place(logs))
    onward[network.sink] = 0
    for number in tracked("replaying correct solvers", range(len(network.levels) - 1, -1, -1)):
        level = network.levels[number]
        groups = Groups(network.sources[level])
        onward[groups.owners] = summation(groups, fit(logs[level] + onward[network.targets[level]]), fit)
        onward[network.sink] = 0  # there may be edges out of it
    return onward.astype(np.float64)
