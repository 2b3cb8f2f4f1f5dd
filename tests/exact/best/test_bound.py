"""The steps of the proof in docs/exactness.md, each checked in Fractions."""

import ctypes
import itertools
import math
import platform
import sys
from fractions import Fraction

import numpy as np
import pytest
import reference
from effort import sample
from problems import LOG_VALUES, PLAIN_VALUES, hard_problem, two_chains

from hmm_verify import oracle
from hmm_verify.exact.arithmetic.table import LOG_ERROR
from hmm_verify.exact.best import bound, wide
from hmm_verify.exact.kernels import kernel as kernels
from hmm_verify.exact.kernels import numpy_kernel
from hmm_verify.exact.kernels.costs import CAP, SHRINK
from hmm_verify.exact.lattice.optima import Optima
from hmm_verify.exact.lattice.path_set import Shapes
from hmm_verify.exact.ranking import near

U = Fraction(1, 2**53)
EPSILON = 32 * U


def one_step(name, values):
    return oracle.Problem(start=[1] * len(values), transition=np.eye(len(values)), **{name: [values]})._trellis


@pytest.mark.parametrize(
    "values",
    [*PLAIN_VALUES, ["1e-5000", "7e-310", "2e-308", "3e308", "0.26", "3.9", "0.9999"], np.geomspace(1e-300, 1e300, 99)],
)
def test_logs_are_well_within_their_stated_error(values):
    assert LOG_ERROR == 2.0**-49
    for value, log in zip(values, one_step("likelihoods", values).likelihood.logs[0], strict=True):
        if Fraction(value):
            truth = reference.log_ratio((Fraction(value), 0), (1, 0))
            assert abs(Fraction(log) - truth) <= 4 * U * abs(truth)
        else:
            assert log == -math.inf


@pytest.mark.parametrize(
    ("name", "values"), [("likelihoods", v) for v in PLAIN_VALUES] + [("log_likelihoods", v) for v in LOG_VALUES]
)
def test_step_1_costs_enclose_the_truth(name, values):
    for row in itertools.combinations(values, min(2, len(values))):
        tables = {"start": [1] * len(row), "transition": [[1]], name: [row]}
        weights = [reference.weight(tables, [state]) for state in range(len(row))]
        costs, beta = bound.bounding_costs(one_step(name, list(row)))
        if all(weight[0] for weight in weights):
            with np.errstate(over="ignore"):
                floats = bound.below_best(costs.logs)[0]
            # Costs are measured from the best float log; but a row of huge logs is first shifted by its true best.
            top = costs.logs.max()
            is_shifted = name == "log_likelihoods" and top == 0 and isinstance(row[0], str)
            best = weights[floats.argmin()] if is_shifted else (Fraction(1), Fraction(top))
            for weight, cost in zip(weights, map(Fraction, floats), strict=True):
                truth = reference.log_ratio(best, weight)
                assert (1 - EPSILON) * cost - Fraction(beta) <= truth
                assert cost == CAP or truth <= (1 + EPSILON) * cost + Fraction(beta)


@pytest.mark.parametrize(
    ("name", "row", "top"),
    [
        ("likelihoods", [1e-200, 1e-300], 200 * math.log(10)),
        ("likelihoods", ["1e-2000", "0"], 2000 * math.log(10)),
        ("likelihoods", [1.0, 0.0], 0),
        ("log_likelihoods", ["-1000.1", "-2000"], 1000.1),
        ("log_likelihoods", ["700.1", "-inf"], 700.1),
        ("log_likelihoods", ["-3.14e100", "-inf"], 0),
        ("log_likelihoods", [-1e9, -2e9], 0),
    ],
)
def test_step_1_beta_covers_the_best_entry_of_each_row(name, row, top):
    assert bound.bounding_costs(one_step(name, row))[1] == pytest.approx(2.0**-49 * (top + 1), rel=1e-9, abs=0)


def test_step_2_the_sweep_is_a_close_lower_bound(kernel):
    dice = np.random.default_rng(0)
    for n_states in 2, 3, 4, 7, 40:
        problem = oracle.Problem(
            start=dice.random(n_states),
            transition=dice.random((n_states, n_states)),
            likelihoods=dice.random((2, n_states)),
        )
        costs = bound.bounding_costs(problem._trellis)[0]
        onward = np.empty((2, n_states))
        kernel.sweep(costs, onward[1:], 1, 2, True)
        floor = kernel.sweep(costs, onward, 0, 1, True)
        assert onward[1].min() >= onward[0].min() == 0
        for state, own in enumerate(bound.below_best(costs.logs)[0]):
            moves = zip(costs.moves.into[0][:, state], onward[1], strict=True)
            least = Fraction(own) + min(Fraction(move) + Fraction(rest) for move, rest in moves)
            assert (1 - 69 * U) * least <= Fraction(onward[0, state]) + Fraction(floor) <= (1 - EPSILON) * least


def proof_problems():
    """Float tables, whose costs are measured from each row's largest float log."""
    dice = np.random.default_rng(0)
    for scale in 1e-14, 1.0, 300.0:
        shapes = {"start": 3, "transition": (3, 3), "likelihoods": (4, 3), "end": 3}
        logs = {name: -scale * dice.random(shape) for name, shape in shapes.items()}
        yield {f"log_{name}": own.tolist() for name, own in logs.items()}
        yield {name: np.exp(own).tolist() for name, own in logs.items()}


class Proof:
    """The quantities of steps 3 and 4, in Fractions."""

    def __init__(self, tables, kernel):
        self.tables, trellis = tables, oracle.Problem(**tables)._trellis
        self.costs, beta = bound.bounding_costs(trellis)
        self.n_beta, self.backtrace = 9 * Fraction(beta), bound.bounds_of(trellis).backtrace.tolist()
        self.onward = np.empty((4, 3))
        floors = [kernel.sweep(self.costs, self.onward[t : t + 2], t, t + 1, True) for t in (3, 2, 1, 0)]
        self.floors = [Fraction(floor) for floor in floors[::-1]]
        start, transition, likelihood, end = (table.logs for table in trellis.tables)
        self.tops = sum(map(Fraction, [start.max(), *[transition.max()] * 3, *likelihood.max(axis=1), end.max()]))

    def first(self, state):
        return Fraction(self.costs.start[state]) + Fraction(self.onward[0, state])

    def move(self, step, source, target):
        own = Fraction(bound.below_best(self.costs.logs)[step, source])
        if step == 3:
            return own + Fraction(self.costs.end[source])
        return own + Fraction(self.costs.moves.into[0, target, source]) + Fraction(self.onward[step + 1, target])

    def shortfalls(self, path):
        moves = enumerate(itertools.pairwise([*path, 0]))
        later = sum(self.move(t, i, j) - min(self.move(t, i, k) for k in range(3)) for t, (i, j) in moves)
        return self.first(path[0]) - self.least_first + later

    @property
    def least_first(self):
        return min(map(self.first, range(3)))

    def cost_less_floors(self, path):
        return self.tops - reference.log_ratio(reference.weight(self.tables, path), (1, 0)) - sum(self.floors)


def test_step_3_every_path_pays_its_shortfalls(kernel):
    for proof in (Proof(tables, kernel) for tables in proof_problems()):
        for path in itertools.product(range(3), repeat=4):
            least = (1 - EPSILON) * (proof.least_first + proof.shortfalls(path)) - proof.n_beta
            assert proof.cost_less_floors(path) >= least


def test_step_4_the_backtrace_pays_almost_nothing(kernel):
    for proof in (Proof(tables, kernel) for tables in proof_problems()):
        backtrace = proof.backtrace
        size = proof.first(backtrace[0]) + sum(map(Fraction, proof.onward[range(4), backtrace])) + sum(proof.floors)
        assert proof.cost_less_floors(backtrace) <= (1 - EPSILON) * proof.least_first + 105 * U * size + proof.n_beta


def test_the_constants_follow_from_the_roundings():
    shrink = Fraction(SHRINK)
    assert 1 - 69 * U <= shrink * (1 - U) ** 4 < shrink * (1 + U) ** 4 <= 1 - EPSILON
    assert (1 + U) / (1 - U) <= 1 + 3 * U
    move_over_h = (1 + 3 * U) / (1 - 69 * U)
    assert 104 * U < move_over_h - 1 + EPSILON * move_over_h <= 105 * U
    assert 105 * U / (1 - EPSILON) <= 106 * U


@pytest.mark.parametrize("size", [0.0, 1.0, 1e6, 1e270])
@pytest.mark.parametrize("n_steps", [1, 1000])
def test_step_5_the_slack_is_what_the_proof_needs(size, n_steps):
    needed = 128 * U * Fraction(size) + 4 * (2 * n_steps + 1) * Fraction(2.0**-49)
    assert bound.slack(size, n_steps, 2.0**-49) >= needed * (1 - 2 * U)


def test_step_4_a_capped_cost_turns_the_filter_off():
    assert bound.slack(CAP * (1 - 1e-6), 1, 0) == bound.KEEP_ALL
    assert 2 * CAP * 2**31 < bound.KEEP_ALL < 1e305


def test_step_4_size_is_the_sum_along_the_backtrace(kernel, monkeypatch):
    """Costs are 1, 0 and 2 on the only path, so the sums onward from its first move and each step are 3, 2, 2."""
    calls = []
    monkeypatch.setattr(bound, "slack", lambda *arguments: calls.append(arguments) or 1e-9)
    problem = oracle.Problem(
        log_start=[-1, 0], log_transition=[[0, "-inf"], ["-inf", 0]], log_likelihoods=[[0, -np.inf], [-2, 0]]
    )
    bound.bounds_of(problem._trellis)
    assert calls == [(pytest.approx(1 + 2 + 2), 2, 2.0**-49)]


@pytest.mark.parametrize("each", [1, 1000])
def test_the_last_walk_has_at_least_the_slack_that_the_proof_needs(kernel, monkeypatch, each):
    """On long chains that drift apart, the size is far more than the first guess at it."""
    slacks, walk = [], bound.walk

    def watched(bounds, *others, **keywords):
        slacks.append(bounds.slack)
        return walk(bounds, *others, **keywords)

    monkeypatch.setattr(bound, "walk", watched)
    trellis = oracle.Problem(**two_chains(each))._trellis
    bound.candidates(trellis)
    assert (len(slacks), slacks[-1] >= bound.bounds_of(trellis).slack) == (1 if each == 1 else 2, True)


def test_the_walk_keeps_a_move_exactly_at_the_slack(kernel, monkeypatch):
    monkeypatch.setattr(bound, "slack", lambda *_: 1.0)
    moves = [[0.0, -1.0, -1.001]] * 3
    problem = oracle.Problem(log_start=moves[0], log_transition=moves, log_likelihoods=np.zeros((3, 3)))
    assert Optima(bound.candidates(problem._trellis)).count == 8
    # 2^53 + 1 rounds down, so only the allowance for that rounding keeps the sum 2^53 + 2.
    assert numpy_kernel.within(np.array([2.0**53, 2.0**53 + 2]), 1.0).all()
    assert numpy_kernel.within(np.zeros(2), 0.0).all()


def test_a_layer_may_keep_over_a_million_moves(kernel):
    problem = oracle.Problem(start=np.ones(1030), transition=np.ones((1030, 1030)), likelihoods=np.ones((2, 1030)))
    assert [len(layer.codes) for layer in bound.candidates(problem._trellis).layers] == [1030, 1030**2, 1030]


@pytest.mark.skipif((sys.platform, platform.machine()) != ("linux", "x86_64"), reason="sets x86 control bits")
@pytest.mark.parametrize(
    "bits", [0x8000, 0x40, 0x2000, 0x4000], ids=["flush", "read as zero", "round down", "round up"]
)
def test_floats_that_break_the_proof_are_refused(bits):
    libm, usual = ctypes.CDLL("libm.so.6"), (ctypes.c_uint32 * 8)()
    tables = {"start": [1.0, 1.0], "transition": np.eye(2), "likelihoods": [[1e-310, 1e-200], [1.0, 1e-200]]}
    problem = oracle.Problem(**tables)
    libm.fegetenv(usual)
    libm.fesetenv((ctypes.c_uint32 * 8)(*usual[:7], usual[7] | bits))
    try:
        for call in (
            lambda: oracle.Problem(**tables),
            lambda: oracle.solve(problem),
            lambda: oracle.solve(problem, engine="fraction"),
        ):
            with pytest.raises(FloatingPointError, match="no answer could be trusted"):
                call()
    finally:
        libm.fesetenv(usual)
    assert oracle.solve(problem).path == [0, 0]


def test_the_wide_filter_keeps_four_units_for_each_layer(monkeypatch):
    monkeypatch.setattr(bound, "slack", lambda *_: bound.KEEP_ALL)
    monkeypatch.setattr(wide, "digits_for", lambda _: 0)
    trellis = oracle.Problem(log_start=[0, -16, -17], transition=np.eye(3), likelihoods=np.ones((3, 3)))._trellis
    assert Optima(wide.narrow(trellis, bound.candidates(trellis))).states(0) == [0, 1]


def test_no_optimal_path_is_discarded(kernel):
    for seed in sample(range(1000, 1300)):
        tables = hard_problem(seed)
        (best, paths), path_set = reference.brute_force(tables), bound.candidates(oracle.Problem(**tables)._trellis)
        assert (path_set is not None) == bool(best[0])
        assert path_set is None or all(np.array(path) in Optima(path_set) for path in paths)


def test_the_filter_does_discard(kernel):
    dice = np.random.default_rng(0)
    logs = dice.normal(size=(20_000, 3))
    logs[5] = -3.14e100
    tables = {"start": [1, 1, 1], "transition": dice.random((3, 3))}
    assert bound.candidates(oracle.Problem(**tables, log_likelihoods=logs)._trellis).is_single
    texts = [[repr(log) for log in row] for row in logs[:50].tolist()]
    assert bound.candidates(oracle.Problem(**tables, log_likelihoods=texts)._trellis).is_single


def test_blocks_make_no_difference(kernel, monkeypatch):
    problems = [
        oracle.Problem(**tables) for tables in [two_chains(5), *(hard_problem(seed, 5, 12) for seed in range(40))]
    ]

    def counts():
        return [
            path_set and Optima(path_set).count for path_set in (bound.candidates(each._trellis) for each in problems)
        ]

    whole = counts()
    monkeypatch.setattr(kernels, "block_length", lambda _: 2)
    assert counts() == whole


@pytest.mark.parametrize("n_states", [3, 7, 8, 12])
def test_many_layers_that_recur_are_told_apart(kernel, monkeypatch, n_states):
    """All possible paths tie. Up to 7 states, a layer's moves are compared as the bits of one number."""
    likelihoods = np.ones((200, n_states))
    likelihoods[:, [0, -2]] = np.random.default_rng(0).integers(2, size=(200, 2))
    problem = oracle.Problem(start=np.ones(n_states), transition=np.ones((n_states, n_states)), likelihoods=likelihoods)
    monkeypatch.setattr(np, "empty", lambda shape, dtype=float: np.full(shape, 10**6, dtype))  # unfit to be read
    optima = Optima(bound.candidates(problem._trellis))
    for layer, (sources, targets) in enumerate(itertools.pairwise(map(np.flatnonzero, likelihoods)), 1):
        assert optima.states(layer) == targets.tolist()
        assert all(optima.successors(layer, source) == targets.tolist() for source in sources)


def test_a_flood_is_raised_only_where_it_is_asked_for(monkeypatch):
    monkeypatch.setattr(bound, "_is_flood", lambda _: True)
    trellis = oracle.Problem(start=[1, 1], transition=np.ones((2, 2)), likelihoods=np.ones((3, 2)))._trellis
    with pytest.raises(bound.Flooded):
        bound.candidates(trellis, may_flood=True)
    bounds = bound.bounds_of(trellis)
    for path_set in bound.candidates(trellis), bound.walk(bounds), near.within(bounds, 1.0).path_set:
        assert Optima(path_set).count == 8


@pytest.mark.parametrize(
    ("n_layers", "n_moves", "is_flood"),
    [(2, 1000, False), (3, 100, False), (3, 101, True), (20, 200, False), (20, 201, True)],
)
def test_a_flood_has_many_moves_in_many_wide_layers(monkeypatch, n_layers, n_moves, is_flood):
    for name, value in {"FLOOD_MOVES": 100, "FLOOD_LAYERS": 3, "FLOOD_WIDTH": 10}.items():
        monkeypatch.setattr(bound, name, value)
    known = Shapes(100)
    for codes in np.array_split(np.arange(n_moves), n_layers):
        known.number(codes)
    assert bound._is_flood(known) == is_flood
