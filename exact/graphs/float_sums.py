"""A graph's total and its edges' posteriors in wide floats. They are swept twice, with lower and with upper weights.

The proof is "Sums" in docs/graphs-proof.md.
"""

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from ..base.arrays import Floats, largest, quiet_floats
from ..sums.floats import LARGEST_ERROR, LEAST_POSITIVE, LN2, TINY, UNIT, Enclosure, Estimate, FloatTotal
from ..sums.numpy_sums import NOTHING, wide_of
from .graph import Graph
from .network import Network, loops

WEIGHT_ERROR = 48 * UNIT
"""Times |log| + 1, this covers the error of a float log and that of making a wide float of it."""


class FloatSums:
    @quiet_floats
    def __init__(self, graph: Graph) -> None:
        self._network = network = graph.network
        cap = 2.0**50 / (graph.depth + 1)
        logs = network.by_place(graph.logs)
        self._is_in_range = largest(logs) <= cap
        logs = np.minimum(logs, cap)
        errors = np.where(logs > -np.inf, WEIGHT_ERROR * (np.abs(logs) + 1), 0)
        lower = np.where(logs - errors < -cap, -np.inf, logs - errors)
        self._weights = wide_of(-lower, cap), wide_of(-(logs + errors), cap)
        self._onward = [_added_up(network, weights) for weights in self._weights]

    @cached_property
    def total(self) -> FloatTotal:
        lower, upper = (sums[:, self._network.source].tolist() for sums in self._onward)
        if not (lower[0] and self._is_in_range):
            return FloatTotal(is_zero=not upper[0], log=None)
        low, high = (Fraction(math.log(mantissa)) + int(exponent) * LN2 for mantissa, exponent in (lower, upper))
        radius = abs(high - low) / 2 + Fraction(_rounding(self._network))
        return FloatTotal(is_zero=False, log=Enclosure((low + high) / 2, radius) if radius <= LARGEST_ERROR else None)

    @quiet_floats
    def posteriors(self) -> Estimate:
        """By the edges' numbers. It is 0 only for an edge that is on no possible path."""
        if self.total.log is None:
            return Estimate(np.zeros(self._network.n_edges), math.inf)
        network, sides = self._network, []
        for weights, onward, other_onward in zip(self._weights, self._onward, self._onward[::-1], strict=True):
            before = _added_up(network.mirrored, weights[:, ::-1].copy())[:, network.sources]
            after, whole = onward[:, network.targets], other_onward[:, network.source]
            exponents = np.clip(before[1] + weights[1] + after[1] - whole[1], -2000, 2000).astype(np.int32)
            mantissas = before[0] * weights[0] * after[0] / whole[0]
            sides.append(np.ldexp(mantissas, exponents))
        lower, upper = sides
        middle, table = (lower + upper) / 2, np.empty(network.n_edges)
        table[network.numbers] = np.clip(middle, LEAST_POSITIVE * (mantissas > 0), 1)
        spread = (np.abs(upper - lower) / (lower + upper)).max(initial=0, where=middle > TINY / 4)
        error = 1.05 * (float(spread) + 2 * _rounding(network) + _rounding(network.mirrored))
        return Estimate(table, error if error <= LARGEST_ERROR else math.inf)


@quiet_floats
def log_of_count(network: Network) -> float:
    """Of the paths, of which there must be some. For display."""
    ones = np.repeat([[1.0], [0.0]], network.n_edges, axis=1)
    mantissa, exponent = _added_up(network, ones)[:, network.source].tolist()
    return math.log(mantissa) + float(exponent) * math.log(2)


def _added_up(network: Network, weights: Floats) -> Floats:
    """The sum over the ways on from each node, as a wide array."""
    onward = np.array([np.zeros(network.n_nodes), np.full(network.n_nodes, NOTHING)])
    onward[:, network.sink] = 1, 0
    loops().add_up(network, weights, onward)
    return onward


def _rounding(network: Network) -> float:
    """How far a sweep's own arithmetic can move a log. A path meets one rounding for each edge of each of its nodes."""
    at_nodes = np.bincount(network.sources, minlength=network.n_nodes).astype(np.float64) + 3
    return 1.01 * UNIT * (float(network.longest(at_nodes[network.sources]).max()) + 32)
