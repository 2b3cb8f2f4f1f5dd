"""Verdicts on paths through graphs, against enumeration and against real float decoders."""

import itertools
import math
import os
import random
from fractions import Fraction

import numpy as np
import pytest
from graph_problems import all_paths, hard_graph, ranked_paths, weight
from reference import NOTHING, ORDERS

from hmm_verify import oracle

pytestmark = pytest.mark.filterwarnings("ignore:.*(no path is possible|no edge touches|cannot resolve)")

SEEDS = int(os.environ.get("GRAPH_SEEDS", 40))


def labelled(seed):
    """A hard graph with one kind of weight, whose labels repeat or are absent; and how each path is spelt."""
    drawn, dice = hard_graph(seed, most_nodes=6, most_edges=10), random.Random(seed)
    is_log = drawn.edges[0][3]
    drawn = drawn._replace(edges=[edge for edge in drawn.edges if edge[3] == is_log])
    labels = [dice.choice(["a", "b", "c d", None]) if seed % 3 else None for _ in drawn.edges]
    rows = [[*edge[:3], label] for edge, label in zip(drawn.edges, labels, strict=True)]
    problem = oracle.Problem(**{"log_edges" if is_log else "edges": rows}, source=drawn.source, sink=drawn.sink)

    def spelt(path):
        if any(labels):
            return [labels[edge] for edge in path if labels[edge]]
        return [drawn.source, *(drawn.edges[edge][1] for edge in path)]

    return drawn, problem, spelt


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_answer_gets_the_verdict_that_enumeration_gives(seed):
    drawn, problem, spelt = labelled(seed)
    rule = [*ORDERS][seed % len(ORDERS)]
    ranked = ranked_paths(drawn, rule)
    if not ranked:
        assert oracle.diff(problem, ["a"]).verdict == "no-path" and oracle.solve(problem).count == 0
        return
    best, chosen = ranked[0]
    optimal = [spelt(path) for own, path in ranked if own == best]
    for engine in "filtered", "fraction":
        solution = oracle.solve(problem, rule, engine)
        assert (solution.path, solution.edges, [*solution.paths()]) == (spelt(chosen), chosen, optimal)
        assert [each.edges for each in solution.ranked(4)] == [path for _, path in ranked[:4]]
        assert (solution.margin is None) == (len(optimal) == len(ranked))

    possible = [spelt(path) for _, path in ranked]
    answers = {tuple(spelt(path)) for path in all_paths(drawn)}
    answers |= {changed for answer in answers for changed in (answer[1:], answer[:-1], answer[::-1], (*answer, "a"))}
    for answer in map(list, sorted(answers, key=repr)[:12]):
        expected = "optimal" if answer in optimal else "suboptimal" if answer in possible else "impossible"
        report = oracle.diff(problem, answer, tolerance=0)
        assert report.verdict == expected and str(report).startswith(expected), answer
        assert (answer in solution) == (expected == "optimal")
        if expected == "optimal":
            report = oracle.diff(problem, answer, tie=rule)
            assert str(report).startswith("optimal" if answer == spelt(chosen) else "wrong-tie")

    assert oracle.diff(problem, possible[:3], tie=rule, top=3).verdict == "optimal"
    if ranked[-1][0] != best and possible[-1] not in optimal:
        report = oracle.diff(problem, [possible[-1], *possible[:-1]], tolerance=0, top=len(ranked))
        assert not report and str(report)
    assert not oracle.diff(problem, [*possible, possible[0]], top=len(ranked) + 1)


@pytest.mark.parametrize("seed", range(0, SEEDS, 4))
def test_totals_match_enumeration(seed):
    drawn, problem, _ = labelled(seed)
    weights = [own for path in all_paths(drawn) if (own := weight(drawn, path)) != NOTHING]
    logs = [Fraction(math.log(ratio.numerator) - math.log(ratio.denominator)) + exponent for ratio, exponent in weights]
    log = -math.inf
    if logs:  # some are beyond the floats
        log = max(logs) + Fraction(math.log(sum(math.exp(max(each - max(logs), -999)) for each in logs)))
    oracle.assert_correct(problem, log, task="log-total", tolerance="1e-9")
    if abs(log) < 1000:
        report = oracle.diff(problem, log + 0.2, task="log-total", tolerance="0.1")
        assert str(report).startswith("wrong-value")


def warp(costs, choose=np.argmin):
    """Time warping in the type of `costs`. The moves are diagonal, down and across."""
    table = np.full(np.add(costs.shape, 1), np.inf, costs.dtype)
    table[0, 0], moves = 0, {}
    for i, j in np.ndindex(costs.shape):
        ways = table[i, j], table[i, j + 1], table[i + 1, j]
        moves[i, j] = choose(ways)
        table[i + 1, j + 1] = ways[moves[i, j]] + costs[i, j]
    path = [(costs.shape[0] - 1, costs.shape[1] - 1)]
    while path[-1] != (0, 0):
        down, across = [(1, 1), (1, 0), (0, 1)][moves[path[-1]]]
        path.append((path[-1][0] - down, path[-1][1] - across))
    return path[::-1], table[-1, -1]


def split(text, scores, dtype):
    best = {0: (dtype(0), [])}
    for stop, length in itertools.product(range(1, len(text) + 1), (1, 2, 3)):
        if length <= stop and (piece := text[stop - length : stop]) in scores:
            way = best[stop - length][0] + dtype(scores[piece]), [*best[stop - length][1], piece]
            best[stop] = max(best.get(stop, way), way, key=lambda each: each[0])
    return best[len(text)][::-1]


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_correct_decoders_raise_no_false_alarm(dtype):
    verdicts = set()
    for seed in range(SEEDS // 4):
        dice = np.random.default_rng(seed)
        noise = 8 * np.finfo(dtype).eps  # so that close calls are common
        costs = (dice.integers(1, 3, (12, 15)) + noise * dice.random((12, 15))).astype(dtype)
        path, cost = warp(costs)
        verdicts.add(oracle.diff(oracle.from_dtw(costs), path, tolerance=dtype, log_probability=-cost).verdict)
        pieces = ["".join(each) for length in (1, 2, 3) for each in itertools.product("ab", repeat=length)]
        scores = {piece: -len(piece) - noise * dice.random() for piece in pieces}
        text = "".join(dice.choice(["a", "b"], 40))
        path, score = split(text, scores, dtype)
        verdicts.add(oracle.diff(oracle.from_pieces(text, scores), path, None, dtype, score).verdict)
    assert "near" in verdicts and verdicts <= {"optimal", "near"}


def test_rounding_excuses_no_real_loss():
    costs = np.random.default_rng(0).random((30, 30)).astype(np.float32)
    problem, (path, _) = oracle.from_dtw(costs), warp(costs)
    for place, ((i, j), after) in enumerate(itertools.pairwise(path)):
        if after == (i + 1, j + 1):  # going round the corner pays for one more cell
            report = oracle.diff(problem, [*path[: place + 1], (i + 1, j), *path[place + 1 :]])
            assert (report.verdict, report.first_difference) == ("suboptimal", place + 1)
            assert report.gap == pytest.approx(costs[i + 1, j])
    # A huge cost that the answer pays earns it nothing, and one that every path pays hides no more than the cap.
    assert not oracle.diff(oracle.Problem(cost_edges=[[0, 1, 1, "a"], [0, 1, 1e30, "b"]]), ["b"], tolerance="float16")
    assert not oracle.diff(oracle.Problem(cost_edges=[[0, 1, 1e30], [1, 3, 1], [1, 2, 1], [2, 3, 1]]), [0, 1, 2, 3])


def test_causes():
    def strictly(ways):
        diagonal, down, across = ways
        return 0 if diagonal < min(down, across) else 1 if down < min(diagonal, across) else 2

    n_caught = 0
    for seed in range(12):
        costs = np.random.default_rng(seed).integers(0, 3, (7, 8)).astype(float)
        report = oracle.diff(oracle.from_dtw(costs), warp(costs, strictly)[0])
        n_caught += not report
        assert report or "tie-takes-third" in report.causes
    assert n_caught > 3

    costs = np.array([[0.0, 1, 9], [9, 2, 9], [9, 9, 0]])
    problem = oracle.from_dtw(costs)
    assert oracle.diff(problem, [(2, 2), (1, 1), (0, 0)]).causes == ["reversed"]
    assert oracle.diff(problem, [(1, 1), (2, 2), (3, 3)]).causes == ["off-by-one"]
    assert oracle.diff(problem, [(0, 0), (0, 1), (1, 1), (2, 2)]).causes == ["greedy"]
    assert oracle.diff(problem, [(0, 0), (1, 0), (2, 1), (2, 2)]).causes == []
    pieces = oracle.from_pieces("abc", {"a": -1, "ab": -2, "bc": -1, "c": -5, "b": -9})
    assert oracle.diff(pieces, ["ab", "c"]).causes == ["longest-first"]
    close = oracle.Problem(cost_edges=[[0, 1, 3000, "w"], [1, 2, "1.2", "x"], [1, 2, "1.20005", "y"]])
    assert oracle.diff(close, ["w", "y"]).causes == ["rounding"]
    assert oracle.diff(problem, -2.0, task="log-total").causes == ["best-path"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("power", [-100, -24, 0, 30])
def test_the_unit_of_costs_changes_no_verdict(power):
    for dice in map(np.random.default_rng, itertools.count()):  # until rounding costs the decoder the best path
        costs = np.ldexp(dice.integers(1, 3, (12, 15)) + 1e-6 * dice.random((12, 15)), power).astype(np.float32)
        problem, (path, cost) = oracle.from_dtw(costs), warp(costs)
        if path != warp(costs.astype(np.float64))[0] and path not in oracle.solve(problem):
            break
    assert oracle.diff(problem, path, log_probability=-cost).verdict == "near"
    assert oracle.diff(problem, path, log_probability=-1.01 * cost).verdict == "wrong-score"
    round_the_edge = [*((0, j) for j in range(15)), *((i, 14) for i in range(1, 12))]
    assert oracle.diff(problem, round_the_edge).verdict == "suboptimal"
    assert not oracle.diff(problem, [path, round_the_edge], top=2)
