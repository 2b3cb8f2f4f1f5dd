"""What each filter for the k best keeps, and what the search does when a guess or a short cut lets it down."""

import math
from fractions import Fraction

import numpy as np
import pytest
from ranked_reference import in_order, levels

from hmm_verify import oracle
from hmm_verify.exact.best import bound, filtered, wide
from hmm_verify.exact.lattice.optima import Optima
from hmm_verify.exact.lattice.ties import TIE_RULES
from hmm_verify.exact.ranking import divisor, near, ranked
from hmm_verify.exact.ranking.wide_near import WideFilter

LEX_MIN = TIE_RULES["lex-min"]


def free_moves(rows):
    return {"log_start": [0, 0], "log_transition": [[0, 0], [0, 0]], "log_likelihoods": rows}


def trellis_of(tables):
    return oracle.Problem(**tables)._trellis


def whole_path_set(trellis):
    return near.within(bound.bounds_of(trellis), bound.KEEP_ALL).path_set


def paths_in(path_set):
    return [path.tolist() for path in Optima(path_set).paths(LEX_MIN)]


def moves_of(paths):
    return {(step, *[0, *path][step : step + 2]) for path in paths for step in range(len(path))}


def best_paths(tables, count):
    return [path.tolist() for path in ranked.best_paths(trellis_of(tables), count, LEX_MIN)]


@pytest.mark.parametrize("loss", [Fraction(1, 3), Fraction(10**30, 3)])
def test_step_1_the_limit_covers_a_loss_that_is_known_to_15_digits(loss):
    bounds = bound.bounds_of(trellis_of(free_moves([[0, 0]])))._replace(slack=1e-3)
    needed = Fraction(1e-3) + loss * (1 + Fraction(1, 10**14)) / (1 - Fraction(32, 2**53))
    assert needed <= near.excess_limit(bounds, loss) < needed * (1 + Fraction(1, 10**9))


@pytest.mark.parametrize("seed", range(4))
def test_wide_integers_keep_just_the_moves_of_the_paths_within_their_slack(monkeypatch, seed):
    """Whole logs have exact integer scores, so brute force says which paths are within a limit."""
    monkeypatch.setattr(wide, "digits_for", lambda _: 0)
    dice = np.random.default_rng(seed)
    shapes = {"log_start": 3, "log_transition": (3, 3), "log_likelihoods": (3, 3), "log_end": 3}
    tables = {name: (4 * dice.integers(-9, 9, shape)).tolist() for name, shape in shapes.items()}
    trellis, all_levels = trellis_of(tables), levels(tables)
    losses = [(all_levels[0][0][1] - weight[1], path) for weight, paths in all_levels for path in paths]
    narrower, slack = WideFilter(trellis, whole_path_set(trellis)), 4 * 4

    def moves_within(limit):
        return moves_of(path for loss, path in losses if loss <= limit)

    for count in 1, 2, 5, 27:
        assert moves_of(paths_in(narrower.best(count))) == moves_within(losses[count - 1][0] + slack)
    assert len(paths_in(narrower.best(28))) == 27
    least_dropped = min(loss for loss, path in losses if not moves_of([path]) <= moves_within(slack))
    assert moves_of(paths_in(narrower.two_best_levels())) == moves_within(least_dropped + slack)


@pytest.mark.parametrize("count", [1, 3])
def test_the_list_is_read_from_what_wide_integers_keep(monkeypatch, count):
    monkeypatch.setattr(filtered, "budget_for", lambda path_set: -math.inf)
    tables = free_moves([[-1, "-1.00000000000000000001"], ["-1.00000000000000000003", -1]])
    assert best_paths(tables, count) == [[0, 1], [1, 1], [0, 0]][:count]


@pytest.mark.parametrize(("budget", "n_filters"), [(-math.inf, 1), (math.inf, 0)])
def test_wide_integers_are_used_only_past_the_budget(monkeypatch, budget, n_filters):
    made = []
    monkeypatch.setattr(filtered, "budget_for", lambda path_set: budget)
    monkeypatch.setattr(ranked, "WideFilter", lambda *given: made.append(given) or WideFilter(*given))
    assert best_paths(free_moves([[0, -1], [0, -2]]), 4) == [[0, 0], [1, 0], [0, 1], [1, 1]]
    assert len(made) == n_filters


def test_a_list_that_is_full_is_still_checked_against_what_was_dropped(monkeypatch):
    """The guess keeps two losses of 1, and so the path that has both. It drops a better one, which loses 1.75."""
    monkeypatch.setattr(near, "guess_loss", lambda bounds, rank: 1.5)
    assert best_paths(free_moves([[0, -1], [0, "-inf"], [0, -1], [0, "-inf"], [0, -1.75]]), 4)[-1] == [0, 0, 0, 0, 1]


def test_the_search_for_a_runner_up_goes_on_if_only_the_best_was_kept():
    trellis = trellis_of(free_moves([[0, -1]]))
    bounds = bound.bounds_of(trellis)
    with np.errstate(all="ignore"):
        found = ranked._search(trellis, bounds, LEX_MIN, ranked._RUNNER_UP, near.within(bounds, bounds.slack))
    assert [each.path.tolist() for each in found] == [[0], [1]]


def test_a_smaller_loss_comes_first_whichever_way_the_tie_rule_leans():
    tables = free_moves([[0, -1], [-2, 0], [0, -2], [0, -2], [0, -2], [0, -2]])
    assert best_paths(tables, 7) == in_order(levels(tables), "lex-min")[:7]


@pytest.mark.parametrize(
    ("changes", "amount"),
    [
        ({}, Fraction(3, 4)),
        ({"log_transition": None, "transition": [["0.3", "0.3"], [0, "0.3"]]}, Fraction(3, 4)),
        ({"log_transition": None, "transition": [["0.3", "0.3"], ["0.31", "0.3"]]}, None),
    ],
)
def test_every_loss_is_a_multiple_of_the_common_divisor(changes, amount):
    assert divisor.common_divisor(trellis_of(free_moves([["1.5", "-2.25"]]) | changes)) == amount


def test_the_head_of_a_graph_ends_where_all_paths_join(monkeypatch):
    monkeypatch.setattr(divisor, "HEAD", 1)
    trellis = trellis_of(free_moves([[0, -1], [0, -1], [0, "-inf"], *[[0, -1]] * 6]))
    assert paths_in(divisor.head_of(whole_path_set(trellis))) == [[i, j] + [0] * 7 for i in (0, 1) for j in (0, 1)]


@pytest.mark.parametrize(("slack", "is_taken"), [(0.99, True), (1.0, False)])
def test_the_short_cut_is_taken_only_if_the_slack_is_under_the_least_loss(monkeypatch, slack, is_taken):
    monkeypatch.setattr(divisor, "HEAD", 1)
    trellis = trellis_of(free_moves([[0, -1], [0, -1], [0, "-inf"], *[[0, -1]] * 6]))
    bounds = bound.bounds_of(trellis)._replace(slack=slack)
    assert bool(ranked._in_head(trellis, bounds, LEX_MIN, whole_path_set(trellis))) == is_taken


@pytest.mark.parametrize("is_log", [True, False])
@pytest.mark.parametrize("join", [0, 1])
def test_a_long_problem_with_no_common_divisor_or_no_join_still_has_a_runner_up(monkeypatch, join, is_log):
    monkeypatch.setattr(divisor, "HEAD", 1)
    rows = np.array([[2, 1], [2, 1], [2, 1 - join], *[[2, 1]] * 6])
    with np.errstate(divide="ignore"):
        table = {"log_likelihoods": np.log2(rows)} if is_log else {"likelihoods": rows}
    trellis = trellis_of({"start": [1, 1], "transition": np.ones((2, 2)), **table})
    assert ranked.runner_up(trellis, LEX_MIN).sum() == 1
