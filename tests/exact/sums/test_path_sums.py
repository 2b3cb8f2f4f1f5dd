"""Every way of summing over paths, against the enumerated sum."""

import decimal
import functools
import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pytest
import reference
from effort import sample
from problems import NO_PATH, hard_problem, two_chains

from hmm_verify import oracle
from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.arithmetic.terms import Terms, TooManyTerms
from hmm_verify.exact.arithmetic.weight import Weight
from hmm_verify.exact.kernels import sweep
from hmm_verify.exact.lattice.ctc import ctc_trellis
from hmm_verify.exact.lattice.reference import forward_backward
from hmm_verify.exact.lattice.ties import TIE_RULES
from hmm_verify.exact.lattice.trellis import Trellis, listed_transitions
from hmm_verify.exact.sums import decisions, floats, lattice_sums, numpy_sums
from hmm_verify.exact.sums.path_sums import PathSums

SEEDS = sample(range(160))
WIDE = decimal.Context(70, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX, traps=[])


def trellis_of(tables):
    return oracle.Problem(**tables)._trellis


def collected(weights):
    """{exponent: ratio}"""
    terms = {}
    for ratio, exponent in weights:
        if ratio:
            terms[exponent] = terms.get(exponent, 0) + ratio
    return terms


def log_of(terms):
    """To about 60 places. None for no terms."""
    if not terms:
        return None
    top, total = max(terms), decimal.Decimal(0)
    for exponent, ratio in terms.items():
        power = WIDE.exp(WIDE.divide(*(exponent - top).as_integer_ratio()))
        total = WIDE.fma(WIDE.divide(*ratio.as_integer_ratio()), power, total)
    return Fraction(WIDE.ln(total)) + top


def shares_of(row):
    logs = [log_of(terms) for terms in row]
    top = max(log for log in logs if log is not None)
    powers = [
        0 if log is None or log - top < -999 else WIDE.exp(WIDE.divide(*(log - top).as_integer_ratio())) for log in logs
    ]
    return [Fraction(power) / sum(map(Fraction, powers)) for power in powers]


@functools.cache
def enumerated(seed):
    """The tables, the total's terms, and the terms of each cell of the posteriors and of filtering."""
    tables = hard_problem(seed)
    n_states, n_steps = reference.size(tables)
    factors = {path: list(reference.terms(tables, path)) for path in itertools.product(range(n_states), repeat=n_steps)}

    def product(terms):
        return math.prod(ratio for ratio, _ in terms), sum(exponent for _, exponent in terms)

    weights = {path: product(terms) for path, terms in factors.items()}
    posteriors, filtering = [], []
    for step in range(n_steps):
        prefixes = {path[: step + 1]: product(terms[: 2 * step + 2]) for path, terms in factors.items()}
        for table, paths in (posteriors, weights), (filtering, prefixes):
            table.append([collected(paths[path] for path in paths if path[step] == i) for i in range(n_states)])
    return tables, collected(weights.values()), {True: posteriors, False: filtering}


def assert_within_bound(found, rows):
    for found_row, row in zip(found.table.tolist(), rows, strict=True):
        for share, true in zip(found_row, row, strict=True):
            assert abs(Fraction(share) - true) <= found.error * share + floats.TINY


def test_floats_enclose_the_enumerated_sums(kernel):
    n_bounded = 0
    for seed in SEEDS:
        tables, total, cells = enumerated(seed)
        trellis = trellis_of(tables)
        found = floats.total(trellis)
        assert found.is_zero == (not total), seed
        if found.log:
            n_bounded += 1
            assert found.log.low <= log_of(total) <= found.log.high, seed
        for smoothed, rows in cells.items():
            shares = floats.marginals(trellis, smoothed, None, trellis.n_states)
            assert (shares is None) == (not all(any(row) for row in rows)), seed
            if shares and shares.error < math.inf:
                assert_within_bound(shares, map(shares_of, rows))
    assert n_bounded > 0.7 * len(SEEDS)


@pytest.mark.parametrize("is_reference", [False, True])
def test_precise_and_exact_sums_are_the_enumerated_ones(is_reference):
    n_rational = 0
    for seed in SEEDS:
        tables, total, cells = enumerated(seed)
        sums = PathSums(trellis_of(tables), reference=is_reference)
        assert sums.exact_total().ratios == total, seed
        if sums.is_rational:
            n_rational += 1
            assert sums.weight == Weight(total.get(0, 0))
        if not total:
            assert sums.is_zero and sums.marginals(True) is None and sums.marginals(False) is None
            continue
        for digits in 0, 12, 50:
            log = sums.log_within(digits)
            assert log.low <= log_of(total) <= log.high and log.high - log.low <= Fraction(1, 10**digits), seed
        for smoothed, rows in cells.items():
            true = [shares_of(row) for row in rows]
            assert_within_bound(sums.rough_marginals(smoothed), true)
            assert np.abs(sums.marginals(smoothed) - np.array(true, float)).max() < 1e-11
    assert n_rational > len(SEEDS) / 4


def test_the_tables_that_floats_show_are_the_textbooks(kernel, monkeypatch):
    monkeypatch.setattr(PathSums, "is_small", False)
    for seed in SEEDS[:100]:
        trellis = trellis_of(hard_problem(seed))
        steps = range(seed % trellis.n_steps, trellis.n_steps)[:2]
        wanted = forward_backward(trellis, most_terms=1000)
        for table, true in zip(PathSums(trellis).log_tables(steps), wanted[1:], strict=True):
            for step in steps:
                for log, terms in zip(table[step], true[step], strict=True):
                    assert abs(log - log_of(terms.ratios)) < 1e-9 if terms else log is None, seed


def test_the_posterior_path_under_each_rule():
    n_tied = 0
    for seed in range(160):
        tables, total, cells = enumerated(seed)
        leaders = decisions.leaders(PathSums(trellis_of(tables)))
        if not total:
            assert leaders is None
            continue
        best = [
            [i for i, terms in enumerate(row) if not any(is_less(terms, other) for other in row)] for row in cells[True]
        ]
        n_tied += any(len(states) > 1 for states in best)
        assert not leaders.unproved
        for name, rule in TIE_RULES.items():
            wanted = min(map(list, itertools.product(*best)), key=reference.ORDERS[name])
            assert leaders.path(rule).tolist() == wanted, (seed, name)
    assert n_tied > 10


def is_less(first, second):
    """After the terms that they share are cancelled."""
    difference = {power: first.get(power, 0) - second.get(power, 0) for power in {*first, *second}}
    difference = {power: ratio for power, ratio in difference.items() if ratio}
    for digits in 100, 2000:
        wide, value, size = decimal.Context(digits, Emin=decimal.MIN_EMIN, traps=[]), 0, 0
        for power, ratio in difference.items():
            scale = wide.exp(wide.divide(*(power - max(difference)).as_integer_ratio()))
            term = wide.multiply(wide.divide(*ratio.as_integer_ratio()), scale)
            value, size = wide.add(value, term), wide.add(size, wide.abs(term))
        if not difference or wide.abs(value) > wide.scaleb(size, 10 - digits):
            return value < 0
    raise AssertionError("too close for the reference")


def test_comparisons_with_the_total_and_with_a_share_are_exact():
    tables = {"start": ["0.6", "0.4"], "transition": [["0.8", "0.2"], ["0.3", "0.7"]]}
    sums = PathSums(trellis_of({**tables, "likelihoods": [["0.5", "0.25"], ["1", "0"]]}))
    total, hair = Fraction("0.27"), Fraction(1, 10**500)  # 0.6 × 0.5 × 0.8 + 0.4 × 0.25 × 0.3
    assert [decisions.compare_total(sums, Weight(total + step * hair)) for step in (-1, 0, 1)] == [1, 0, -1]
    share = Fraction(8, 9)
    claims = [decisions.Range(0, 0, share + step * hair, share + step * hair) for step in (-1, 0, 1)]
    assert decisions.outside(sums, True, claims) == [claims[0], claims[2]]


@pytest.mark.parametrize(
    ("tables", "log"),
    [
        ({"start": [0.5, 0.5], "log_likelihoods": [[0, -800], [-2000, 0]]}, -800 - math.log(2)),
        ({"start": [1, 0], "log_likelihoods": [[-40, 0]]}, -40),
        ({"start": [1, 1], "likelihoods": [["1e-400", 1], [1, 0]]}, -400 * math.log(10)),
        ({"log_start": [0, -3.14e100], "log_likelihoods": [[-1, 0], [-2, -3.14e100]]}, -3),
        ({"start": [1, 1], "log_likelihoods": [["-3.14e100", "-3.14e100"], [0, 0]]}, -3.14e100),
    ],
)
def test_floats_alone_cope_with_extreme_weights(kernel, tables, log):
    found = floats.total(trellis_of({**tables, "transition": [[1, 0], [0, 1]]})).log
    assert float(found.middle) == pytest.approx(log, rel=1e-14) and found.radius < 1e-10


def test_chains_that_drift_apart_still_tie(kernel):
    sums = PathSums(trellis_of(two_chains(500)))
    assert sums.weight == Weight(Fraction(18, 1000) ** 500)
    assert sums.rough_log.low <= sums.weight.log() <= sums.rough_log.high
    assert_within_bound(sums.rough_marginals(True), [[Fraction(1, 2)] * 2] * 1500)
    assert len(decisions.leaders(sums).tied_steps) == 1500


def test_a_log_of_zero_is_shown_as_zero_and_a_tiny_one_in_full():
    assert (
        PathSums(trellis_of({"start": ["1/3", "2/3"], "transition": [[1, 0], [0, 1]], "likelihoods": [[1, 1]]})).log
        == 0
    )
    tiny = PathSums(trellis_of({"start": [1, "1e-40"], "transition": [[1, 0], [0, 1]], "likelihoods": [[1, 1]]}))
    assert float(tiny.log) == pytest.approx(1e-40, rel=1e-12, abs=0)


@pytest.mark.parametrize("mask", [-np.inf, -1e9, -700.0])
@pytest.mark.parametrize("n_states", [2, 3, 4, 5, 13, 37])
def test_each_layout_across_checkpoints(kernel, monkeypatch, n_states, mask):
    monkeypatch.setattr(sweep, "MOST_CELLS_KEPT", 0)
    monkeypatch.setattr(floats, "_CELLS_IN_A_BLOCK", 1)
    dice = np.random.default_rng(n_states)
    allowed = (dice.random((n_states, n_states)) < 2 / n_states**1.2) | np.eye(n_states, dtype=bool)
    moves = np.where(allowed, dice.normal(size=allowed.shape), mask)
    start, likelihood = Table(dice.random(n_states), False), Table(dice.normal(size=(11, 3)) * 300, True)
    columns = dice.integers(3, size=n_states)
    dense = Trellis(start, Table(moves, True), likelihood, columns=columns)
    sources, targets = np.nonzero(moves > -np.inf)
    arcs, weights = listed_transitions(n_states, sources, targets, Table(moves[sources, targets], True))

    logs = likelihood.keys[:, columns].astype(np.longdouble)
    forward, backward = [np.log(start.keys) + logs[0]], [np.zeros(n_states)]
    for step in range(1, 11):
        forward.append(np.logaddexp.reduce(forward[-1][:, None] + moves, axis=0) + logs[step])
        backward.append(np.logaddexp.reduce(moves + logs[-step] + backward[-1], axis=1))
    total = np.logaddexp.reduce(forward[-1])
    posteriors = np.exp(np.array(forward) + backward[::-1] - total).astype(float)

    for trellis in dense, dense.written_out(), Trellis(start, weights, likelihood, listed=arcs, columns=columns):
        sums = PathSums(trellis)
        log, precise = floats.total(trellis).log, sums.log_to(20)
        assert log.low < precise.low and precise.high < log.high
        assert float(precise.middle) == pytest.approx(float(total), abs=1e-9)
        assert floats.marginals(trellis, True, None, n_states).table == pytest.approx(posteriors, abs=1e-9)


def test_ctc_is_the_sum_over_every_string_of_labels(kernel):
    dice = random.Random(1)
    for _ in range(60):
        n_frames, blank = dice.randint(1, 4), dice.randrange(3)
        targets = [dice.choice([label for label in range(3) if label != blank]) for _ in range(dice.randint(0, 3))]
        table = np.array([[dice.choice([0, 0.25, 0.5, 0.5, 1]) for _ in range(3)] for _ in range(n_frames)])
        masses = np.zeros(table.shape)
        for labels in itertools.product(range(3), repeat=n_frames):
            if [label for label, _ in itertools.groupby(labels) if label != blank] == targets:
                masses[range(n_frames), labels] += table[range(n_frames), labels].prod()
        trellis = ctc_trellis(Table(table, False), np.array(targets, np.int64), blank)
        for is_reference in False, True:
            sums = PathSums(trellis, by_column=True, reference=is_reference)
            assert sums.is_rational and sums.weight.ratio == masses[0].sum()
            if not sums.is_zero:
                assert sums.marginals(True) == pytest.approx(masses / masses[0].sum(), abs=1e-14)
                assert decisions.leaders(sums).least.tolist() == masses.argmax(axis=1).tolist()


def twins(n_steps):
    """States 0 and 1 are alike, and more probable than state 2."""
    logs = np.random.default_rng(0).random((n_steps, 2)) - [0, 2]
    return {"log_start": [0, 0, 0], "log_transition": np.zeros((3, 3)), "log_likelihoods": logs[:, [0, 0, 1]]}


def test_a_tie_in_logs_is_proved_while_its_terms_are_few(monkeypatch):
    monkeypatch.setattr(decisions, "twin_classes", lambda trellis: np.arange(trellis.n_states))
    short, long = (decisions.leaders(PathSums(trellis_of(twins(n_steps)))) for n_steps in (5, 30))
    assert short.is_best[:, :2].all() and short.is_best.sum() == 10 and not short.unproved
    assert long.is_best[:, :2].all() and long.is_best.sum() == 60 and long.unproved == list(range(30))


def test_the_reference_gives_up_on_too_many_terms(monkeypatch):
    monkeypatch.setattr(lattice_sums, "MOST_REFERENCE_TERMS", 100)
    with pytest.raises(TooManyTerms):
        PathSums(trellis_of(twins(30)), reference=True).log_to(5)


def test_the_textbook_gives_up_once_one_sum_has_more_terms_than_allowed():
    trellis = oracle.Problem(start=[1, 1], transition=np.eye(2), log_likelihoods=[[0, -1]])._trellis
    assert len(forward_backward(trellis, most_terms=2).total.ratios) == 2
    with pytest.raises(TooManyTerms):
        forward_backward(trellis, most_terms=1)


def test_terms_that_no_digits_split_are_still_ordered():
    half = Terms.of(Weight(Fraction(1, 2)))
    assert half < half + Terms.of(Weight(Fraction(1), Fraction("-3.14e100")))
    assert Terms.of(Weight(Fraction("2.718281828459045235360287471352662497757"))) < Terms.of(Weight(1, Fraction(1)))


def test_no_path(kernel):
    assert floats.total(trellis_of(NO_PATH)) == (True, None)


def test_the_c_loops_check_their_arguments():
    c_sums = pytest.importorskip("hmm_verify.exact.sums.c_sums")
    sweep = floats.WideSweep(trellis_of(two_chains(1)))
    good = [sweep.costs, sweep.moves, 0, 3, sweep.end, np.empty(3), np.empty((3, 2, 2)), False]
    c_sums.sweep(*good)
    short_moves = numpy_sums.MoveWeights(np.zeros(2), sweep.moves.plain, 1.0)
    for place, bad in (1, short_moves), (3, 4), (4, np.empty(3)), (5, np.empty(2)), (6, np.empty(11)):
        with pytest.raises(ValueError, match="kernel: bad"):
            c_sums.sweep(*good[:place], bad, *good[place + 1 :])
    for groups, table in (np.array([0, 2]), np.empty((3, 2))), (np.zeros(0, np.int64), np.empty((4, 2))):
        with pytest.raises(ValueError, match="kernel: bad"):
            c_sums.marginals(good[6], np.zeros(0), groups, table)
