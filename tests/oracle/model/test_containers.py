"""Tables as pandas, polars, SciPy, torch and R hand them over."""

import io
import itertools
import json
import re
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.io
import scipy.sparse

from hmm_verify import oracle
from hmm_verify.oracle import ProblemWarning

pytestmark = pytest.mark.filterwarnings("error::hmm_verify.oracle.ProblemWarning", "ignore:.*sums? to")

# By hand: a a weighs 1·2·3·7·2 = 84, a b 1·2·11·1·3 = 66, b a 2·5·1·7·2 = 140, and b b 2·5·4·1·3 = 120.
BARE = {"start": [1, 2], "transition": [[3, 11], [1, 4]], "emission": [[2, 7], [5, 1]], "end": [2, 3]}
BEST = ([1, 0], 140)
STATES = ["a", "b"]
LABELLED = {
    "start": pd.Series(BARE["start"], STATES),
    "transition": pd.DataFrame(BARE["transition"], STATES, STATES),
    "emission": pd.DataFrame(BARE["emission"], STATES, ["x", "y"]),
    "end": pd.Series(BARE["end"], STATES),
}


def best(tables=BARE, **changes):
    solution = oracle.solve(oracle.Problem(**{"observations": [0, 1], **tables, **changes}))
    return solution.path, solution.probability


def test_labels_are_matched_in_every_order():
    for start, rows, columns, states, symbols, end in itertools.product([1, -1], repeat=6):
        tables = {
            "start": LABELLED["start"].iloc[::start],
            "transition": LABELLED["transition"].iloc[::rows, ::columns],
            "emission": LABELLED["emission"].iloc[::states, ::symbols],
            "end": LABELLED["end"].iloc[::end],
        }
        assert best(tables, states=STATES, symbols=["x", "y"]) == BEST
        assert best(tables, observations=["x", "y"]) == ([1, 0][::start], 140)


@pytest.mark.parametrize(
    "changes",
    [
        {"transition": LABELLED["transition"][["b", "a"]]},
        {"transition": [LABELLED["transition"][["b", "a"]]]},
        {"transition": [pd.Series({"a": 3, "b": 11}), pd.Series({"b": 4, "a": 1})]},
        {"transition": pd.DataFrame(BARE["transition"]), "states": ["b", "a"]},
        {"transition": pd.DataFrame(BARE["transition"], [0, 1], [0, 1]), "end": LABELLED["end"]},
        {"emission": pd.DataFrame(BARE["emission"], columns=["detach", "toarray"])},
        {"transition": pd.read_csv(io.StringIO(",2,1\n1,11,3\n2,4,1"), index_col=0)},
        {"transition": pl.DataFrame(np.array(BARE["transition"])), "states": STATES},
        {"start": pl.DataFrame({"b": [2], "a": [1]}), "states": STATES},
        {"start": pl.Series("p", [1, 2]), "end": pd.DataFrame({"p": [3, 2]}, ["b", "a"]), "states": STATES},
        {"emission": pl.DataFrame({"y": [7, 1], "x": [2.0, 5.0]}), "symbols": ["x", "y"]},
        {"emission": LABELLED["emission"], "observations": pl.Series(["x", "y"], dtype=pl.Enum(["y", "x"]))},
        {"emission": pd.DataFrame(BARE["emission"], columns=[1, 2]), "observations": np.array([1.0, 2.0])},
        {"emission": pd.DataFrame(BARE["emission"], columns=[1, 2]), "observations": np.array([0, 1])},
        {
            "emission": None,
            "observations": None,
            "likelihoods": pl.DataFrame({"b": [5, 1], "a": [2, 7]}),
            "states": STATES,
        },
    ],
)
def test_frames_and_series_in_each_place(changes):
    assert best(**changes) == BEST


def test_observations_are_read_by_value_and_in_the_order_of_the_rows():
    observations = pd.Series(pd.Categorical(["x", "y"], ["y", "x"]), [1, 0])
    with pytest.warns(ProblemWarning, match="0 follows 1"):
        assert best(emission=LABELLED["emission"], observations=observations) == BEST


def test_labels_become_names_unless_they_are_numbers():
    named = oracle.Problem(**LABELLED, observations="xy")
    assert (named.states, named.symbols) == (STATES, ["x", "y"])
    numbered = oracle.Problem(**{**BARE, "start": pd.Series([1, 2], [1, 2])}, observations=[0, 1])
    assert numbered.states is None
    assert oracle.diff(numbered, "1 0").verdict == "optimal"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"end": pd.Series({"a": 1, "c": 1})}, "end: the label 'c' is not among the states, which are a, b"),
        ({"end": pd.Series([1, 1], ["a", "a"])}, "end: the label 'a' is repeated"),
        ({"end": pd.Series({"a": 1})}, "end: no label for the state 'b'"),
        ({"emission": LABELLED["emission"].T}, "emission: the label 'x'"),
        ({"emission": pd.DataFrame(BARE["emission"], columns=[1, 0])}, "names or indices"),
        ({"emission": None, "observations": None, "likelihoods": pd.DataFrame(np.eye(2), STATES)}, "transpose it"),
        ({"observations": pl.Series([0, float("nan")], strict=False)}, r"observations\[1\]"),
    ],
)
def test_labels_that_do_not_match(changes, message):
    with pytest.raises(oracle.InputError, match=message):
        best(LABELLED, **changes)


@pytest.mark.parametrize(
    "changes",
    [
        {"start": LABELLED["start"], "end": LABELLED["end"].iloc[::-1]},
        {"start": pd.Series([1, 2], [1, 0])},
        {"start": {"a": 1, "b": 2}, "transition": {"b": pd.Series({"b": 4, "a": 1}), "a": [3, 11]}},
        {"transition": pd.DataFrame(BARE["transition"]).iloc[:, ::-1], "states": [0, 1]},
        {"start": pd.Series({0: 2, 1: 1}, index=pd.RangeIndex(2)), "states": [1, 0]},
        {"transition": pl.DataFrame({"b": [11, 4], "a": [3, 1]}), "states": STATES},
    ],
)
def test_an_axis_without_labels_that_could_be_in_two_orders(changes):
    with pytest.warns(ProblemWarning, match="order"):
        assert best(**changes) == BEST


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_columns_of_different_types_keep_their_values(frame):
    likelihoods = frame({"a": np.float32([2**53]), "b": [2**53 + 1]})
    problem = oracle.Problem(start=[1, 1], transition=np.eye(2), likelihoods=likelihoods)
    assert (oracle.solve(problem).probability, problem.precision) == (2**53 + 1, "float32")


def test_the_labels_of_xarray():
    xr = pytest.importorskip("xarray")
    backwards = {key: xr.DataArray(table.iloc[::-1]) for key, table in LABELLED.items()}
    assert best(backwards, states=STATES) == BEST
    per_move = backwards["transition"].expand_dims("step")
    assert best(LABELLED, transition=per_move) == best(transition=per_move[:, ::-1]) == BEST
    assert best(transition=xr.DataArray(BARE["transition"], dims=["from", "to"])) == BEST
    with pytest.warns(ProblemWarning, match="its rows named 'to'"):
        best(transition=xr.DataArray(BARE["transition"], dims=["to", "from"]))


def test_the_labels_of_pyarrow():
    pa = pytest.importorskip("pyarrow")
    backwards = {key: pa.table(LABELLED[key].iloc[::-1, ::-1]) for key in ("transition", "emission")}
    assert best(LABELLED, **backwards, symbols=["x", "y"]) == BEST
    for table in pa.table, pa.record_batch:
        likelihoods = table({"b": [5, 1], "a": [2.0, 7.0]})
        assert best(emission=None, observations=None, likelihoods=likelihoods, states=STATES) == BEST
    assert best(LABELLED, observations=pa.array(["x", None])) == ([1, 1], 120)
    with pytest.raises(oracle.InputError, match="in the order from, to, weight"):
        best(transition=None, arcs=pa.table({"next": [0], "current": [1], "p": [1]}))


@pytest.mark.parametrize(
    "observations",
    [
        *(pd.Series(["x", None], dtype=dtype) for dtype in (None, "string", "category", object)),
        *(pd.Series([0, None], dtype=dtype) for dtype in (None, "Int64")),
        pd.DataFrame({"seen": ["x", None]}),
        pl.Series([0, None]),
        pl.DataFrame({"seen": [0, None]}),
    ],
)
def test_a_null_is_a_step_that_was_not_observed(observations):
    assert best(LABELLED, observations=observations) == ([1, 1], 120)  # b b weighs 2·5·4·3, and a b 1·2·11·3


def test_nullable_floats_set_the_precision():
    for dtype, precision in ("Float32", "float32"), ("Float64", "float64"):
        tables = {**BARE, "transition": pd.DataFrame(BARE["transition"], dtype=dtype)}
        assert (best(tables), oracle.Problem(**tables, observations=[0]).precision) == (BEST, precision)


def test_numbers_are_positions_among_symbols_that_are_digits(tmp_path):
    tables = {"start": [1], "transition": [[1]], "emission": [[0.5, 0.125, 0.375]], "symbols": ["1", "2", "3"]}
    for observations in [1, 2], np.array([1, 2]), [1, None, 2]:
        with pytest.warns(ProblemWarning, match="1 means '2' and not '1'"):
            problem = oracle.Problem(**tables, observations=observations)
        assert oracle.solve(problem).probability == 0.125 * 0.375
    for name in "saved.json", "saved.npz":  # these warn of nothing
        oracle.save(oracle.Problem(**tables, observations=["2", "3"]), tmp_path / name)
        assert oracle.solve(*oracle.load(tmp_path / name)).probability == 0.125 * 0.375
    oracle.Problem(**tables, observations=[0, 1])
    oracle.Problem(**tables, observations=[1, 2], base=1)


@pytest.mark.parametrize(
    ("kind", "parameters"),
    [
        ("GaussianHMM", {"n_features": 1, "means_": [[0.0], [9.0]], "covars_": [[1.0], [1.0]]}),
        ("PoissonHMM", {"lambdas_": [[0.5], [9.0]]}),
        ("GMMHMM", {"weights_": [[1.0], [1.0]], "means_": [[[0.0]], [[9.0]]], "covars_": [[[1.0]], [[1.0]]]}),
    ],
)
def test_an_hmmlearn_model_whose_parameters_are_still_lists(kind, parameters):
    model = getattr(pytest.importorskip("hmmlearn.hmm"), kind)(2)
    for name, value in {"startprob_": [0.5, 0.5], "transmat_": [[0.5, 0.5]] * 2, **parameters}.items():
        setattr(model, name, value)
    assert oracle.solve(*oracle.from_hmmlearn(model, [[0], [9], [0]])).path == [0, 1, 0]
    assert model.startprob_ == [0.5, 0.5]


@pytest.mark.parametrize("kind", ["csr_matrix", "coo_array", "dok_matrix", "dok_array", "lil_array"])
def test_sparse_matrices(kind):
    sparse = getattr(scipy.sparse, kind)
    assert best({key: sparse(np.atleast_2d(table)) for key, table in BARE.items()}) == BEST
    assert best(transition=[sparse(np.array(BARE["transition"]))]) == BEST
    with pytest.warns(ProblemWarning, match="log_transition is a sparse matrix"):
        assert best(transition=None, log_transition=sparse(-np.eye(2))) == BEST  # b to a is absent, so it weighs 1


@pytest.mark.filterwarnings("ignore:.*quantize")
def test_unusual_tensors():
    torch = pytest.importorskip("torch")
    transition = torch.tensor(BARE["transition"]).float()
    assert best(transition=torch.quantize_per_tensor(transition, 0.5, 3, torch.quint8)) == BEST
    with pytest.warns(ProblemWarning, match="sparse"):
        assert best(transition=None, log_transition=(-torch.eye(2)).to_sparse()) == BEST
    with pytest.raises(oracle.InputError, match="transition: cannot read"):
        best(transition=transition.to("meta"))


@pytest.mark.parametrize("code", ["<f8", ">f8", ">f4", "<i8", ">i8", ">u2"])
def test_an_explicit_byte_order(code):
    dtype = np.dtype(code[1:]).newbyteorder(code[0])
    tables = {key: np.array(table, dtype) for key, table in {**BARE, "observations": [0, 1]}.items()}
    assert best(tables) == BEST
    assert oracle.diff(oracle.Problem(**tables), np.array([1, 0], dtype)).verdict == "optimal"
    logs = {f"log_{key}": tables[key] for key in BARE}  # a b is best, with 1 + 2 + 11 + 1 + 3
    assert oracle.solve(oracle.Problem(**logs, observations=tables["observations"])).weight.exponent == 18


def test_a_matlab_file(tmp_path):
    tables = {key: np.array(table, float) for key, table in {**BARE, "observations": [0, 1]}.items()}
    scipy.io.savemat(tmp_path / "model.mat", tables)
    loaded = scipy.io.loadmat(tmp_path / "model.mat")
    assert best({key: loaded[key] for key in tables}) == BEST


def test_a_boolean_transition_allows_the_moves_that_are_true(tmp_path):
    allowed = [[True, True], [False, True]]
    for mask in allowed, np.array(allowed), [np.array(allowed)], pd.DataFrame(allowed):
        assert best(transition=mask) == ([1, 1], 30)
        with pytest.raises(oracle.InputError, match="true and false are not logs"):
            best(transition=None, log_transition=mask)
    np.savez(tmp_path / "mask.npz", **{**BARE, "transition": allowed}, observations=[0, 1])
    assert oracle.solve(*oracle.load(tmp_path / "mask.npz")).probability == 30


@pytest.mark.parametrize(
    "key", ["end", "log_end", "log_start", "likelihoods", "states", "symbols", "tie", "tolerance", "precision", "note"]
)
def test_an_empty_object_is_how_r_writes_null(write, key):
    members = {"states": STATES, **BARE, "end": None, "observations": [0, 1], key: {}}
    assert oracle.solve(*oracle.load(write(json.dumps(members)))).probability == 70


def test_an_empty_mapping_in_python_warns():
    with pytest.warns(ProblemWarning, match="end is an empty mapping"):
        oracle.Problem(**{**BARE, "end": {}}, states=STATES, observations=[0])


DAYS = pd.to_datetime(["2020-01-03", "2020-01-06", "2020-01-07"], utc=True)
FLAT = {"start": [1, 1], "transition": [[1, 1], [1, 1]]}


def uses_of(index):
    """Each way in to a sequence of three steps."""
    series, frame = pd.Series([0, 1, 1], index), pd.DataFrame([[1, 2]] * 3, index)
    emitting = {**FLAT, "emission": [[1, 2], [3, 4]]}
    return [
        lambda: oracle.Problem(**emitting, observations=series),
        lambda: oracle.Problem(**emitting, observations=series.to_frame()),
        lambda: oracle.Problem(**FLAT, log_likelihoods=frame),
        lambda: oracle.from_ctc(frame, [1]),
        lambda: oracle.from_batch(**FLAT, likelihoods=[frame], mask=[[1, 0, 1]]),
        lambda: oracle.from_batch(**emitting, observations=series.to_frame(), batch_first=False),
        lambda: oracle.from_batch(**emitting, observations=series.to_frame().T),
    ]


@pytest.mark.parametrize(
    ("index", "where"),
    [
        (pd.RangeIndex(2, -1, -1), "1 follows 2"),
        ([0, 1, 0], "0 follows 1"),
        ([0.0, 1.0, 3.0], "3 follows 1"),
        ([0, 20, 30], "20 follows 0"),
        (np.array([5, 6, 4], np.uint8), "4 follows 6"),
        ([0.25, 0.5, 0.5], "0.5 follows 0.5"),
        (DAYS[::-1], "2020-01-06.* follows 2020-01-07"),
        (pd.MultiIndex.from_tuples([("ann", 0), ("ann", 1), ("bob", 0)]), "0 follows 1"),
    ],
)
def test_steps_out_of_order_are_told_of(index, where):
    for use in uses_of(index):
        with pytest.warns(ProblemWarning, match=f"in its index {where}"):
            use()
    problem = oracle.Problem(**FLAT, likelihoods=[[1, 3]] * 3)
    posteriors = pd.DataFrame([[0.25, 0.75]] * 3, index)
    for report in oracle.diff(problem, pd.Series([1] * 3, index)), oracle.diff(problem, posteriors, task="posteriors"):
        assert re.search(f"in its index {where}", str(report))


@pytest.mark.parametrize("index", [None, [7, 8, 9], [0, 60, 120], [0.1, 0.2, 0.4], DAYS, ["the", "dog", "barks"]])
def test_steps_in_order_get_no_warning(index):
    with warnings.catch_warnings(record=True) as caught:
        assert all(use() for use in uses_of(index))
    assert not caught


def test_the_index_may_restart_only_where_a_sequence_of_hmmlearn_does():
    model = pytest.importorskip("hmmlearn.hmm").CategoricalHMM(1)
    model.startprob_, model.transmat_, model.emissionprob_ = [1], [[1]], [[0.5, 0.5]]
    samples = pd.Series([0, 1, 1], [0, 1, 0])
    assert len(oracle.from_hmmlearn(model, samples, [2, 1])) == 2
    with pytest.warns(ProblemWarning, match="X of sequence 1: .* 0 follows 1"):
        oracle.from_hmmlearn(model, samples, [1, 2])
