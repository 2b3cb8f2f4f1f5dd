"""The evidence behind the verdict on a list: which path is at fault, and what else would pass."""

from fractions import Fraction

import pytest
from problems import NO_PATH

from hmm_verify import oracle
from hmm_verify.oracle.formats.path.lists import ListAnswer
from hmm_verify.oracle.judging.ranking.verdict import judge_list

pytestmark = pytest.mark.filterwarnings("ignore::hmm_verify.oracle.ProblemWarning")


def finding(row, paths, top=None, **keywords):
    """For a problem of one step, with these log likelihoods."""
    tables = {"log_start": [0] * len(row), "log_transition": [[0] * len(row)] * len(row), "log_likelihoods": [row]}
    return oracle.diff(oracle.Problem(**tables), paths, top=top or len(paths), **keywords)._finding


def test_a_list_that_was_not_put_in_order_has_no_gap():
    assert finding([0, -1], [[0], [0]]).gap is None
    assert oracle.diff(oracle.Problem(**NO_PATH), [], top=2).gap is None


def test_the_type_that_would_pass_a_list():
    row = [-1000, -1000.000001, -1001]
    lists = [[1], [0]], [[2], [0]], [[0], [1]], [[0], [0]]
    assert [finding(row, paths).remedies.float_type for paths in lists] == ["float32", None, None, None]


def test_the_base_that_would_pass_a_list():
    row = [0, -1, -2]
    assert [finding(row, paths, top=2).remedies.base for paths in ([[1], [2]], [[1], "junk"], [])] == [1, None, None]
    right = finding(row, [[0], [1]])
    from_1 = ListAnswer([entry.counted_from(1) for entry in right.answer.entries], base=1)
    assert judge_list(right.solved, from_1).remedies.base == 0


def test_only_impossible_paths_that_fill_a_short_list_are_padding():
    row = [0, "-inf", "-inf"]
    assert [finding(row, [[0], [1]], top).fault for top in (2, 1)] == ["padding", "count"]
    assert finding([0, -1, "-inf"], [[2]], top=2).fault == "count"


def test_an_overtaken_path_is_shown_with_no_allowance_of_its_own():
    assert finding([0, -1], [[1], [0]]).comparison.policy.allowed == 0
    assert finding([0, 0], [[1], [0]], tie="lex-min").comparison.policy.tie == "lex-min"


def test_the_claim_that_is_shown_is_the_wrong_one():
    found = finding([0, -1, -2], [[0], [1], [2]], log_probability=[0, -1, -5])
    assert (found.verdict, found.place, found.entry.score.claim) == ("wrong-score", 2, -5)


def test_a_pass_warns_if_its_last_claim_proves_little():
    row, paths = [0, -1, -1e9], [[0], [1], [2]]
    assert "claimed score" in finding(row, paths, tolerance="float32", log_probability=row).warning
    assert finding(row, paths[:2], tolerance="float32", log_probability=row[:2]).warning is None


@pytest.mark.parametrize("paths", [[["b"], ["c"]], [["b"], [2]]])
def test_names_are_not_counted_from_any_base(paths):
    problem = oracle.Problem(start=[3, 2, 1], transition=[[1] * 3] * 3, likelihoods=[[1] * 3], states=["a", "b", "c"])
    assert oracle.diff(problem, paths, top=2)._finding.remedies.base is None


def test_a_claimed_score_that_cannot_be_resolved_gets_a_warning_at_any_rank():
    """The paths score 0 and -1, and the first is a difference of huge terms."""
    problem = oracle.Problem(log_start=[1e18, 0], log_transition=[[0, 0], [0, 0]], log_likelihoods=[[-1e18, -1]])
    with pytest.warns(oracle.ProblemWarning, match="cannot resolve"):
        oracle.assert_optimal(problem, [[0], [1]], top=2, log_probability=[500, -1])


@pytest.mark.parametrize(("name", "gap", "is_warned"), [("float32", "1e-5", True), ("float64", "1e-14", False)])
def test_a_list_that_could_come_in_any_order_is_warned_of_except_in_float64(name, gap, is_warned):
    """Next to 1000, float32s are 6e-5 apart, and float64s 1e-13."""
    found = finding([-1000, -1000 - Fraction(gap)], [[1], [0]], tolerance=name)
    assert found.accepted and ("any order" in (found.warning or "")) == is_warned


def test_a_list_from_python_is_not_told_of_an_option_for_the_base():
    assert finding([0, -1, -2], [[1], [2]]).remedies.from_python
    assert not finding([0, -1, -2], [], top=2).remedies.from_python
