"""A graph's total and counts, against sums over its enumerated paths."""

import decimal
import math
import os
from fractions import Fraction

import numpy as np
import pytest
from graph_problems import Drawn, built, grid, hard_graph, ranked_paths
from reference import log_ratio

from hmm_verify.exact.arithmetic.weight import Weight
from hmm_verify.exact.graphs.float_sums import FloatSums
from hmm_verify.exact.graphs.sums import GraphSums
from hmm_verify.exact.sums.decisions import compare_total

SEEDS = range(int(os.environ.get("GRAPH_SEEDS", 20)))
DIGITS = decimal.Context(50)


def enumerated(drawn):
    """The log total and each edge's count, to about 40 places. None if no path is possible."""
    paths = ranked_paths(drawn, "lex-min")
    if not paths:
        return None
    parts = []
    for own, _ in paths:
        behind = max(log_ratio(own, paths[0][0]), -1000)
        parts.append(Fraction(DIGITS.exp(DIGITS.divide(behind.numerator, behind.denominator))))
    log = log_ratio(paths[0][0], (1, 0)) + log_ratio((sum(parts), 0), (1, 0))
    shares = [(part / sum(parts), path) for part, (_, path) in zip(parts, paths, strict=True)]
    return log, [sum(share for share, path in shares if edge in path) for edge in range(len(drawn.edges))]


def test_floats_keep_within_their_bounds(kernel):
    n_bounded = 0
    for seed in SEEDS:
        drawn = hard_graph(seed)
        floats, truth = FloatSums(built(drawn)), enumerated(drawn)
        assert floats.total.is_zero == (truth is None)
        if floats.total.log:
            n_bounded += 1
            assert floats.total.log.low <= truth[0] <= floats.total.log.high
            table, error, floor = floats.posteriors()
            for found, count in zip(table.tolist(), truth[1], strict=True):
                assert abs(Fraction(found) - count) <= error * found + floor
                assert (found == 0) == (count == 0)
    assert n_bounded > len(SEEDS) / 2


@pytest.mark.parametrize("reference", [False, True])
def test_every_precision_gives_the_sums(reference):
    for seed in SEEDS:
        drawn = hard_graph(seed)
        sums, truth = GraphSums(built(drawn), reference), enumerated(drawn)
        assert sums.is_zero == (truth is None)
        if truth:
            assert abs(sums.log_to(25).middle - truth[0]) <= sums.log_to(25).radius
            assert sums.rough_counts["edges"].table == pytest.approx(np.array(truth[1], float), rel=1e-10, abs=1e-19)
        if truth and sums.has_one_term:
            paths = ranked_paths(drawn, "lex-min")
            total = sum(ratio for (ratio, _), _ in paths)
            counts = [sum(own[0] for own, path in paths if edge in path) / total for edge in range(len(drawn.edges))]
            assert (sums.weight, sums.exact_counts()["edges"].tolist()) == (Weight(total), counts)


def test_a_total_in_logs_is_compared_exactly():
    sums = GraphSums(built(Drawn(2, [(0, 1, "-1/3", True)] * 3, 0, 1)))
    ratios = [3 + Fraction(step, 10**400) for step in (-1, 0, 1)]
    assert [compare_total(sums, Weight(ratio, Fraction(-1, 3))) for ratio in ratios] == [1, 0, -1]


def test_nothing_underflows_and_masks_that_can_be_avoided_blur_nothing(kernel):
    """With the diagonal steps masked, there are C(80, 40) paths of 80 edges."""
    graph = grid(np.full((41, 41), -900.0))
    graph.tables[0].keys[: 40 * 40] = -1e30
    log = FloatSums(graph).total.log
    assert log.radius < 1e-9
    assert log.low <= log_ratio((Fraction(math.comb(80, 40)), -900 * 80), (1, 0)) <= log.high
