"""The one recursion, on small graphs with parallel edges and dead ends, against the list of all their paths."""

import math
import random
from collections import Counter
from fractions import Fraction

import pytest

from hmm_verify.exact import textbook
from hmm_verify.exact.arithmetic.weight import ZERO, Weight
from hmm_verify.exact.textbook import Edge, onward

SINK = 5
WEIGHTS = [ZERO, *(Weight(Fraction(ratio), Fraction(power)) for ratio in ("1/2", 1, 2) for power in (0, 0, -1))]


def random_graph(seed):
    """Its edges are in order, but are not numbered in that order."""
    dice = random.Random(seed)
    ends = sorted(sorted(dice.sample(range(SINK + 1), 2)) for _ in range(dice.randint(1, 14)))
    numbers = dice.sample(range(len(ends)), len(ends))
    return [Edge(number, *pair, dice.choice(WEIGHTS)) for number, pair in zip(numbers, ends, strict=True)]


def all_paths(edges, node=0):
    if node == SINK:
        return [[]]
    leaving = [edge for edge in edges if edge.source == node and edge.weight]
    return [[edge, *rest] for edge in leaving for rest in all_paths(edges, edge.target)]


def weight_of(path):
    return Weight(math.prod(edge.weight.ratio for edge in path), sum(edge.weight.exponent for edge in path))


def nats(path):
    """Floats can order these weights: ln 2 is far from any small fraction."""
    return math.log(weight_of(path).ratio) + weight_of(path).exponent


GRAPHS = [(edges, all_paths(edges)) for edges in map(random_graph, range(150))]


def test_the_best_weight_and_every_edge_that_begins_it():
    for edges, paths in GRAPHS:
        best = onward(edges, {SINK: textbook.BEST.one}, textbook.BEST).get(0)
        optimal = [path for path in paths if nats(path) == max(map(nats, paths))]
        assert (best is None) == (not paths)
        if best:
            assert best.weight == weight_of(optimal[0])
            assert set(best.first_edges) == {path[0].number for path in optimal}


def test_the_total_from_either_end():
    semiring = textbook.total(most_terms=100)
    for edges, paths in GRAPHS:
        terms = Counter()
        for weight in map(weight_of, paths):
            terms[weight.exponent] += weight.ratio
        backwards = onward(edges, {SINK: semiring.one}, semiring).get(0)
        forwards = onward(textbook.turned(edges), {0: semiring.one}, semiring).get(SINK)
        assert backwards == forwards
        assert (backwards.ratios if backwards else {}) == terms


@pytest.mark.parametrize("sign", [1, -1])
def test_the_k_best_in_the_order_of_their_numbers(sign):
    def ranked(edges, keep):
        semiring = textbook.ranking(keep, lambda edge: -sign * edge.number)
        return [list(way.edges()) for way in onward(edges, {SINK: semiring.one}, semiring).get(0, [])]

    assert sum(len(set(map(nats, paths))) < len(paths) for _, paths in GRAPHS) > 20  # ties are common
    for edges, paths in GRAPHS:
        in_order = sorted(paths, key=lambda path: (-nats(path), [sign * edge.number for edge in path]))
        assert ranked(edges, lambda ways: ways[:4]) == in_order[:4]
        worse = [path for path in in_order if nats(path) < nats(in_order[0])]
        assert ranked(edges, textbook.best_and_runner_up) == in_order[:1] + worse[:1]
