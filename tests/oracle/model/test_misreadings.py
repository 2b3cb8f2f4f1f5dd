"""Arcs, columns, transcripts and batches that could be taken for something else, or cannot be taken apart."""

import numpy as np
import pytest
import scipy.sparse

from hmm_verify import oracle

FRAMES = np.zeros((2, 4, 3))
THREE_STATES = {"start": [1, 1, 1], "likelihoods": np.ones((2, 3))}
OBSERVED = {"start": [1, 1], "emission": np.ones((2, 2)), "transition": np.ones((1, 2, 2))}


def test_labelled_columns_go_by_their_labels():
    """Only c reads the 9, so the best path is a c."""
    pandas = pytest.importorskip("pandas")
    columns = pandas.Series({"c": 1, "a": 0, "b": 0})
    tables = {"start": [1, 0, 0], "transition": np.ones((3, 3)), "likelihoods": [[1, 1], [1, 9]]}
    for labelled in columns, columns.to_frame():
        assert oracle.solve(oracle.Problem(**tables, states=["a", "b", "c"], columns=labelled)).path == [0, 2]
    with pytest.raises(oracle.InputError, match="columns: a table with labels needs the names"):
        oracle.Problem(**tables, columns=columns)


def test_the_headings_of_arcs_must_not_contradict_their_order():
    pandas = pytest.importorskip("pandas")
    arcs = pandas.DataFrame({"to": [1], "from": [2], "weight": [0.5]})
    assert oracle.solve(oracle.Problem(**THREE_STATES, arcs=arcs[["from", "to", "weight"]])).path == [2, 1]
    with pytest.raises(oracle.InputError, match=r"from, to, weight, but they are .to."):
        oracle.Problem(**THREE_STATES, arcs=arcs)


@pytest.mark.filterwarnings("ignore:Sparse invariant checks")
@pytest.mark.parametrize("key", ["arcs", "transition"])
@pytest.mark.parametrize("place", [(0, 5), (7, 1), (1, -1)])
def test_a_sparse_tensor_with_an_entry_outside_its_shape(key, place):
    torch = pytest.importorskip("torch")
    matrix = torch.sparse_coo_tensor([[place[0]], [place[1]]], [1.0], (3, 3), check_invariants=False)
    with pytest.raises(oracle.InputError, match="outside its own shape"):
        oracle.Problem(**THREE_STATES, **{key: matrix})


def test_a_sparse_matrix_with_an_entry_outside_its_shape():
    with pytest.raises(oracle.InputError, match="outside its own shape"):
        oracle.Problem(**THREE_STATES, arcs=scipy.sparse.csr_matrix(([1.0], [5], [0, 1, 1, 1]), shape=(3, 3)))


def test_a_sparse_copy_of_a_dense_log_table_warns():
    logs = np.array([[-1, -1, -np.inf], [-np.inf, -1, -1], [-np.inf, -np.inf, 0]])
    with pytest.warns(oracle.ProblemWarning, match="drops each log of 0"):
        oracle.Problem(**THREE_STATES, log_arcs=scipy.sparse.csr_matrix(logs))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"log_likelihoods": FRAMES, "targets": [[1], [2]]}, "from_ctc takes one for each"),
        ({"log_likelihoods": FRAMES, "targets": np.array([[1, 2], [2, 1]])}, "from_ctc takes one for each"),
        ({**OBSERVED, "observations": [[0, 1], {0, 1}]}, "each a list or a dense array; found .* as number 1"),
        ({**OBSERVED, "observations": [{0: 1}]}, "each a list or a dense array"),
        ({**OBSERVED, "observations": scipy.sparse.csr_matrix(np.ones((2, 2)))}, "expected a dense array"),
    ],
)
def test_from_batch_refuses(keywords, message):
    with pytest.raises(oracle.InputError, match=message):
        oracle.from_batch(**keywords)


def test_an_empty_sequence_in_a_batch_has_a_total_of_1():
    _, empty = oracle.from_batch(**{**OBSERVED, "observations": [[0, 1], []]})
    assert oracle.sum_paths(empty).log_total == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((FRAMES[:0], np.zeros((0, 2), int)), "log_probs: the batch is empty"),
        ((FRAMES, [[1], 2], None, [1, 1]), "targets: .* found 2 as number 1"),
        (([FRAMES[0], 5], [[1], [2]], [1, 1]), "log_probs: .* found 5 as number 1"),
        ((scipy.sparse.csr_matrix(FRAMES[0]), [1], [2]), "a dense array"),
    ],
)
def test_from_ctc_refuses(arguments, message):
    with pytest.raises(oracle.InputError, match=message):
        oracle.from_ctc(*arguments)


def test_from_ctc_reads_the_rows_of_a_frame_of_targets():
    targets = pytest.importorskip("pandas").DataFrame([[1, 2], [2, 1]])
    problems = oracle.from_ctc(FRAMES, targets, input_lengths=[2, 1], target_lengths=[2, 1])
    assert [oracle.solve(problem).path for problem in problems] == [[1, 2], [2]]
