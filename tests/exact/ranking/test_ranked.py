"""The k best and the runner-up must be those of the sorted list of all paths."""

import itertools
import math
import random
from dataclasses import replace

import numpy as np
import pytest
import reference
from effort import long_run, sample
from problems import hard_problem, two_chains
from ranked_reference import in_order, levels

from hmm_verify import oracle
from hmm_verify.exact.best import filtered
from hmm_verify.exact.kernels import kernel as kernels
from hmm_verify.exact.kernels import sweep
from hmm_verify.exact.lattice import reference as textbook
from hmm_verify.exact.lattice.ties import TIE_RULES
from hmm_verify.exact.lattice.trellis import listed_transitions
from hmm_verify.exact.ranking import divisor, near, ranked

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def trellis_of(tables):
    return oracle.Problem(**tables)._trellis


def as_arcs(trellis):
    """The same problem with only its possible moves listed, and its states reading the columns in reverse."""
    columns = np.arange(trellis.n_states)[::-1]
    trellis = replace(
        trellis, likelihood=trellis.likelihood.rearranged(trellis.likelihood.keys[:, columns]), columns=columns
    )
    if trellis.per_move:
        return trellis
    sources, targets = np.nonzero(trellis.transition.logs > -np.inf)
    weights = trellis.transition.rearranged(trellis.transition.keys[sources, targets])
    listed, transition = listed_transitions(trellis.n_states, sources, targets, weights)
    return replace(trellis, listed=listed, transition=transition)


def best_paths(trellis, count, rule="lex-min", engine=ranked):
    return [path.tolist() for path in engine.best_paths(trellis, count, TIE_RULES[rule])]


def runner_up(trellis, rule="lex-min", engine=ranked):
    path = engine.runner_up(trellis, TIE_RULES[rule])
    return None if path is None else path.tolist()


def check_against_brute_force(seeds, engine=ranked, **sizes):
    for seed in seeds:
        tables, dice = hard_problem(seed, **sizes), random.Random(seed)
        trellis, all_levels = trellis_of(tables), levels(tables)
        if seed % 2:
            trellis = as_arcs(trellis)
        for rule in dice.sample(sorted(TIE_RULES), 2):
            everything = in_order(all_levels, rule)
            for count in {dice.randint(1, 4), dice.randint(1, len(everything) + 1), len(everything) + seed % 3 or 1}:
                assert best_paths(trellis, count, rule, engine) == everything[:count], (seed, rule, count)
            second_level = in_order(all_levels[1:2], rule)
            assert runner_up(trellis, rule, engine) == next(iter(second_level), None), (seed, rule)


def test_the_default_engine_matches_brute_force(kernel):
    first = 0 if kernels.name() == "C" else 100
    check_against_brute_force(sample(range(first, first + 60)))


def test_the_runner_up_tells_apart_layers_that_recur_before_other_losses():
    for rows in itertools.product([[0, 0], [0, -1], [-1, 0]], repeat=4):
        tables = {"log_start": [0, 0], "log_transition": [[0, -1], [0, -1]], "log_likelihoods": list(rows)}
        assert runner_up(trellis_of(tables)) == next(iter(in_order(levels(tables)[1:2], "lex-min")), None), rows


def test_equal_paths_that_part_late_in_a_long_problem_are_in_order():
    """The best is all 0s and then 1, 1. Each of the next best changes one step."""
    n_zeros = 2**15
    rows = np.array([[0.0, -1.0]] * n_zeros + [[-1.0, 0.0]] * 2)
    trellis = trellis_of({"log_start": [0, 0], "log_transition": np.zeros((2, 2)), "log_likelihoods": rows})
    endings = [0, 1, 1], [0, 0, 1], [0, 1, 0], [1, 1, 1]
    assert best_paths(trellis, 4) == [[0] * (n_zeros - 1) + ending for ending in endings]


def test_the_textbook_matches_brute_force():
    check_against_brute_force(sample(range(200, 260)), engine=textbook)


def test_wide_integers_keep_what_is_wanted(monkeypatch):
    monkeypatch.setattr(filtered, "budget_for", lambda path_set: -math.inf)
    check_against_brute_force(sample(range(300, 350)))


def test_across_checkpoints(kernel, monkeypatch):
    monkeypatch.setattr(sweep, "MOST_CELLS_KEPT", 0)
    n_checkpointed = 0
    seeds = sample(range(400, 440))
    for seed in seeds:
        tables = hard_problem(seed, most_states=5, most_steps=12)
        trellis, rule = as_arcs(trellis_of(tables)), sorted(TIE_RULES)[seed % 5]
        n_checkpointed += trellis.n_steps * trellis.n_states > trellis.likelihood.keys.size
        assert best_paths(trellis, 7, rule) == best_paths(trellis, 7, rule, textbook), seed
        assert runner_up(trellis, rule) == runner_up(trellis, rule, textbook), seed
    assert n_checkpointed >= len(seeds) / 4


@pytest.mark.parametrize("guess", [0.0, math.inf])
def test_nothing_rests_on_the_guess(monkeypatch, guess):
    monkeypatch.setattr(near, "guess_loss", lambda bounds, rank: guess)
    check_against_brute_force(sample(range(500, 525)))


@pytest.mark.parametrize("rule", TIE_RULES)
def test_astronomically_many_tie_for_first(rule):
    trellis = trellis_of({"start": [1] * 10, "transition": [[1] * 10] * 10, "likelihoods": [[1] * 10] * 2000})
    found = best_paths(trellis, 120, rule)
    # They count in decimal: up or down, from one end or the other. The rule hmmlearn holds its last step at 0.
    expected = [[0] * 1997 + list(digits) for digits in itertools.product(range(10), repeat=3)][:120]
    if rule not in ("lex-min", "colex-min"):
        expected = [[9 - digit for digit in path] for path in expected]
    if rule == "hmmlearn":
        expected = [[0, *path[1:]] for path in expected]
    assert found == [path if rule.startswith("lex") else path[::-1] for path in expected]
    assert runner_up(trellis, rule) is None


def test_astronomically_many_tie_for_second():
    """State 0 stays put. The other two start a hair behind it, and then move freely between themselves."""
    start = ["1", "0.999999999999999999999999", "0.999999999999999999999999"]
    moves = [[1, 0, 0], [0, 1, 1], [0, 1, 1]]
    trellis = trellis_of({"start": start, "transition": moves, "likelihoods": [["0.3"] * 3] * 3000})
    endings = [[1, 1], [1, 2], [2, 1]]
    assert best_paths(trellis, 4) == [[0] * 3000] + [[1] * 2998 + ending for ending in endings]
    assert runner_up(trellis, "colex-max") == [2] * 3000


def test_many_tie_for_second_in_the_order_of_their_steps():
    trellis = trellis_of({"start": [1, 1], "transition": [[1, 1]] * 2, "likelihoods": [[2, 1]] * 5000})
    assert [np.flatnonzero(path).tolist() for path in best_paths(trellis, 4)] == [[], [4999], [4998], [4997]]
    assert [np.flatnonzero(path).tolist() for path in best_paths(trellis, 3, "lex-max")] == [[], [0], [1]]


def test_a_path_that_is_far_behind_for_long_can_still_come_second():
    tables = two_chains() | {"start": ["0.5", "0.500000000000000000000001"]}
    assert best_paths(trellis_of(tables), 5) == [[1] * 3000, [0] * 3000]
    assert runner_up(trellis_of(tables)) == [0] * 3000
    assert runner_up(trellis_of(two_chains())) is None


@long_run
def test_the_short_cut_for_whole_scores_finds_a_runner_up(monkeypatch):
    monkeypatch.setattr(divisor, "HEAD", 2)
    n_short_cuts = 0
    for seed in range(30):
        dice, rule = np.random.default_rng(seed), sorted(TIE_RULES)[seed % 5]
        values = [[0, -1, -2, -4], [0, -6, -10, -15], ["0.1", "0.35", "-0.2", "-inf"]][seed % 3]
        shapes = {"log_start": 3, "log_transition": (3, 3), "log_likelihoods": (40, 3)}
        tables = {name: dice.choice(values, shape).tolist() for name, shape in shapes.items()}
        ours, first = runner_up(trellis_of(tables), rule), runner_up(trellis_of(tables), rule, textbook)
        assert ours == first or reference.weight(tables, ours) == reference.weight(tables, first), seed
        n_short_cuts += ours != first
    assert n_short_cuts >= 3


@pytest.mark.parametrize("mask", [None, -1e9])
def test_many_states(kernel, mask):
    """Enough for the kernels to list the moves of a banded matrix, with or without a large number for log 0."""
    dice = np.random.default_rng(5)
    moves = np.full((20, 20), mask or -np.inf)
    for offset in 0, 1:
        moves[np.arange(20), (np.arange(20) + offset) % 20] = -dice.integers(3, size=20)
    tables = {
        "log_start": [0] * 20,
        "log_transition": moves.tolist(),
        "log_likelihoods": (-dice.integers(4, size=(2, 20))).tolist(),
    }
    everything = in_order(levels(tables), "hmmlearn")
    for count in 3, 40, 45, 500:
        assert best_paths(trellis_of(tables), count, "hmmlearn") == everything[:count]
    assert reference.weight(tables, runner_up(trellis_of(tables))) == levels(tables)[1][0]
