"""The rounding test for graphs, against decoders that really compute in short floats."""

import math
import os
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from graph_problems import Drawn, all_paths, built, grid
from rounded_decoders import rounder

from hmm_verify.exact.graphs import best, ranked, rounding
from hmm_verify.exact.lattice.ties import TIE_RULES

SEEDS = range(int(os.environ.get("GRAPH_SEEDS", 20)) // 3)
UNITS = {"float32": Fraction(1, 2**24), "float16": Fraction(1, 2**11), "bfloat16": Fraction(1, 2**8)}


def decode(graph, float_type, forwards, count=1):
    """The best paths, by a decoder that rounds every log and every sum."""
    fit, edges = rounder(float_type), graph.network.numbers.tolist()[:: 1 if forwards else -1]
    tails, heads = (graph.sources, graph.targets) if forwards else (graph.targets, graph.sources)
    ways = {graph.source if forwards else graph.sink: [(0.0, [])]}
    for edge in edges:
        longer = [(float(fit(score + fit(graph.logs[edge]))), [*path, edge]) for score, path in ways[tails[edge]]]
        ways[heads[edge]] = sorted(ways.get(heads[edge], []) + longer, key=lambda way: -way[0])[:count]
    return [np.array(path if forwards else path[::-1]) for _, path in ways[graph.sink if forwards else graph.source]]


def close_calls(seed, float_type, side=9):
    dice = np.random.default_rng(seed)
    scale = dice.choice([-1, -30, 1, 30])
    return grid(scale * (1 + 20 * float(UNITS[float_type]) * dice.random((side, side))))


@pytest.mark.parametrize("float_type", UNITS)
def test_correct_decoders_raise_no_false_alarm(float_type):
    n_misled = 0
    for seed in SEEDS:
        graph, forwards = close_calls(seed, float_type), seed % 2 == 0
        (path,) = decode(graph, float_type, forwards)
        assert rounding.could_return(graph, path, UNITS[float_type], forwards)
        if path not in best.solve(graph):
            n_misled += 1
            assert not rounding.could_return(graph, path, Fraction(1, 2**53), forwards)
    assert n_misled


@pytest.mark.parametrize("float_type", UNITS)
def test_nor_do_correct_k_best_decoders(float_type):
    for seed in SEEDS:
        graph, forwards = close_calls(seed, float_type, side=5), seed % 2 == 0
        found = decode(graph, float_type, forwards, count=4)
        for rival in ranked.best_paths(graph, 4, TIE_RULES["lex-min"]):
            for path in found:
                if np.array_equal(path, rival):
                    break
                lead = graph.factors(rival).exponent - graph.factors(path).exponent
                assert lead <= rounding.GraphListRounding(graph, UNITS[float_type], forwards).allowance(path, rival)


def fork(loss, before=0.0, after=0.0, aside=-math.inf):
    """Path 0 2 3 loses this much against 0 1 3. Edge 4 is a way round them all."""
    logs = [(0, 1, before), (1, 2, -1.0), (1, 2, -1.0 - loss), (2, 3, after), (0, 3, aside)]
    return built(Drawn(4, [(*edge, True) for edge in logs], 0, 3))


@pytest.mark.parametrize(
    ("graph", "forwards", "backwards"),
    [
        (fork(1e-7), True, True),
        (fork(1e-5), False, False),
        (fork(1e-5, before=-1e4), True, False),
        (fork(1e-5, after=1e4), False, True),
        (fork(1e-5, aside=-1e30), False, False),
    ],
)
def test_only_the_sums_on_the_way_excuse_a_loss(kernel, graph, forwards, backwards):
    found = [rounding.could_return(graph, np.array([0, 2, 3]), UNITS["float32"], way) for way in (True, False)]
    assert found == [forwards, backwards]
    safe = [rounding.must_return(graph, np.array([0, 1, 3]), UNITS["float32"], way) for way in (True, False)]
    assert safe == [not forwards, not backwards]


def test_a_decoder_may_add_the_second_edge_of_a_pair_before_it_compares():
    assert np.float32(-1) + np.float32(-1e4) == np.float32(-1 - 1e-5) + np.float32(-1e4)
    graph = replace(fork(1e-5, after=-1e4), in_pairs=True)
    assert rounding.could_return(graph, np.array([0, 2, 3]), UNITS["float32"], forwards=True)


def test_an_answers_own_mask_earns_it_nothing():
    graph = fork(1e30)
    assert not rounding.could_return(graph, np.array([0, 2, 3]), UNITS["bfloat16"], forwards=True)
    in_lists = rounding.GraphListRounding(graph, UNITS["bfloat16"], True)
    assert in_lists.allowance(np.array([0, 2, 3]), np.array([0, 1, 3])) < 1e29


@pytest.mark.parametrize("in_pairs", [False, True])
def test_where_a_path_must_be_returned_no_other_could_be(in_pairs):
    outcomes = set()
    for seed in SEEDS:
        logs = -np.random.default_rng(seed).random((3, 3)) * 0.1 - 1
        graph = replace(grid(-logs), in_pairs=in_pairs)
        path, unit = best.solve(graph).path(TIE_RULES["lex-min"]), Fraction(1, 2 ** (8 + 2 * (seed % 6)))
        outcomes.add(is_safe := rounding.must_return(graph, path, unit, True))
        shape = Drawn(9, [(*ends, 0, 0) for ends in zip(graph.sources, graph.targets, strict=True)], 0, 8)
        others = (np.array(other) for other in all_paths(shape) if other != path.tolist())
        assert not (is_safe and any(rounding.could_return(graph, other, unit, True) for other in others))
    assert outcomes == {False, True}
