"""The optimal paths as read from a table of whole costs, against every path tried in Fractions."""

import itertools
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from hmm_verify import oracle
from hmm_verify.exact.best import bound, filtered, flood, prefixes
from hmm_verify.exact.kernels import kernel as kernels
from hmm_verify.exact.kernels import sweep
from hmm_verify.exact.lattice import counting
from hmm_verify.exact.lattice.ties import TIE_RULES

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ENTRIES = {
    "whole logs": ("log_", [0, 0, 0, -1, -3, -math.inf]),
    "thirds": ("log_", [Fraction(1, 3), Fraction(1, 3), Fraction(-1, 3), Fraction(-1)]),
    "masked": ("log_", [0.5, 0.5, 0.5, 0.25, -1e30]),
    "powers": ("", [Fraction(3, 5), Fraction(3, 5), Fraction(2, 5), Fraction(4, 15), 0]),
}
ORDERS = {
    "lex-min": lambda path: path,
    "lex-max": lambda path: [-state for state in path],
    "colex-min": lambda path: path[::-1],
    "colex-max": lambda path: [-state for state in path[::-1]],
    "hmmlearn": lambda path: [path[-1], *(-state for state in path[-2::-1])],
}


def drawn(kind, seed):
    """A trellis, and the exact score of each possible path."""
    dice, (prefix, entries), n_steps = np.random.default_rng(seed), ENTRIES[kind], 1 + seed % 5
    moves = (n_steps - 1, 3, 3) if seed % 2 and n_steps > 1 else (3, 3)
    shapes = {"start": 3, "transition": moves, "likelihoods": (n_steps, 3), "end": 3}
    tables = {name: dice.choice(np.array(entries, object), shape) for name, shape in shapes.items()}
    scores = {}
    for path in itertools.product(range(3), repeat=n_steps):
        matrices = np.broadcast_to(tables["transition"], (n_steps - 1, 3, 3))
        terms = [tables["start"][path[0]], tables["end"][path[-1]], *tables["likelihoods"][range(n_steps), path]]
        terms += [matrix[move] for matrix, move in zip(matrices, itertools.pairwise(path), strict=True)]
        if (-math.inf if prefix else 0) not in terms:
            scores[path] = sum(map(Fraction, terms)) if prefix else math.prod(terms)
    keywords = {prefix + name: table.tolist() for name, table in tables.items()}
    if seed % 4 == 0:
        matrix = keywords.pop(prefix + "transition")
        keywords[prefix + "arcs"] = [[i, j, matrix[i][j]] for i in range(3) for j in range(3)]
    return oracle.Problem(**keywords)._trellis, scores


@pytest.mark.parametrize("kind", ENTRIES)
def test_a_flood_tells_all_that_brute_force_does(kernel, monkeypatch, kind):
    monkeypatch.setattr(sweep, "MOST_CELLS_KEPT", 0)
    monkeypatch.setattr(kernels, "block_length", lambda _: 2)
    n_tied = 0
    for seed in range(25):
        trellis, scores = drawn(kind, seed)
        optima = flood.solve(trellis) if scores else None
        if optima is None:
            continue
        levels = sorted(set(scores.values()), reverse=True)
        best = [path for path, score in scores.items() if score == levels[0]]
        n_tied += len(best) > 1
        for name, order in ORDERS.items():
            assert [tuple(path) for path in optima.paths(TIE_RULES[name])] == sorted(best, key=order)
        assert optima.count == optima.rough_count == len(best)
        assert optima._survey.log_count == pytest.approx(math.log(len(best)))
        held = [sorted({path[step] for path in best}) for step in range(trellis.n_steps)]
        assert [optima.states(step) for step in range(trellis.n_steps)] == held
        assert optima.first_tie == next((step for step, states in enumerate(held) if len(states) > 1), None)
        for path in np.random.default_rng(seed).integers(3, size=(6, trellis.n_steps)):
            assert (path in optima) == (tuple(path) in best)
            nearest = min(best, key=lambda other, path=path: (path != other).sum())
            assert tuple(optima.closest(path)) == tuple(flood.Optima(optima.path_set).closest(path)) == nearest
        if optima.knows_runner_up:
            runner_up = optima.runner_up()
            assert ([] if runner_up is None else [scores[tuple(runner_up)]]) == levels[1:2]
        else:
            assert levels[1] < -1e29
    assert n_tied > 5


@pytest.mark.parametrize(
    "tables",
    [
        {"likelihoods": [[1, 2, 3]]},
        {"likelihoods": [[1, 2, 2]], "log_end": [0, 0, 1]},
        {"log_likelihoods": [["1", "1.00000000000000000001", "1"]]},
        {"likelihoods": [["0.1", "0.10000000000000000000001", "0.1"]]},
        {"log_likelihoods": [[0, -1, -(2**46)]], "end": [0, 0, 1]},
    ],
    ids=["two ratios", "a ratio and a log", "a log that floats miss", "a ratio that floats miss", "too costly"],
)
def test_other_costs_are_left_to_fractions(tables):
    assert flood.solve(oracle.Problem(start=[1, 1, 1], transition=np.eye(3), **tables)._trellis) is None


def test_the_nearest_path_when_floats_have_no_room_for_parts_of_a_cost():
    """The best paths cost 2^45 and 300 steps take 9 bits more, so an agreement would be rounded away."""
    rows = [[0, -(2**45), -(2**45)], [-1, 0, 0], *[[0, 0, 0]] * 298]
    optima = flood.solve(oracle.Problem(start=[0, 1, 1], transition=np.eye(3), log_likelihoods=rows)._trellis)
    assert optima.closest(np.array([0] * 299 + [2])).tolist() == [2] * 300


@pytest.fixture
def small_floods(monkeypatch):
    monkeypatch.setattr(bound, "FLOOD_MOVES", 100)
    monkeypatch.setattr(bound, "FLOOD_WIDTH", 2)


def test_an_untrained_model_aligns_in_every_way(kernel, small_floods, cli, write):
    """L different tokens fit T frames in C(T + L, 2L) ways, which here is beyond the range of floats."""
    n_frames, n_tokens = 900, 300
    tables = {"log_likelihoods": [[-1.1] * 3] * n_frames, "targets": [1, 2] * (n_tokens // 2)}
    problem, count = oracle.Problem(**tables), math.comb(n_frames + n_tokens, 2 * n_tokens)
    solution = oracle.solve(problem)
    assert isinstance(solution._optima, flood.Flood)
    assert solution.path == [0] * (n_frames - n_tokens) + tables["targets"]
    assert solution.count == count
    assert abs(Fraction(solution._optima.rough_count) / count - 1) < 1e-9
    assert solution.margin is None
    assert [scored.path for scored in solution.ranked(3)] == list(itertools.islice(solution.paths(), 3))
    digits = str(count)
    assert f"about {int(digits[:9]) / 1e8:.4g}e{len(digits) - 1} paths tie" in cli("solve", write(tables)).err


@pytest.mark.parametrize("row", [[4, 2, 1], [4, 3, 2]], ids=["powers of 2", "other costs"])
def test_the_table_of_a_flood(small_floods, row):
    """After 50 frames, state 2n has seen n tokens once each, and otherwise blanks."""
    trellis = oracle.Problem(likelihoods=[row] * 60, targets=[1, 2] * 10)._trellis
    table = prefixes.forward_table(trellis, range(48, 50), [20, 22])
    weights = [(table[49, state].origin.weight * table[49, state].since).ratio for state in (20, 22)]
    assert weights == [4**40 * row[1] ** 5 * row[2] ** 5, 4**39 * row[1] ** 6 * row[2] ** 5]


def test_a_flood_of_other_costs_is_still_solved(small_floods):
    """Every frame is best spent on the blank, but for one on each token."""
    problem = oracle.Problem(likelihoods=[[5, 3, 2]] * 40, targets=[1, 2] * 5)
    optima = filtered.solve(problem._trellis)
    assert not isinstance(optima, flood.Flood)
    assert optima.count == math.comb(40, 10)


@pytest.mark.parametrize("quick_work", [0, math.inf], ids=["in logs", "from factors"])
def test_a_rough_count_has_the_leading_digits(monkeypatch, quick_work):
    """Strings with no two ones in a row are counted by the Fibonacci numbers."""
    monkeypatch.setattr(counting, "_QUICK_WORK", quick_work)
    count, following = 2, 3
    for n_steps in range(1, 2001):
        if n_steps in (5, 120, 2000):
            problem = oracle.Problem(start=[1, 1], transition=[[1, 1], [1, 0]], likelihoods=np.ones((n_steps, 2)))
            rough = filtered.solve(problem._trellis).rough_count
            assert abs(Fraction(rough) / count - 1) <= (1e-9 if n_steps == 2000 else 0)
        count, following = following, count + following


def test_a_rough_count_of_a_graph_has_the_leading_digits(kernel):
    """The warpings of an n × n table of zeros are counted by the central Delannoy numbers."""
    count = sum(math.comb(79, k) ** 2 * 2**k for k in range(80))
    rough = oracle.solve(oracle.from_dtw(np.zeros((80, 80))))._solved.rough_count
    assert isinstance(rough, Decimal)
    assert abs(Fraction(rough) / count - 1) < 1e-9
