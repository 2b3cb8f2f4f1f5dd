"""Counts and gradients that are plainly wrong fail, or else their pass comes with a warning."""

import numpy as np
import pytest

from hmm_verify import oracle

pytestmark = pytest.mark.filterwarnings("error")

# Every path is as likely as any other, so each move is counted a quarter for each step.
EVEN = {"log_start": np.zeros(2, np.float32), "log_transition": np.zeros((2, 2), np.float32)}
HMM = {"start": [0.5, 0.5], "transition": [[0.5, 0.5]] * 2, "emission": [[1], [1]]}


def even(n_steps, level=0, **keywords):
    return oracle.Problem(**EVEN, log_likelihoods=np.full((n_steps, 2), level, np.float32), **keywords)


@pytest.mark.parametrize(
    ("keywords", "warning"),
    [
        ({"scales": 0}, "every entry that can be checked is 0"),
        ({"scales": 1e-9}, "rounding excuses errors in log_transition that add up to 1 of that table"),
        ({"scales": 1e-6, "tolerance": 1e-4}, "the tolerance excuses errors in log_transition"),
    ],
)
def test_zeros_never_pass_in_silence(keywords, warning):
    with pytest.warns(oracle.ProblemWarning, match=warning):
        oracle.assert_gradients(even(5), log_transition=np.zeros((2, 2), np.float16), **keywords)


def test_a_batch_with_no_path_at_all_proves_little():
    batch = oracle.from_ctc(np.zeros((2, 2, 3)), [[1, 1]] * 2)
    with pytest.warns(oracle.ProblemWarning, match="can be checked is 0"):
        oracle.assert_gradients(batch, scales=-1, logits=np.zeros((2, 2, 3)))


def test_baum_welch_with_no_move_to_count_proves_little():
    with pytest.warns(oracle.ProblemWarning, match="can be checked is 0"):
        assert oracle.diff(oracle.Problem(**HMM, observations=[0]), {"transition": np.eye(2)}, task="baum-welch")


def test_a_gradient_that_is_small_beside_its_counts_is_measured_against_itself():
    """The tags use the moves 26, 25, 25 and 24 times, and each has a count of 25."""
    problem, tags = even(101, level=-100), [0, 0, 1, 1] * 24 + [0, 0, 0, 1, 0]
    true = np.float32([[-1, 0], [0, 1]])
    oracle.assert_gradients(problem, -1, tags, log_transition=true * 1.01)
    with pytest.warns(oracle.ProblemWarning, match="add up to 0.03 of that table"):
        oracle.assert_gradients(problem, -1, tags, log_transition=true * 1.03)
    with pytest.raises(AssertionError, match="no row of zeros"):
        oracle.assert_gradients(even(101, level=-1000), -1, [0, *tags[:-1]], log_transition=0 * true)


def test_three_percent_fails_or_is_warned_of():
    wrong = np.full((2, 2), 25 * 1.03, np.float32)
    with pytest.raises(AssertionError):
        oracle.assert_gradients(even(101, level=-1), log_transition=wrong)
    with pytest.warns(oracle.ProblemWarning, match="off by 0.03 of its counts"):
        oracle.assert_gradients(even(101, level=-300), log_transition=wrong)


@pytest.mark.parametrize("tolerance", ["auto", "float32", "float16", "bfloat16"])
@pytest.mark.parametrize("row", [[0, 0], [-0.5, -0.5]])
def test_no_type_excuses_a_row_of_zeros_or_the_wrong_sign(tolerance, row):
    problem = even(2, level=-1e4, precision="bfloat16")
    with pytest.raises(AssertionError, match="wrong-value"):
        oracle.assert_gradients(problem, tolerance=tolerance, log_likelihoods=[[0.5, 0.5], row])


def test_a_pass_says_which_tables_were_left_out():
    report = oracle.diff(oracle.Problem(**HMM, observations=[0, 0]), {"start": [0.5, 0.5]}, task="baum-welch")
    assert report.accepted and "not checked: transition, emission" in str(report)


def test_counts_in_place_of_baum_welch_s_table_are_named():
    report = oracle.diff(
        oracle.Problem(**HMM, observations=[0] * 5), {"transition": np.ones((2, 2))}, task="baum-welch"
    )
    assert report.causes == ["unnormalised"]


def test_an_empty_sequence_adds_no_step_to_an_average():
    batch = oracle.from_batch(lengths=[5, 0, 2], **EVEN, log_likelihoods=np.zeros((3, 5, 2)))
    with pytest.raises(AssertionError, match="averaged"):
        oracle.assert_gradients(batch, log_transition=np.full((2, 2), 5 / 4 / 7))
