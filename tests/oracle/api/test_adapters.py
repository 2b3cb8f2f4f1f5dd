"""Problems from hmmlearn's models and from padded batches, checked for their exact values."""

import functools
import itertools
import math
import warnings
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hmmlearn import hmm, vhmm

from hmm_verify import oracle
from hmm_verify.oracle import ProblemWarning


def categorical(kind=hmm.CategoricalHMM):
    model = kind(2)
    model.startprob_, model.transmat_ = np.array([0.25, 0.75]), np.full((2, 2), 0.5)
    model.emissionprob_ = np.array([[0.75, 0.25], [0.25, 0.75]])
    return model


def enumerated(start, transition, rows, combine):
    """The best value of any path, with `combine` as sum or product, and how many paths have it."""
    values = []
    for path in itertools.product(range(len(start)), repeat=len(rows)):
        terms = [start[path[0]], *(transition[i][j] for i, j in itertools.pairwise(path))]
        terms += [row[state] for row, state in zip(rows, path, strict=True)]
        values.append(combine(map(Fraction, terms)))
    return max(values), values.count(max(values))


@pytest.mark.parametrize("kind", [hmm.CategoricalHMM, vhmm.VariationalCategoricalHMM])
def test_categorical_ties_survive(kind):
    solution = oracle.solve(*oracle.from_hmmlearn(categorical(kind), [[0]]))
    assert (solution.probability, solution.count) == (Fraction(3, 16), 2)


def test_categorical_models_in_eighths():
    dice = np.random.default_rng(0)
    for _ in range(60):
        model, rows = hmm.CategoricalHMM(2), (dice.multinomial(6, [0.5, 0.5], 5) + 1) / 8
        model.startprob_, model.transmat_, model.emissionprob_ = rows[0], rows[1:3], rows[3:]
        X = dice.integers(2, size=(4, 1))
        solution = oracle.solve(*oracle.from_hmmlearn(model, X))
        expected = enumerated(rows[0], rows[1:3], rows[3:].T[X[:, 0]], math.prod)
        assert (solution.probability, solution.count) == expected


def test_a_subclass_is_scored_its_own_way():
    class Squared(hmm.CategoricalHMM):
        @functools.wraps(hmm.CategoricalHMM._compute_likelihood)
        def _compute_likelihood(self, X):
            return super()._compute_likelihood(X) ** 2

    class Logs(hmm.CategoricalHMM):
        def _compute_log_likelihood(self, X):
            return np.array([[-1.0, -5.0]])

    patched = categorical()
    patched._compute_likelihood = lambda X: np.array([[0.125, 1]])
    assert oracle.solve(*oracle.from_hmmlearn(patched, [[0]])).probability == Fraction(3, 4)
    assert oracle.solve(*oracle.from_hmmlearn(categorical(Squared), [[0]])).probability == Fraction(9, 64)
    weight = oracle.solve(*oracle.from_hmmlearn(categorical(Logs), [[0]])).weight
    assert (weight.ratio, weight.exponent) == (Fraction(1, 4), -1)


@pytest.mark.parametrize(
    ("kind", "columns"),
    [
        *[(hmm.CategoricalHMM, 1), (hmm.GaussianHMM, 2), (hmm.GMMHMM, 2), (hmm.PoissonHMM, 2), (hmm.MultinomialHMM, 2)],
        *[(vhmm.VariationalCategoricalHMM, 1), (vhmm.VariationalGaussianHMM, 2)],
    ],
)
def test_every_kind_of_model_has_the_value_that_it_decodes(kind, columns):
    X = np.random.default_rng(1).multinomial(4, [0.3, 0.3, 0.4], 40)[:, :columns]
    if kind is hmm.MultinomialHMM:
        X[:, 1] = 4 - X[:, 0]
    model = kind(2, n_iter=3, random_state=0).fit(X)
    model.n_trials = 4
    for problem, samples in zip(oracle.from_hmmlearn(model, X, [15, 25]), (X[:15], X[15:]), strict=True):
        assert oracle.solve(problem).log_probability == pytest.approx(model.decode(samples)[0], rel=1e-12)


def test_hmmlearn_ignores_labels_and_so_do_we():
    model = categorical()
    model.transmat_ = pd.DataFrame([[1.0, 0], [0, 1]], index=["a", "b"], columns=["b", "a"])
    solution = oracle.solve(*oracle.from_hmmlearn(model, [[1], [1]]))
    assert (solution.path, solution.probability) == (model.decode([[1], [1]])[1].tolist(), Fraction(27, 64))


SHARED = {"start": [1, 2], "transition": [[3, 1], [2, 5]]}
MASK = np.array([[1, 1, 1, 0], [0, 0, 1, 1], [1, 0, 0, 1]], bool)


def values(problems):
    return [oracle.solve(problem).probability for problem in problems]


@pytest.mark.parametrize("library", ["numpy", "list", "torch", "jax.numpy"])
@pytest.mark.parametrize("batch_first", [True, False])
def test_masked_steps_are_dropped_wherever_they_are(library, batch_first):
    convert = np.ndarray.tolist if library == "list" else pytest.importorskip(library).asarray
    scores = np.random.default_rng(0).integers(1, 9, (3, 4, 2)).astype(np.float32)
    expected = [enumerated(*SHARED.values(), scores[row, MASK[row]].tolist(), math.prod)[0] for row in range(3)]
    scores[~MASK] = np.nan
    scores, mask = (scores, MASK) if batch_first else (scores.swapaxes(0, 1), MASK.T)
    problems = oracle.from_batch(likelihoods=convert(scores), mask=convert(mask), batch_first=batch_first, **SHARED)
    assert values(problems) == expected
    assert problems[2].precision == ("float64" if library == "list" else "float32")


def test_samples_that_are_text_are_refused():
    model = hmm.GaussianHMM(1)
    model.startprob_, model.transmat_, model.means_, model.covars_ = [1], [[1]], np.zeros((1, 1)), np.ones((1, 1))
    with pytest.raises(oracle.InputError, match="cannot score it"):
        oracle.from_hmmlearn(model, np.array([["0.5"]]))


@pytest.mark.filterwarnings("ignore:.*nested tensors")
def test_nested_tensors_and_lengths_that_are_tensors():
    torch = pytest.importorskip("torch")
    scores = torch.tensor([[[1.0, 1], [1, 1]], [[7, 1], [9, 9]]])
    nested = torch.nested.nested_tensor([scores[0], scores[1, :1]])
    lengths = list(torch.tensor([2.0, 1], requires_grad=True).bfloat16())
    assert values(oracle.from_batch(likelihoods=nested, **SHARED)) == [10, 7]
    assert values(oracle.from_batch(likelihoods=scores, lengths=lengths, **SHARED)) == [10, 7]
    assert [oracle.solve(each).log_probability for each in oracle.from_ctc(nested, [[1], [1]])] == [2, 1]


def test_lengths_with_the_steps_first():
    scores = np.array([[[1, 1], [7, 1]], [[1, 1], [np.nan, np.nan]]])
    assert values(oracle.from_batch(likelihoods=scores, lengths=[2, 1], batch_first=False, **SHARED)) == [10, 7]


def test_moves_follow_the_mask():
    keys = {"start": [1], "transition": [[[2]], [[3]], [[5]]], "likelihoods": np.ones((2, 4, 1))}
    assert values(oracle.from_batch(mask=MASK[:2], **keys)) == [6, 5]
    assert values(oracle.from_batch(mask=[[0, 1, 0, 0], [0, 1, 1, 1]], **keys)) == [1, 15]
    with pytest.raises(oracle.InputError, match=r"sequence 1: .* hole"):
        oracle.from_batch(mask=MASK[1:], **keys)


def test_matrices_that_could_be_one_for_each_sequence():
    keys = {"start": [1], "transition": np.array([[[2]], [[3]]])}
    with pytest.warns(ProblemWarning, match="read as one per move") as caught:
        assert values(oracle.from_batch(likelihoods=np.ones((2, 3, 1)), **keys)) == [6, 6]
    assert [warning.filename for warning in caught] == [__file__]
    with pytest.raises(oracle.InputError, match="one matrix per sequence"):
        oracle.from_batch(likelihoods=np.ones((2, 5, 1)), **keys)
    with warnings.catch_warnings(action="error"):
        assert values(oracle.from_batch(likelihoods=np.ones((3, 3, 1)), **keys)) == [6, 6, 6]


@pytest.mark.parametrize(
    "batch",
    [
        pd.DataFrame([[0, 0], [1, 2]]),
        pl.DataFrame([[0, 0], [1, 2]], orient="row"),
        pd.Series([[0, 0], [1, 2]], index=[1, 0]),
        [pd.Series([0, 0]), pd.Series([1, 2], index=[7, 3])],
    ],
)
@pytest.mark.filterwarnings("ignore:.*in its index")
def test_the_rows_of_a_frame_are_the_sequences(batch):
    assert values(oracle.from_batch(start=[1], transition=[[1]], emission=[[2, 3, 5]], observations=batch)) == [4, 15]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_list_of_frames_keeps_its_labels(frame):
    scores = [frame({"b": [1, 0, 1], "a": [7, 0, 1]})]
    assert values(oracle.from_batch(likelihoods=scores, mask=[[1, 0, 1]], states=["a", "b"], **SHARED)) == [21]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"masks": MASK}, "unknown keyword 'masks'; did you mean 'mask'"),
        ({"lengths": MASK}, "as mask="),
        ({"lengths": [5, 1, 1]}, r"lengths\[0\] is 5"),
        ({"lengths": [1, math.nan, 1]}, r"lengths\[1\]"),
        ({"lengths": [3, 2, 2], "mask": MASK}, "not both"),
        ({"mask": MASK.T}, "batch_first"),
        ({"mask": MASK[:, :3]}, "expected 4 values"),
        ({"mask": np.where(MASK, 0, -np.inf)}, "true or 1"),
        ({"batch_first": "no"}, "True or False"),
    ],
)
def test_what_from_batch_refuses(keywords, message):
    with pytest.raises(oracle.InputError, match=message):
        oracle.from_batch(likelihoods=np.ones((3, 4, 2)), **SHARED, **keywords)


@pytest.mark.filterwarnings("ignore:.*read as one per move")
def test_from_batch_never_reads_padding():
    scores = np.full((2, 3, 2), np.nan)
    scores[0], scores[1, 0] = [[0, 1], [1, 0], [0, 1]], [5, 0]
    shared = {"log_start": [0, 0], "log_end": [0, 0.5]}
    for transition in np.zeros((2, 2)), np.zeros((2, 2, 2)):
        problems = oracle.from_batch(
            lengths=np.array([3, 1]), log_likelihoods=scores, log_transition=transition, **shared
        )
        assert [oracle.solve(problem).path for problem in problems] == [[1, 0, 1], [0]]
    for lengths, message in (
        ([3, 2], "sequence 1: log_likelihoods.1"),
        ([3, -1], r"lengths\[1\]"),
        ([1, 1, 1], "batch must come first"),
    ):
        with pytest.raises(oracle.InputError, match=message):
            oracle.from_batch(lengths=lengths, log_likelihoods=scores, log_transition=np.zeros((2, 2)), **shared)
