"""Verdicts on lists of paths, and the public names for ranking."""

import doctest
import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pytest
import reference
from problems import NO_PATH, STEPS, TIED, hard_problem
from ranked_reference import in_order, levels

from hmm_verify import oracle
from hmm_verify.oracle.api import scored as scored_module
from hmm_verify.oracle.api import solution as solution_module

pytestmark = pytest.mark.filterwarnings("ignore::hmm_verify.oracle.ProblemWarning")

# By hand, in order: 1 1 scores 3, 0 1 scores 2, 1 0 scores 1, and 0 0 scores 0.
SCORES = {"log_start": [0, 0], "log_transition": [[0, 0], [0, 0]], "log_likelihoods": [[0, 1], [0, 2]]}
BEST = [[1, 1], [0, 1], [1, 0], [0, 0]]
# Only 0 0 0, 0 0 1 and 0 1 1 are possible. The first two tie.
THREE = {
    "start": [1, 0],
    "transition": [["0.6", "0.4"], [0, 1]],
    "likelihoods": [["0.5", "0.5"], ["0.7", "0.3"], ["0.4", "0.6"]],
}


def diff(tables, paths, top, **options):
    return oracle.diff(oracle.Problem(**tables), paths, top=top, **options)


@pytest.mark.parametrize("engine", ["filtered", "fraction"])
def test_ranked_margin_and_score_match_brute_force(engine):
    for seed in range(40):
        tables, rule = hard_problem(seed), sorted(reference.ORDERS)[seed % 5]
        problem, all_levels = oracle.Problem(**tables), levels(tables)
        solution = oracle.solve(problem, rule, engine)
        ranked = solution.ranked(6)
        assert [each.path for each in ranked] == in_order(all_levels, rule)[:6]
        for each in ranked:
            assert (each.weight.ratio, each.weight.exponent) == reference.weight(tables, each.path)
            assert oracle.score(problem, each.path).weight == each.weight
        if len(all_levels) < 2:
            assert solution.margin is None
        else:
            nats = reference.log_ratio(all_levels[0][0], all_levels[1][0], digits=900)
            nats = min(max(nats, Fraction(5e-324)), Fraction(1.7976931348623157e308))
            assert solution.margin == pytest.approx(float(nats), rel=1e-12, abs=0)


@pytest.mark.parametrize("module", [scored_module, solution_module])
def test_the_examples_in_docstrings(module):
    results = doctest.testmod(module)
    assert results.attempted and not results.failed


def test_score():
    problem = oracle.Problem(**TIED, states=["a", "b"])
    scored = oracle.score(problem, ["b", "a"])
    assert (scored.path, scored.probability) == ([1, 0], Fraction(14, 625))
    assert scored.log_probability == pytest.approx(math.log(14 / 625))
    impossible = oracle.score(oracle.Problem(**STEPS), [0, 0, 2])
    assert (impossible.probability, impossible.log_probability) == (0, -math.inf)
    for junk, message in ([0], "expected 2 states, found 1"), ([0, 2], "step 1 has state 2"), (None, "found none"):
        with pytest.raises(oracle.InputError, match=message):
            oracle.score(problem, junk)


def test_a_list_passes_just_if_the_definition_says_so():
    """Random lists near the true one, against the definition worked by brute force."""
    verdicts = set()
    for seed in range(150):
        tables, dice = hard_problem(seed), random.Random(seed)
        everything = in_order(levels(tables), "lex-min")
        n_states, n_steps = reference.size(tables)
        top = dice.randint(1, 5)
        true, listed = everything[:top], everything[:top]
        for _ in range(dice.randint(0, 2) if listed else 0):
            one, other = dice.randrange(len(listed)), dice.randrange(len(listed))
            if dice.random() < 0.5:
                listed[one], listed[other] = listed[other], listed[one]
            else:
                listed[one] = dice.choice([*everything[top : top + 2], dice.choices(range(n_states), k=n_steps)])
        tolerance = dice.choice([Fraction(0), Fraction(0), Fraction(3, 4)])
        weights = [
            (reference.weight(tables, a), reference.weight(tables, b)) for a, b in zip(true, listed, strict=True)
        ]
        if len(set(map(tuple, listed))) < len(listed):
            expected = "malformed"
        elif any(own == reference.NOTHING for _, own in weights):
            expected = "impossible"
        elif all(a == b for a, b in weights):
            expected = "optimal" if true else "no-path"
        elif tolerance and all(abs(reference.log_ratio(a, b)) <= tolerance for a, b in weights):
            expected = "near"
        else:
            expected = "suboptimal"
        report = diff(tables, listed, top, tolerance=tolerance)
        assert report.verdict == expected, seed
        assert str(report).startswith(expected)
        assert diff(tables, listed, top, tie="lex-min").accepted == (listed == true)
        verdicts.add(expected)
    assert len(verdicts) == 6


@pytest.mark.parametrize(
    ("tables", "paths", "top", "first_line", "more"),
    [
        (SCORES, [[1, 1]] * 3, 3, "malformed: rank 2 repeats rank 1", "left out, whose true rank is 2: 0 1"),
        (SCORES, BEST[:2], 3, "malformed: expected 3 paths, found 2", "whose true rank is 3: 1 0"),
        (SCORES, BEST, 3, "malformed: expected 3 paths, found 4", ""),
        (SCORES, [], 3, "malformed: expected 3 paths, found none", ""),
        (SCORES, [[1, 1], [0]], 2, "malformed: rank 2: expected 2 states, found 1", ""),
        (SCORES, [[2, 2], [1, 2]], 2, "malformed: rank 1: step 0 has state 2", "counted from 1"),
        (SCORES, [1, 1], 1, "malformed: expected a list of paths, found what may be a single path", ""),
        (SCORES, {(1, 1), (0, 1)}, 2, "malformed: expected a list of paths", ""),
        (
            SCORES,
            BEST[1::-1],
            2,
            "suboptimal: the order is wrong: rank 1 is 1 nats worse than rank 2",
            "the better path, whose true rank is 1",
        ),
        (SCORES, [[1, 1], [0, 0]], 2, "suboptimal: rank 2 is 2 nats worse than a path that is left out", "is 2: 0 1"),
        (THREE, [[0, 0, 0], [0, 1, 0]], 2, "impossible: rank 2: the path has probability 0, because the move", ""),
        (THREE, [[0, 0, 0], [0, 0, 1], [0, 1, 1], [1, 1, 1]], 4, "malformed: rank 4 is an impossible path", "start"),
        (THREE, [[0, 0, 0], [0, 0, 1], [0, 1, 1], [-1] * 3], 4, "malformed: rank 4: step 0", "only 3 paths are"),
        (NO_PATH, [[0, 0]], 2, "malformed: rank 1 is an impossible path used as padding", "should be empty"),
        (NO_PATH, [], 2, "no-path", ""),
    ],
)
def test_reports_say_which_rank_is_wrong_and_why(tables, paths, top, first_line, more):
    text = str(diff(tables, paths, top))
    assert text.startswith(first_line) and more in text


def test_a_path_that_is_too_good_for_its_place_fails():
    """Each of the first three is one nat short, which is allowed. The best path comes three nats late."""
    listed = BEST[1:] + BEST[:1]
    report = diff(SCORES, listed, 4, tolerance=1)
    assert str(report).startswith("suboptimal: the order is wrong: rank 2 is 2 nats worse than rank 4")
    assert report.gap == 3
    assert diff(SCORES, listed, 4, tolerance=3).verdict == "near"


def test_equal_paths_may_come_in_any_order_unless_a_rule_is_demanded():
    swapped = [[0, 0, 1], [0, 0, 0]]
    assert diff(THREE, swapped, 2).verdict == diff(THREE, swapped[:1], 1).verdict == "optimal"
    report = diff(THREE, swapped, 2, tie="lex-min")
    assert (report.verdict, report.gap, report.first_difference) == ("wrong-tie", 0, 2)
    assert "it would pass with tie rule lex-max or colex-max or any" in str(report)


def test_lists_come_in_many_containers():
    problem = oracle.Problem(**SCORES, states=["a", "b"])
    array = np.array(BEST)
    names = [["ab"[state] for state in path] for path in BEST]
    ranked = oracle.solve(problem).ranked(4)
    for paths in array, array[None], list(array), map(tuple, BEST), names, ranked, "b b\na b\nb a\na a", str(BEST):
        oracle.assert_optimal(problem, paths, top=9)
    with pytest.raises(AssertionError, match="the order is wrong"):
        oracle.assert_optimal(problem, array[::-1], top=9)


def test_claimed_scores():
    assert diff(SCORES, BEST[:2], 2, log_probability=np.array([3.0, 2.0])).verdict == "optimal"
    report = diff(SCORES, BEST[:2], 2, log_probability=[3, 3])
    assert str(report).startswith("wrong-score: rank 2: the path passes, but its log probability is 2,")
    for claims in 3.0, [3.0]:
        with pytest.raises(oracle.InputError, match="a list of 2 numbers"):
            diff(SCORES, BEST[:2], 2, log_probability=claims)


@pytest.mark.parametrize("top", [0, -1, 1.5, "3", True, 10**7, 10**400])
def test_a_bad_or_huge_k_is_refused(top):
    problem = oracle.Problem(**STEPS)
    for call in lambda: oracle.solve(problem).ranked(top), lambda: oracle.diff(problem, [], top=top):
        with pytest.raises(oracle.InputError, match=r"whole number|over the limit of 20,000,000 paths × steps"):
            call()


def test_only_paths_that_could_exist_count_towards_their_limit():
    assert len(oracle.solve(oracle.Problem(**SCORES)).ranked(10**6)) == 4
    long = oracle.Problem(**SCORES | {"log_likelihoods": [[0, 1]] * 20})
    with pytest.raises(oracle.InputError, match="limit of 100,000 paths"):
        oracle.solve(long).ranked(10**6)


def test_alignments_are_labels_in_and_out():
    scores = np.random.default_rng(0).integers(-9, 0, (5, 3))
    problem = oracle.Problem(log_likelihoods=scores, targets=[0, 0], blank=1)

    def collapsed(labels):
        return [label for label, _ in itertools.groupby(labels) if label != 1]

    def total(labels):
        return int(scores[np.arange(5), labels].sum())

    spelt = [list(labels) for labels in itertools.product(range(3), repeat=5) if collapsed(labels) == [0, 0]]
    spelt.sort(key=total, reverse=True)
    ranked = oracle.solve(problem).ranked(99)
    assert sorted(each.path for each in ranked) == sorted(spelt)
    assert [each.log_probability for each in ranked] == [total(labels) for labels in spelt]
    assert oracle.diff(problem, spelt[:4], top=4).verdict == "optimal"
    assert "do not collapse" in str(oracle.diff(problem, [spelt[0], [0] * 5], top=2))
    assert " ".join(map(str, ranked[0].path)) in str(oracle.diff(problem, spelt[-2:], top=2))
    assert oracle.score(problem, spelt[3]).log_probability == total(spelt[3])
    wrong = oracle.score(problem, [2] * 5)
    assert (wrong.path, wrong.log_probability, wrong.probability, wrong.to_sympy()) == ([2] * 5, -math.inf, 0, 0)
