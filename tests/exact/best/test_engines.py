"""The default engine, the Fraction engine and brute force must agree."""

import itertools
import math
import operator
import random
from fractions import Fraction

import numpy as np
import pytest
import reference
from effort import sample
from problems import NO_PATH, TIED, hard_problem, two_chains

from hmm_verify import oracle
from hmm_verify.exact.arithmetic.weight import Weight
from hmm_verify.exact.best import bound, continuations, filtered, floats, wide
from hmm_verify.exact.kernels import kernel as kernels
from hmm_verify.exact.kernels import numpy_kernel
from hmm_verify.exact.lattice.optima import Optima
from hmm_verify.exact.lattice.path_set import PathSet
from hmm_verify.exact.lattice.ties import TIE_RULES

pytestmark = pytest.mark.filterwarnings("ignore:no path is possible")


def summary(solution):
    return solution.path, solution.count, solution.weight


@pytest.mark.parametrize("batch", sample(range(4)))
def test_engines_match_brute_force(monkeypatch, batch):
    solvers = [("filtered", kernels.loops), ("filtered", numpy_kernel), ("fraction", None)]
    kinds = set()
    for seed in range(100 * batch, 100 * batch + 100):
        tables = hard_problem(seed)
        problem, (best, paths) = oracle.Problem(**tables), reference.brute_force(tables)
        kinds.add("no path" if not best[0] else "tie" if len(paths) > 1 else "unique")
        for (tie, order), (engine, loops) in itertools.product(reference.ORDERS.items(), solvers):
            monkeypatch.setattr(kernels, "loops", loops)
            solution = oracle.solve(problem, tie, engine)
            assert list(solution.paths()) == sorted(paths, key=order), seed
            assert (solution.path, solution.count) == (min(paths, key=order), len(paths)), seed
            assert (solution.weight.ratio, solution.weight.exponent) == best, seed
        if best[0] and abs(log := reference.log_ratio(best, (1, 0), 900)) < 1e308:
            assert solution.log_probability == pytest.approx(float(log), rel=1e-12, abs=1e-320), seed
    assert kinds == {"no path", "tie", "unique"}


def test_membership_and_closest_path_match_brute_force():
    for seed in sample(range(150)):
        tables = hard_problem(seed, most_steps=5)
        (best, paths), solution = reference.brute_force(tables), oracle.solve(oracle.Problem(**tables))
        n_states, n_steps = reference.size(tables)
        others = [list(path) for path in itertools.product(range(n_states), repeat=n_steps)]
        for path in random.Random(seed).choices(others, k=10):
            assert (path in solution) == (path in paths), seed
            if best[0]:
                closest = min(paths, key=lambda each, path=path: (np.not_equal(each, path).sum(), each))
                assert solution._optima.closest(np.array(path)).tolist() == closest, seed


def test_states_and_successors_match_brute_force():
    for seed in sample(range(100)):
        tables = hard_problem(seed, most_steps=5)
        (best, paths), optima = reference.brute_force(tables), oracle.solve(oracle.Problem(**tables))._optima
        padded = [[0, *path, 0] for path in paths]
        for layer in range(len(paths[0]) + 1) if best[0] else []:
            moves = {(path[layer], path[layer + 1]) for path in padded}
            assert optima.states(layer) == sorted({target for _, target in moves})
            for state, _ in moves:
                assert optima.successors(layer, state) == sorted(j for i, j in moves if i == state)


@pytest.mark.parametrize("per_move", [False, True])
def test_steps_that_floats_cannot_tell_apart_are_not_confused(per_move):
    """Every move is kept, so only the exact weights say which layers may share their work."""
    near = ["0.3", "0.300000000000000000000001"]
    for seed in range(40):
        dice = np.random.default_rng(seed)
        transition = np.tile(dice.choice(near, (7, 1, 3) if per_move else (1, 3)), (3, 1))
        rows = [dice.choice(near, 3) if dice.random() < 0.6 else near[:1] * 3 for _ in range(8)]
        problem = oracle.Problem(start=[1] * 3, transition=transition.tolist(), likelihoods=np.array(rows).tolist())
        assert summary(oracle.solve(problem)) == summary(oracle.solve(problem, engine="fraction")), seed


def test_the_start_is_not_confused_with_a_move_from_state_0():
    low, high = "0.3", "0.300000000000000000000001"
    problem = oracle.Problem(start=[low, high], transition=[[high, low]] * 2, likelihoods=[[1, 1], [1, 0], [1, 1]])
    assert list(oracle.solve(problem).paths()) == [[1, 0, 0]]


def test_longer_and_wider_problems_match_the_fraction_engine(kernel):
    for seed in sample(range(60)):
        problem = oracle.Problem(**hard_problem(seed, most_states=7, most_steps=14))
        tie = list(TIE_RULES)[seed % 5]
        assert summary(oracle.solve(problem, tie)) == summary(oracle.solve(problem, tie, "fraction")), seed


def test_each_tier_keeps_exactly_the_optimal_paths(monkeypatch):
    """With one decimal place the integer logs are as coarse as they can be, so their slack is all needed."""
    monkeypatch.setattr(filtered, "LONG_CHAIN", 1)
    for seed in sample(range(400)):
        trellis = oracle.Problem(**(tables := hard_problem(seed, most_steps=5)))._trellis
        monkeypatch.setattr(wide, "digits_for", lambda _, seed=seed: [0, 1, 30][seed % 3])
        monkeypatch.setattr(bound, "slack", lambda *_: bound.KEEP_ALL)
        if path_set := bound.candidates(trellis):
            path_set = filtered.decide(trellis, wide.narrow(trellis, path_set), math.inf)
            assert [path.tolist() for path in Optima(path_set).paths(TIE_RULES["lex-min"])] == reference.brute_force(
                tables
            )[1]


def test_wide_integers_take_over_when_floats_discard_nothing(monkeypatch):
    dice = random.Random(0)

    def rows(count):
        return [[f"0.{10**19 + dice.randrange(10**4)}" for _ in range(20)] for _ in range(count)]

    problem = oracle.Problem(start=rows(1)[0], transition=rows(20), likelihoods=rows(12))
    narrowed, narrow = [], wide.narrow
    monkeypatch.setattr(wide, "narrow", lambda *arguments: narrowed.append(narrow(*arguments)) or narrowed[-1])
    assert summary(oracle.solve(problem)) == summary(oracle.solve(problem, engine="fraction"))
    assert [path_set.is_single for path_set in narrowed] == [True]


@pytest.mark.parametrize("tie", TIE_RULES)
def test_a_tie_between_chains_that_drift_apart(kernel, tie):
    """A fixed error bound on normalised columns discards one of these."""
    solution = oracle.solve(oracle.Problem(**two_chains()), tie)
    assert solution.path == [int("max" in tie)] * 3000
    assert (solution.count, solution.probability) == (2, Fraction(18, 1000) ** 1000 / 2)


def test_the_fraction_engine_sees_that_tie_too():
    assert oracle.solve(oracle.Problem(**two_chains()), engine="fraction").count == 2


@pytest.mark.parametrize("winner", [0, 1])
@pytest.mark.parametrize("is_log", [False, True])
def test_a_planted_difference_of_1e_30_decides_long_chains(kernel, winner, is_log):
    values = np.random.default_rng(0).random(20_000)
    table = {"log_" * is_log + "likelihoods": np.column_stack([values, values[::-1]])}
    start = [1 + Fraction(state == winner, 10**30) for state in range(2)]
    solution = oracle.solve(oracle.Problem(start=start, transition=np.eye(2), **table), ["lex-max", "lex-min"][winner])
    assert (solution.path, solution.count) == ([winner] * 20_000, 1)


def test_a_planted_difference_of_1e_30_among_many_ties(kernel):
    observations = [0] * 20_000
    observations[12_345] = 1
    emission = [["0.1", "0.1"], ["0.1", Fraction(1, 10) + Fraction(1, 10**30)]]
    problem = oracle.Problem(start=[1, 1], transition=[[1, 1], [1, 1]], emission=emission, observations=observations)
    solution = oracle.solve(problem)
    assert (solution.path, solution.count) == (observations, 2**19_999)


def test_chains_with_choices_between_them(kernel):
    """Long runs with no choice, which swap states, between moves that merge and fork."""
    dice = random.Random(1)
    for _ in range(4):
        swap, stay, mix = [[0, 1], [1, 0]], [[1, 0], [0, 1]], [[1, 1], [1, dice.choice([0, 1])]]
        moves = [*[swap, stay] * 40, mix, *[stay] * 70, mix, stay]
        near = ["0.3", "0.300000000000000000000001"]
        rows = [[dice.choice(near), dice.choice(near)] for _ in range(len(moves) + 1)]
        problem = oracle.Problem(start=[1, 1], transition=moves, likelihoods=rows)
        assert summary(oracle.solve(problem)) == summary(oracle.solve(problem, engine="fraction"))


NEAR = [f"0.30000000000000000000000{digit}" for digit in range(3)]


def test_chains_that_lead_to_different_weights():
    """Three chains run side by side, and then part of each one's weight decides a fork before them."""
    for seed in range(12):
        dice = np.random.default_rng(seed)
        moves = [dice.choice(NEAR, (3, 3)).tolist(), *[np.eye(3).tolist()] * 66, dice.choice(NEAR, (3, 3)).tolist()]
        rows = dice.choice(NEAR, (len(moves) + 1, 3), p=[0.98, 0.01, 0.01]).tolist()
        problem = oracle.Problem(start=[1] * 3, transition=moves, likelihoods=rows)
        assert summary(oracle.solve(problem)) == summary(oracle.solve(problem, engine="fraction")), seed


@pytest.mark.parametrize("n_states", [3, 9, 14])
def test_many_moves_with_few_weights_that_floats_cannot_tell_apart(monkeypatch, n_states):
    monkeypatch.setattr(filtered, "budget_for", lambda _: math.inf)
    for seed in range(12):
        dice = np.random.default_rng(seed)
        shares = dice.dirichlet([0.5] * 3)
        start, transition, rows = (
            dice.choice(NEAR, shape, p=shares).tolist() for shape in (n_states, (n_states,) * 2, (6, n_states))
        )
        problem = oracle.Problem(start=start, transition=transition, likelihoods=rows)
        assert summary(oracle.solve(problem)) == summary(oracle.solve(problem, engine="fraction")), seed


@pytest.mark.parametrize("n_distinct", [2, 5, 30])
def test_products_of_many_numbered_weights(n_distinct):
    numbering, dice = continuations._Numbering(), np.random.default_rng(0)
    for number in range(1, n_distinct):
        numbering.number(Weight(Fraction(number + 1)))
    firsts, seconds = dice.integers(n_distinct, size=(2, 200))
    products = continuations._Results(numbering, operator.mul).of(firsts, seconds)
    assert [numbering.weights[number].ratio for number in products] == ((firsts + 1) * (seconds + 1)).tolist()


def test_a_product_of_weights_whose_numbers_are_past_16_bits():
    numbering = continuations._Numbering()
    numbering.weights += [Weight(Fraction(1))] * 70_000
    two, three = (np.array([numbering.number(Weight(Fraction(value)))]) for value in (2, 3))
    (product,) = continuations._Results(numbering, operator.mul).of(two, three)
    assert numbering.weights[product].ratio == 6


def test_counts_that_share_no_factor():
    """Sequences of n bits with no two ones together number Fibonacci(n + 2)."""
    before, now = 1, 2
    for _ in range(299):
        before, now = now, before + now
    assert (
        oracle.solve(oracle.Problem(start=[1, 1], transition=[[1, 1], [1, 0]], likelihoods=np.ones((300, 2)))).count
        == now
    )


@pytest.mark.parametrize("n_steps", [1, 2, 63, 64, 65, 130])
def test_counts_match_a_matrix_power(n_steps):
    for seed in range(20):
        allowed = np.maximum(np.random.default_rng(seed).integers(0, 2, (5, 5)), np.eye(5, dtype=int))
        problem = oracle.Problem(start=np.ones(5), transition=allowed, likelihoods=np.ones((n_steps, 5)))
        assert oracle.solve(problem).count == np.linalg.matrix_power(allowed.astype(object), n_steps - 1).sum()


def test_a_sparse_matrix_for_each_move(kernel):
    shifts = [np.roll(np.eye(9), shift, axis=1) for shift in (1, 3, 2)]
    problem = oracle.Problem(start=np.ones(9), transition=shifts, likelihoods=np.ones((4, 9)), end=np.arange(9))
    assert oracle.solve(problem).path == [2, 3, 6, 8]


def test_sparse_transitions(kernel):
    dice = np.random.default_rng(0)
    for _ in range(6):
        transition = dice.integers(1, 4, (24, 24)) * (dice.random((24, 24)) < 0.12)
        problem = oracle.Problem(start=np.ones(24), transition=transition, likelihoods=dice.integers(1, 4, (6, 24)))
        assert len(bound.bounding_costs(problem._trellis)[0].moves.arc_starts) == 25
        assert summary(oracle.solve(problem)) == summary(oracle.solve(problem, engine="fraction"))


def test_everything_ties_at_full_contest_size(kernel):
    table = [["0.01"] * 100] * 100
    problem = oracle.Problem(start=table[0], transition=table, emission=table, observations=[7] * 1000)
    solution = oracle.solve(problem, "hmmlearn")
    assert (solution.path, solution.count) == ([99] * 999 + [0], 100**1000)
    assert solution.probability == Fraction(1, 100**2000)
    assert list(itertools.islice(solution.paths(), 2))[1] == [98] + [99] * 998 + [0]


def test_membership_where_numbered_moves_pass_2_to_the_31():
    """Each layer has its own two moves, so with 10,000 states the 22nd layer's codes are past an int32."""
    width, n_steps = 10_000, 60
    pairs = [[step, width - 1 - step] if step % 2 else [width - 1] for step in range(n_steps)]
    moves = [
        sorted(i * width + j for i in before for j in after) for before, after in itertools.pairwise([[0], *pairs, [0]])
    ]
    optima = Optima(PathSet.of_moves(width, map(np.array, moves)))
    assert all(optima.path(rule) in optima for rule in TIE_RULES.values())


def test_no_path_warns_and_everything_ties():
    with pytest.warns(UserWarning, match="no path is possible"):
        solution = oracle.solve(oracle.Problem(**NO_PATH))
    assert (solution.count, solution.probability, solution.log_probability) == (4, 0, -math.inf)


def test_the_float_solver_follows_each_rule_where_floats_are_exact(kernel):
    dice = np.random.default_rng(0)
    for _ in range(40):
        shapes = {"log_start": 3, "log_transition": (3, 3), "log_likelihoods": (4, 3), "log_end": 3}
        tables = {name: dice.integers(-1, 2, shape).tolist() for name, shape in shapes.items()}
        paths, trellis = reference.brute_force(tables)[1], oracle.Problem(**tables)._trellis
        for tie, order in reference.ORDERS.items():
            assert floats.solve(trellis, TIE_RULES[tie]).tolist() == min(paths, key=order)


def test_the_float_solver_rounds_like_any_other(kernel):
    assert floats.solve(oracle.Problem(**TIED)._trellis, TIE_RULES["lex-min"]).tolist() == [1, 1]
