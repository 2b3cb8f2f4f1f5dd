"""Weights, their products, and long numbers as text."""

import itertools
import math
import sys
from fractions import Fraction

import numpy as np
import pytest
import reference
import sympy
from hypothesis import given
from hypothesis import strategies as st

from hmm_verify import oracle
from hmm_verify.exact import checker
from hmm_verify.exact.arithmetic.digits import context, decimal_of, fraction_text, integer_text, parse_digits
from hmm_verify.exact.arithmetic.table import Table, nearest_float
from hmm_verify.exact.arithmetic.weight import ONE, ZERO, Weight, _ln
from hmm_verify.exact.base.arrays import row_max
from hmm_verify.exact.lattice import trellis as trellises
from hmm_verify.exact.lattice.factors import exact_sum, product

E_DIGITS = "2.71828182845904523536028747135266249775724709369995"  # then 957...
fractions = st.fractions(max_denominator=10**30)
weights = st.just(ZERO) | st.builds(Weight, fractions.filter(bool).map(abs), st.just(Fraction(0)) | fractions)


@given(weights, weights, weights)
def test_weights_obey_the_laws_that_viterbi_needs(a, b, c):
    assert (a * b) * c == a * (b * c)
    assert (a * b, a * ONE, a * ZERO) == (b * a, a, ZERO)
    assert max(a, b) * c == max(a * c, b * c)
    assert not c or a * c / c == a
    assert (a < a, a <= a) == (False, True)
    assert (a > b) - (a < b) == reference.compare((a.ratio, a.exponent), (b.ratio, b.exponent))


def test_order_is_settled_however_close():
    e = Weight(Fraction(1), Fraction(1))
    assert Weight(Fraction(E_DIGITS)) < e < Weight(Fraction(E_DIGITS) + Fraction(1, 10**50))
    for tiny in Fraction(1, 10**20), Fraction(1, 10**300):
        # ln(1 + x) = x - x²/2 + x³/3 - ...
        log = tiny - tiny**2 / 2
        assert Weight(Fraction(1), log) < Weight(1 + tiny) < Weight(Fraction(1), log + tiny**3)
        assert abs(Weight(1 + tiny, -tiny).log() / (-(tiny**2) / 2) - 1) < 1e-15
    assert Weight(Fraction(1), Fraction(1, 10**5000)) < Weight(1 + Fraction(2, 10**5000))
    assert ZERO < Weight(Fraction(1), Fraction("-3.14e100")) < Weight(Fraction(1, 10**400))


@given(weights.filter(bool), st.integers(-4000, 4000), st.integers(0, 40))
def test_logs_are_as_close_as_stated(weight, shift, digits):
    weight *= Weight(Fraction(2) ** shift)
    truth = reference.log_ratio((weight.ratio, weight.exponent), (1, 0), 150)
    assert abs(weight.scaled_log(digits) - truth * 10**digits) < 0.6
    assert abs(checker.scaled_log(weight.ratio, weight.exponent, digits) - truth * 10**digits) < 0.6
    assert abs(weight.log() - truth) <= abs(truth) / 10**15


@pytest.mark.parametrize("places", range(1, 40))
def test_logs_next_to_1_keep_their_digits(places):
    ratio = 1 + Fraction(7, 10**places)
    for exponent in Fraction(0), 1 - ratio + Fraction(1, 10 ** (places + 3)):
        truth = reference.log_ratio((ratio, exponent), (1, 0), 150)
        assert abs(Weight(ratio, exponent).log() - truth) <= abs(truth) / 10**15


@pytest.mark.parametrize("places", range(0, 70, 3))
def test_logs_that_nearly_cancel_keep_their_digits(places):
    log = Fraction(1, 7 * 10**places)
    weight = Weight(Fraction(2), log - reference.log_ratio((Fraction(2), 0), (1, 0), 150))
    assert abs(weight.log() - log) <= log / 10**15


def test_ln_is_as_close_as_its_proof_says():
    """With a one-digit shift p is digits + 3, and the errors add up to 3 × 10^(1-p) + 9 × 10^-p."""
    for numerator, digits in itertools.product(range(1025, 9000, 97), (1, 20)):
        ratio = Fraction(numerator, 17)
        assert abs(_ln(ratio, digits) - reference.log_ratio((ratio, 0), (1, 0))) < Fraction(39, 10 ** (digits + 3))


def test_a_scaled_log_allows_for_the_error_of_ln(monkeypatch):
    truth = reference.log_ratio((Fraction(3), 0), (1, 0))
    monkeypatch.setattr("hmm_verify.exact.arithmetic.weight._ln", lambda _, digits: truth + Fraction(1, 10**digits))
    assert all(abs(Weight(Fraction(3)).scaled_log(digits) - truth * 10**digits) < 1 for digits in range(30))


def test_a_long_weight_can_be_printed():
    assert repr(Weight(Fraction(1, 3), Fraction(2))) == "Weight(ratio=1/3, exponent=2)"
    assert "<a fraction of 20,002 bits>" in repr(Weight(Fraction(1, 2**20_000)))


def test_long_numbers_as_text():
    limit = sys.get_int_max_str_digits()
    digits = "1234567890" * 1500
    number = 1234567890 * (10**15_000 - 1) // (10**10 - 1)
    assert (parse_digits(digits), integer_text(number), integer_text(-number)) == (number, digits, "-" + digits)
    assert (fraction_text(Fraction(-3, 10)), fraction_text(Fraction(4))) == ("-3/10", "4")
    assert sys.get_int_max_str_digits() == limit


@given(st.lists(st.tuples(st.floats(allow_nan=False, allow_infinity=False), st.integers(-(10**6), 10**6))))
def test_floats_add_exactly(terms):
    terms += [(5e-324, 3), (sys.float_info.max, 1), (-sys.float_info.max, 1)]
    values, multiples = map(np.array, zip(*terms, strict=True))
    assert exact_sum(values, multiples) == sum(Fraction(value) * multiple for value, multiple in terms)


def test_many_floats_add_exactly():
    values = np.random.default_rng(0).normal(size=40_000)
    assert exact_sum(values, np.ones(40_000, int)) == sum(map(Fraction, values.tolist()))


@pytest.mark.parametrize("count", [0, 1, 2, 3, 37])
def test_product_tree(count):
    assert product(range(1, count + 1)) == math.factorial(count)


@pytest.mark.parametrize("width", [1, 2, 15, 16, 40])
def test_row_max(width):
    rows = np.random.default_rng(0).normal(size=(7, width))
    assert row_max(rows).tolist() == list(map(max, rows.tolist()))


def test_floats_past_the_largest_keep_their_sign():
    huge, largest = Fraction(10**400), sys.float_info.max
    assert list(map(nearest_float, [huge, -huge, None, 1 / huge])) == [largest, -largest, -math.inf, 0]


@pytest.mark.parametrize("length", range(1, 10))
@pytest.mark.parametrize("is_observed", [False, True])
def test_blocks_hold_each_term_once(monkeypatch, length, is_observed):
    monkeypatch.setattr(trellises, "_BLOCK", 4)
    dice = np.random.default_rng(length)
    start, end, moves, rows = (dice.random(shape) for shape in (3, 3, (length - 1, 3, 3), (length, 3)))
    path, seen = dice.integers(3, size=length), dice.permutation(length) if is_observed else None
    start_table, move_table, row_table, end_table = (Table(logs, is_log=True) for logs in (start, moves, rows, end))
    found = np.concatenate(
        list(trellises.Trellis(start_table, move_table, row_table, seen, end_table).logs_along(path))
    )
    wanted = [start[path[0]], end[path[-1]], *moves[range(length - 1), path[:-1], path[1:]]]
    assert sorted(found) == sorted([*wanted, *rows[range(length) if seen is None else seen, path]])


def only_path(**table):
    return oracle.solve(oracle.Problem(start=[1], transition=[[1]], **{k: [[x] for x in v] for k, v in table.items()}))


@given(st.lists(st.sampled_from(["0.5", "2", "1/3", "9/14", "625", "1e-30", "0.12", "7", "1/49"]), min_size=1))
def test_products_are_in_lowest_terms(factors):
    probability = only_path(likelihoods=factors).probability
    assert type(probability) is Fraction
    assert probability.as_integer_ratio() == math.prod(map(Fraction, factors)).as_integer_ratio()


def test_twos_and_fives_are_counted_apart():
    for twos, fives in itertools.product(range(1, 4), range(1, 20)):
        factors = only_path(likelihoods=[Fraction(21 * 2**twos, 5**fives)] * 3)._factors
        assert factors.bases == {2: 3 * twos, 5: -3 * fives, 21: 3}


def test_the_rough_and_the_precise_log():
    tables = {"log_start": [7], "transition": [["1/3"]], "likelihoods": [["0.7"]] * 5}
    factors, ratio = oracle.solve(oracle.Problem(**tables))._factors, Fraction(7, 10) ** 5 / 81
    assert factors.rough_ratio_log == pytest.approx(math.log(ratio), rel=1e-14)
    assert abs(factors.precise_log - reference.log_ratio((ratio, 7), (1, 0))) < 1e-40


@pytest.mark.parametrize("places", range(10, 80, 4))
def test_a_precise_log_next_to_0_keeps_its_digits(places):
    ratio = 1 + Fraction(1, 7 * 10**places)
    truth = reference.log_ratio((ratio, 0), (1, 0), 200)
    error = abs(only_path(likelihoods=[ratio])._factors.precise_log - truth)
    assert error < min(truth / 10**15, Fraction(1, 10**40))


@pytest.mark.parametrize(
    ("table", "log"),
    [
        ({"log_likelihoods": [1e17, 0.25, -1e17]}, 0.25),
        ({"log_likelihoods": [1.7e308, 1.7e308, -1.7e308, -1.7e308, 3.0]}, 3.0),
        ({"log_likelihoods": [-1.7e308] * 2}, -math.inf),
        ({"log_likelihoods": ["1e400"]}, math.inf),
        ({"likelihoods": ["1e-5000"]}, -5000 * math.log(10)),
        ({"likelihoods": ["1e300", "1e-300", "1.000000000001"]}, 1e-12 - 0.5e-24),
        ({"likelihoods": ["1e5", "1e-5", "1.001"]}, math.log1p(1e-3)),
        ({"likelihoods": ["3", "1/3", f"1.{'0' * 59}1"]}, 1e-60),
        ({"likelihoods": ["1.000001", "7e20", "1/7", "1e-20"]}, math.log1p(1e-6)),
        ({"likelihoods": ["3", "1/3"]}, 0.0),
        ({"likelihoods": [0.5] * 20_000}, -20_000 * math.log(2)),
    ],
)
def test_log_probability_keeps_twelve_digits(table, log):
    solution = only_path(**table)
    assert solution.log_probability == pytest.approx(log, rel=1e-12, abs=0)
    assert math.isinf(log) or float(solution._factors.log) == pytest.approx(log, rel=1e-12, abs=0)


def test_an_irrational_probability_points_to_weight():
    solution = only_path(log_likelihoods=["-0.5", "-1/3"])
    with pytest.raises(ValueError, match=r"\.weight"):
        _ = solution.probability
    assert solution.to_sympy() == sympy.exp(sympy.Rational(-5, 6))


@pytest.mark.parametrize("length", [2, 500])
def test_to_sympy_is_exact(length):
    expression = only_path(likelihoods=["0.3"] * length + [0.1]).to_sympy()
    assert expression.doit() == sympy.Rational(3, 10) ** length * sympy.Rational(*(0.1).as_integer_ratio())
    assert len(str(expression)) < 100


def test_a_decimal_keeps_its_places_when_it_is_as_large_as_an_exponent_can_be():
    number = 2 * 10**18 + Fraction(1, 3)
    assert abs(Fraction(decimal_of(number, context(30))) - number) < Fraction(1, 10**30)


def test_only_a_table_with_a_fraction_in_it_is_typed_as_fractions():
    trellis = oracle.Problem(start=["1/4"], transition=[["0.25"]], likelihoods=np.ones((1, 1)))._trellis
    assert [table.typed_as_fractions for table in trellis.tables] == [True, False, False, False]


def test_a_table_that_is_extended_is_still_typed_as_fractions():
    trellis = oracle.Problem(start=[1], arcs=[[0, 0, "1/4"]], emission=[["1/2"]], observations=[0, None])._trellis
    assert [table.typed_as_fractions for table in trellis.tables] == [False, True, True, False]
