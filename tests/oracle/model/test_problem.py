"""Building a Problem from Python values, and saving it."""

import decimal
import math
from fractions import Fraction

import numpy as np
import pytest
import sympy
from effort import sample
from problems import STEPS, TIED, hard_problem

from hmm_verify import oracle
from hmm_verify.exact.arithmetic import table as tables
from hmm_verify.exact.proofs.certificate import describe


def value_of(number):
    return oracle.solve(oracle.Problem(start=[number], transition=[[1]], likelihoods=[[1]])).probability


@pytest.mark.parametrize(
    ("given", "value"),
    [
        ("0.1", Fraction(1, 10)),
        (" .5", Fraction(1, 2)),
        ("5.", 5),
        ("+5E-1", Fraction(1, 2)),
        ("5e−1", Fraction(1, 2)),
        ("0,25", Fraction(1, 4)),
        ("1/3", Fraction(1, 3)),
        ("12.5%", Fraction(1, 8)),
        ("0x1.8p-3", Fraction(3, 16)),
        ("0X.8", Fraction(1, 2)),
        ("1e-5000", Fraction(1, 10**5000)),
        ("0." + "0" * 6000 + "1", Fraction(1, 10**6001)),
        (0.1, Fraction(3602879701896397, 2**55)),
        (np.float32(0.1), Fraction(13421773, 2**27)),
        (np.float16(0.1), Fraction(819, 2**13)),
        (np.longdouble(0.5), Fraction(1, 2)),
        (2**53 + 1, 2**53 + 1),
        (np.int64(2**53 + 1), 2**53 + 1),
        (Fraction(np.int64(3), np.int64(10)), Fraction(3, 10)),
        (decimal.Decimal("1E-400"), Fraction(1, 10**400)),
        (sympy.Rational(2, 7), Fraction(2, 7)),
        (sympy.Float(0.5), Fraction(1, 2)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_each_kind_of_number_keeps_its_value(given, value):
    assert value_of(given) == value


@pytest.mark.parametrize(
    "bad",
    [
        *["", "x", "1_0", "١", "1/0", "1e", ".", "0x", "1,500", "0.5,", "nan", "inf", "-inf", "-0.1", "1e999999999"],
        *["0e999999999", "0x1p999999999", "1" * 50_001, True, None, -1, -0.5, math.nan, math.inf, 1j, b"1", {}],
        *[decimal.Decimal("NaN"), decimal.Decimal("1e999999999"), sympy.pi, sympy.nan, np.bool_(True)],
    ],
    ids=lambda value: repr(value)[:20],
)
def test_anything_else_is_refused_with_its_place(bad):
    with pytest.raises(oracle.InputError, match=r"transition\[1\]\[0\]"):
        oracle.Problem(**{**TIED, "transition": [[1, 1], [bad, 1]]})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"emission": np.array([[0.5, 0.5], [0.5, np.nan]])}, r"emission\[1\]\[1\]: NaN"),
        ({"start": np.array([0.5, -0.5], np.float32)}, r"start\[1\]: a weight cannot be negative"),
        ({"start": None, "log_start": np.array([np.inf, 0])}, r"log_start\[0\]: a weight cannot be infinite"),
        ({"start": np.array([True, False])}, r"start\[0\]: expected a number"),
        ({"start": np.ma.masked_array([1.0, 1.0], [0, 1])}, "start: a masked array"),
        ({"emission": np.ones((3, 2))}, "expected shape 2 × symbols, found shape 3 × 2; its transpose would fit"),
        ({"emission": None, "observations": None, "likelihoods": np.ones((2, 5))}, "transpose would fit"),
        ({"transition": np.ones((2, 2, 2))}, "expected shape 1 × 2 × 2"),
        ({"transition": [[1, 1], [1]]}, r"transition\[1\]: expected 2 values"),
        ({"transition": 0.5}, "a single number"),
        ({"transition": [[[[1]]]]}, "3 dimensions"),
        ({"start": []}, "start: expected shape K"),
        ({"end": [1]}, "end: expected shape 2"),
        ({"start": None}, "start .* is missing"),
        ({"log_start": [0, 0]}, "not both"),
        ({"likelihoods": [[1, 1]]}, "not both"),
        ({"observations": None}, "observations are missing"),
        ({"observations": []}, "at least one"),
        ({"observations": [0, 2]}, r"observations\[1\]: expected a symbol from 0 to 1"),
        ({"observations": np.array([-1])}, r"observations\[0\]"),
        ({"observations": [0.5]}, r"observations\[0\]"),
        ({"observations": [True]}, r"observations\[0\]"),
        ({"observations": ["rain"]}, "names need `symbols`"),
        ({"states": ["a"]}, "states: 1 name, but the tables have 2 states"),
        ({"states": ["a", "a"]}, "repeated"),
        ({"symbols": ["x", "y", "z"]}, "symbols: 3 names"),
        ({"tie": "lexmin"}, "did you mean 'lex-min'"),
        ({"tie": "lex-min", "tolerance": 0.1}, "cannot go with a tolerance"),
        ({"tolerance": -1}, "tolerance must be"),
        ({"precision": "double"}, "precision must be"),
    ],
)
def test_errors_name_the_table_and_index(changes, message):
    with pytest.raises(oracle.InputError, match=message):
        oracle.Problem(**{**TIED, **changes})


def test_inputs_are_copied():
    arrays = {"start": np.array([1.0, 2.0]), "transition": np.eye(2), "emission": np.ones((2, 2))}
    observations = np.array([0])
    problem = oracle.Problem(**arrays, observations=observations)
    arrays["start"][0], observations[0] = 9, 7
    assert oracle.solve(problem).path == [1]


def test_floats_become_fractions_only_when_needed(monkeypatch):
    dice = np.random.default_rng(0)
    monkeypatch.setattr(tables.Table, "entry", lambda *_: pytest.fail("a Fraction was made"))
    problem = oracle.Problem(
        start=dice.random(3).tolist(), transition=dice.random((3, 3)), likelihoods=dice.random((50, 3))
    )
    assert oracle.solve(problem).log_probability < 0


def test_precision_follows_the_coarsest_table():
    assert oracle.Problem(**TIED).precision == "float64"
    for named, name in (
        (np.float32, "float32"),
        (np.dtype("float16"), "float16"),
        (float, "float64"),
        ("bfloat16", "bfloat16"),
    ):
        assert oracle.Problem(**TIED, precision=named).precision == name
    for end in np.ones(2, np.float32), np.ones(2, np.float16), [np.float32(1), 1.0]:
        assert oracle.Problem(**TIED, end=end).precision == "float32"
    assert oracle.Problem(**{**TIED, "transition": [np.ones(2, np.float32)] * 2}).precision == "float32"


def test_one_step_needs_no_moves():
    for transition in [], np.zeros((0, 2, 2)):
        assert oracle.solve(oracle.Problem(start=[1, 2], transition=transition, likelihoods=[[1, 1]])).path == [1]


def test_arguments_of_the_wrong_kind():
    problem = oracle.Problem(**TIED)
    for call in (
        lambda: oracle.solve([problem]),
        lambda: oracle.solve(problem, tie="any"),
        lambda: oracle.solve(problem, engine="float"),
        lambda: oracle.save([], "unused.json"),
        lambda: oracle.load(None),
        lambda: oracle.save(problem, "a\0"),
        lambda: oracle.from_batch(start=[1], transition=[[1]], likelihoods={"a": [1]}),
    ):
        with pytest.raises(oracle.InputError):
            call()


@pytest.mark.filterwarnings("ignore:.*sums to")
@pytest.mark.parametrize("suffix", ["json", "npz"])
def test_saved_problems_load_with_the_same_values(tmp_path, suffix):
    for seed in sample(range(120)):
        problem = oracle.Problem(**hard_problem(seed))
        oracle.save(problem, tmp_path / f"saved.{suffix}")
        (loaded,) = oracle.load(tmp_path / f"saved.{suffix}")
        assert describe(loaded._trellis) == describe(problem._trellis)


@pytest.mark.parametrize("suffix", ["json", "npz"])
@pytest.mark.parametrize(
    ("keywords", "answer", "verdict"),
    [
        ({}, "0 1 0", "suboptimal"),
        ({"tolerance": 1.5, "states": ["a b", "二", "'"]}, "a b 二 a b", "near"),
        ({"log_likelihoods": np.float32([[-9, -9.000001, -99]] * 3)}, "0 1 0", "near"),
        ({"log_likelihoods": [[0, 0, 0]] * 3, "tie": "colex-max"}, "0 0 0", "wrong-tie"),
    ],
)
def test_a_saved_problem_replays_with_the_same_verdict(cli, suffix, keywords, answer, verdict):
    problem = oracle.Problem(**{**STEPS, **keywords})
    oracle.save([problem], f"saved.{suffix}")
    replayed = cli("diff", f"saved.{suffix}", "-", "--json", stdin=answer).json["cases"][0]["verdict"]
    assert replayed == oracle.diff(problem, answer).verdict == verdict


def test_a_file_saved_by_the_first_release_still_loads(write):
    saved = """{"states": ["a", "b"], "start": ["0x1.999999999999ap-4", "1/3"],
        "log_transition": [["0", "-inf"], ["-0.5", "0"]],
        "likelihoods": [["1", "0.25"]], "tie": "any", "tolerance": "0.000001", "precision": "float32"}"""
    with pytest.warns(UserWarning, match="start sums to"):
        (problem,) = oracle.load(write(saved))
    assert (problem.states, problem.tolerance, problem.precision) == (["a", "b"], Fraction(1, 10**6), "float32")
    assert oracle.solve(problem).probability == Fraction(0.1)


def test_what_cannot_be_saved_leaves_the_file_alone(write):
    path, problem = write("precious", "old.npz"), oracle.Problem(**TIED)
    with pytest.raises(oracle.InputError, match="holds one problem"):
        oracle.save([problem, problem], path)
    with pytest.raises(oracle.InputError, match="digits"):
        oracle.save(oracle.Problem(**TIED, end=[1, Fraction(1, 3**200_000)]), path)
    assert path.read_text() == "precious"
