"""What a caller's tie rule and tolerance are taken to mean."""

from fractions import Fraction

import numpy as np
import pytest

from hmm_verify.oracle.base.errors import InputError
from hmm_verify.oracle.model.policy import UNIT_ROUNDOFF, Policy, read_precision, read_tolerance


def test_a_unit_roundoff_is_half_the_gap_above_1():
    gaps = {name: Fraction(float(np.finfo(name).eps)) for name in ("float64", "float32", "float16")}
    gaps["bfloat16"] = gaps["float32"] * 2**16  # a float32 without its last 16 bits
    assert {name: gap / 2 for name, gap in gaps.items()} == UNIT_ROUNDOFF


@pytest.mark.parametrize(
    ("before", "tie", "tolerance", "after", "allowed"),
    [
        (Policy(), None, None, Policy("any", "auto"), "auto"),
        (Policy(), "lex-max", None, Policy("lex-max", "auto"), 0),
        (Policy(), "lex-max", 0, Policy("lex-max", 0), 0),
        (Policy(), "any", 1, Policy("any", 1), 1),
        (Policy("lex-min"), None, None, Policy("lex-min", "auto"), 0),
        (Policy("lex-min"), None, 0, Policy("lex-min", 0), 0),
        (Policy("lex-min"), None, "float32", Policy("any", "float32"), "float32"),
    ],
)
def test_what_is_asked_for_changes_a_policy(before, tie, tolerance, after, allowed):
    assert before.asked(tie, tolerance) == after
    assert after.allowed == allowed


def test_a_tie_rule_cannot_go_with_a_tolerance():
    with pytest.raises(InputError, match="cannot go with a tolerance"):
        Policy().asked("lex-min", 1)


@pytest.mark.parametrize("tie", ["lexmin", 3])
def test_an_unknown_tie_rule_is_refused(tie):
    with pytest.raises(InputError, match="tie must be one of"):
        Policy().asked(tie, None)


@pytest.mark.parametrize(
    ("value", "tolerance"),
    [("0.5", Fraction(1, 2)), (0, 0), (float, "float64"), (np.float32, "float32"), (np.dtype("float16"), "float16")],
)
def test_a_tolerance_is_nats_or_a_type(value, tolerance):
    assert read_tolerance(value) == tolerance


@pytest.mark.parametrize("value", [-0.5, -np.inf, "float8", np.int32])
def test_any_other_tolerance_is_refused(value):
    with pytest.raises(InputError, match="tolerance must be a number of nats, at least 0"):
        read_tolerance(value)


def test_a_type_of_torch_is_known_by_how_it_prints():
    dtype = type("dtype", (), {"__str__": lambda _: "torch.bfloat16"})
    assert read_tolerance(dtype()) == "bfloat16"


@pytest.mark.parametrize(
    ("asked", "float_types", "precision"),
    [
        (None, [], "float64"),
        (None, ["float64", "float128"], "float64"),
        (None, ["float64", "float16"], "float32"),
        (np.float16, ["float64"], "float16"),
    ],
)
def test_the_precision_follows_the_tables_unless_it_is_asked_for(asked, float_types, precision):
    assert read_precision(asked, float_types) == precision
