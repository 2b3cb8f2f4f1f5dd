"""Sparse models: arcs, columns, sparse matrices and tables keyed by name."""

import itertools
import json
import subprocess
import sys
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
import reference
import scipy.sparse
from effort import sample
from problems import COMMAND
from sparse_problems import sparse_problem

from hmm_verify import oracle
from hmm_verify.exact.kernels import sweep

pytestmark = pytest.mark.filterwarnings("ignore:no path is possible", "ignore:.*sums to", "ignore:.*in `silent`")

# By hand: 0 1 2 2 has 9/10 · 1/2 · 8/10 · 7/10 · 4/10 · 7/10 = 441/6250.
CHAIN = {
    "start": [1, 0, 0],
    "arcs": [[2, 2, 1], [0, 0, "0.5"], [0, 1, "0.5"], [1, 1, "0.3"], [1, 2, "0.7"]],
    "columns": [0, 1, 0],
    "likelihoods": [["0.9", "0.1"], ["0.2", "0.8"], ["0.4", "0.6"], ["0.7", "0.3"]],
}


def summary(solution):
    return solution.path, solution.count, solution.weight


@pytest.fixture(params=["whole", "checkpoints"])
def storage(request, monkeypatch):
    if request.param == "checkpoints":
        monkeypatch.setattr(sweep, "MOST_CELLS_KEPT", 0)


def test_arcs_and_dense_tables_match_brute_force(kernel, storage):
    kinds = set()
    for seed in sample(range(120)):
        sparse, dense = sparse_problem(seed)
        (best, paths), problem = reference.brute_force(dense), oracle.Problem(**sparse)
        kinds.add((bool(best[0]), len(paths) > 1))
        assert summary(oracle.solve(oracle.Problem(**dense))) == summary(oracle.solve(problem, engine="fraction")), seed
        for tie, order in reference.ORDERS.items():
            solution = oracle.solve(problem, tie)
            assert list(solution.paths()) == sorted(paths, key=order), seed
            assert (solution.count, solution.weight.ratio, solution.weight.exponent) == (len(paths), *best), seed
    assert {(False, True), (True, True), (True, False)} <= kinds


def test_larger_sparse_problems_match_their_dense_twins(kernel, storage):
    for seed, tie in zip(sample(range(25)), itertools.cycle(reference.ORDERS)):
        sparse, dense = sparse_problem(seed, most_states=40, most_steps=20)
        problem = oracle.Problem(**sparse)
        expected = summary(oracle.solve(problem, tie, "fraction"))
        assert summary(oracle.solve(problem, tie)) == summary(oracle.solve(oracle.Problem(**dense), tie)) == expected


def test_verdicts_certificates_and_saved_files_are_those_of_the_dense_twin(tmp_path):
    for seed, tie in zip(sample(range(60)), itertools.cycle(reference.ORDERS)):
        sparse, dense = (oracle.Problem(**tables) for tables in sparse_problem(seed))
        for path in np.random.default_rng(seed).integers(sparse.n_states, size=(4, sparse.n_steps)):
            ours, theirs = oracle.diff(sparse, path), oracle.diff(dense, path)
            assert (ours.verdict, ours.gap, str(ours)[:60]) == (theirs.verdict, theirs.gap, str(theirs)[:60]), seed
        certificate = oracle.certify(sparse, tie)
        oracle.check(certificate, sparse)
        oracle.check(certificate, dense)
        file = tmp_path / ["saved.json", "saved.npz"][seed % 2]
        oracle.save(sparse, file)
        oracle.check(certificate, oracle.load(file))


def test_every_way_to_give_arcs():
    names = ["2", "0", "1"]  # names that look like other states' numbers
    rows = [[source, target, float(weight)] for source, target, weight in CHAIN["arcs"]]
    sources, targets, weights = zip(*rows, strict=True)
    matrix = scipy.sparse.coo_array((weights, (sources, targets)))
    matrices = [matrix.asformat(form) for form in ("coo", "csr", "csc", "dok", "lil")]
    keyed = {names[i]: {names[j]: w for source, j, w in rows if source == i} for i in range(3)}
    expected = Fraction(9 * 8 * 4 * 7, 10**4) * Fraction(0.5) * Fraction(0.7)
    for moves in (
        {"arcs": rows},
        {"arcs": np.array(rows)},
        {"arcs": [(names[i], names[j], w) for i, j, w in rows]},
        *({key: each} for each in matrices for key in ("arcs", "transition")),
        {"transition": keyed},
    ):
        solution = oracle.solve(oracle.Problem(**{**CHAIN, "arcs": None, **moves}, states=names))
        assert (solution.path, solution.probability) == ([0, 1, 2, 2], expected)


@pytest.mark.parametrize("library", ["scipy", "torch"])
def test_a_stored_zero_is_an_arc_in_logs_and_an_absent_entry_is_none(library):
    def matrix(values, rows, columns):
        if library == "scipy":
            return scipy.sparse.coo_array((values, (rows, columns)), shape=(2, 2))
        return pytest.importorskip("torch").sparse_coo_tensor([rows, columns], values, (2, 2), check_invariants=True)

    tables = {"start": [1, 0], "likelihoods": np.ones((3, 2))}
    solution = oracle.solve(oracle.Problem(**tables, log_arcs=matrix([0.0, -2.0], [0, 1], [1, 0])))
    assert (solution.path, solution.count, solution.log_probability) == ([0, 1, 0], 1, -2)
    with pytest.raises(oracle.InputError, match="from 0 to 1 is repeated"):
        oracle.Problem(**tables, log_arcs=matrix([0.0, -2.0], [0, 0], [1, 1]))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"arcs": [[0, 1, 1], [1, 1, 1], [0, 1, 2]]}, r"arcs\[2\]\[2\]: the move from 0 to 1 is repeated"),
        ({"arcs": [[0, 1, 1], [1, 3, 1]]}, r"arcs\[1\]\[1\]: expected a state from 0 to 2"),
        ({"arcs": [[-1, 1, 1]]}, r"arcs\[0\]\[0\]: expected a state"),
        ({"arcs": [[0, 1, 1], [1, 1, -1]]}, r"arcs\[1\]\[2\]: a weight cannot be negative"),
        ({"arcs": [[0, 1]]}, r"arcs\[0\]: expected \[from, to, weight\], found 2 values"),
        ({"arcs": [[0, 1, [1]]]}, r"arcs\[0\]\[2\]: expected one number"),
        ({"arcs": [["a", "b", 1]]}, "names need `states`"),
        ({"arcs": [["a", "x", 1]], "states": ["a", "b", "c"]}, r"arcs\[0\]\[1\]: unknown state 'x'"),
        ({"arcs": np.full((3, 3), 1 / 3)}, r"arcs\[0\]\[0\]: expected an index"),
        ({"arcs": np.ones((4, 4))}, "a matrix goes in transition"),
        ({"arcs": {"a": {"b": 1}}}, "expected rows of"),
        ({"arcs": scipy.sparse.eye(4)}, "expected shape 3 × 3"),
        ({"arcs": None, "log_arcs": scipy.sparse.eye(3)}, "padded with zeros"),
        ({"transition": np.eye(3)}, "not both"),
        ({"columns": [0, 1]}, "one for each of the 3 states"),
        ({"columns": [0, 1, 2]}, r"columns\[2\]: expected a column from 0 to 1"),
        ({"columns": None}, "expected shape T × 3"),
        ({"blank": 0}, "needs targets"),
        (
            {"arcs": None, "states": ["a", "b", "c"], "transition": {"a": {"b": "x"}}},
            r"transition\['a'\]\['b'\]: 'x' is not a number",
        ),
    ],
)
def test_errors_say_where(changes, message):
    with pytest.raises(oracle.InputError, match=message):
        oracle.Problem(**{**CHAIN, **changes})


def test_arcs_in_a_type_that_cannot_number_the_states_are_refused():
    tables = {"start": np.ones(2050), "likelihoods": np.ones((2, 2050))}
    with pytest.raises(oracle.InputError, match="float16 rounds the numbers of states above 2,048"):
        oracle.Problem(**tables, arcs=np.float16([[0, 2049, 1]]))
    assert oracle.solve(oracle.Problem(**tables, arcs=np.float32([[0, 2049, 1]]))).path == [0, 2049]


def test_the_commands(cli, write):
    (case,) = cli("solve", write(CHAIN), "--json").json["cases"]
    assert (case["path"], case["probability"]["ratio"]) == ([0, 1, 2, 2], "441/6250")
    assert "the move from 0 to 2 at step 1 has weight 0" in cli("diff", write(CHAIN), "-", stdin="0 2 2 2").out
    assert cli("certify", write(CHAIN), "-o", "proof.json").status == cli("check", "proof.json", "problem").status == 0
    assert cli("validate", write(CHAIN)).status == cli("explain", write(CHAIN)).status == 0
    assert "transition[0] sums to 0, not 1" in cli("solve", write({**CHAIN, "arcs": CHAIN["arcs"][:1]})).err


def test_a_state_that_emits_nothing_is_said_to_be_unsupported(cli, write):
    model = {"start": [1, 0], "transition": [[0, 1], [0, 1]], "emission": [[0, 0], [0.5, 0.5]], "observations": [0]}
    assert (
        "emission[0] gives every symbol weight 0, so no path can use that state; if it"
        in cli("solve", write(model)).err
    )


def test_memory_grows_neither_with_states_squared_nor_with_steps_times_states():
    """A chain that must advance at every step. A table of steps × states would take 240 MB."""
    n_states, n_steps = 100_000, 300
    arcs = np.column_stack([np.arange(n_states - 1), np.arange(1, n_states), np.zeros(n_states - 1)])
    tables = {"log_start": -np.arange(n_states)[::-1], "log_arcs": arcs, "columns": np.arange(n_states) % 2}
    tracemalloc.start()
    try:
        path = oracle.solve(oracle.Problem(**tables, likelihoods=np.ones((n_steps, 2))), "colex-min").path
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (path, peak < 80e6) == (list(range(n_states - n_steps, n_states)), True)


@pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v")
def test_transitions_keyed_by_name_are_never_made_dense(write):
    names = [f"s{number}" for number in range(20_000)]
    moves = {name: {name: 0.25, following: 0.75} for name, following in itertools.pairwise(names)}
    model = {
        "states": names,
        "start": {"s7": 1},
        "transition": moves,
        "columns": [0] * 20_000,
        "likelihoods": [[1]] * 3,
    }
    capped = ["bash", "-c", 'ulimit -v 1000000; OPENBLAS_NUM_THREADS=1 exec "$@"', "-", *COMMAND]
    run = subprocess.run([*capped, "solve", "-q", write(json.dumps(model))], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("s7 s8 s9\n", "")


def test_a_batch_stores_its_shared_tables_once():
    emission = np.random.default_rng(0).random((2, 50_000)).astype(np.float32)
    observations = np.arange(300).reshape(100, 3)
    tracemalloc.start()
    try:
        problems = oracle.from_batch(
            start=[1, 1], transition=np.ones((2, 2)), emission=emission, observations=observations
        )
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 5e6
    assert [oracle.solve(problem).path for problem in problems] == emission.argmax(axis=0)[observations].tolist()
    assert {problem.precision for problem in problems} == {"float32"}
    certificate = oracle.certify(problems[7])
    oracle.check(certificate, problems[7])
    assert len(json.dumps(certificate)) < 1000
    with pytest.raises(oracle.CertificateError):
        oracle.check(certificate, problems[8])
