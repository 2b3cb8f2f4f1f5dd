"""Whole models from other programs, and files that are something else."""

import gzip
import io
import pickle
import struct
import sys
import zlib

import numpy as np
import pytest
import scipy.io
import scipy.sparse

PI, A, B = [0.25, 0.75], [[0.875, 0.125], [0.25, 0.75]], [[0.5, 0.5], [0.125, 0.875]]
TABLES = {"start": PI, "transition": A, "emission": B}
UMDHMM = "M= 2\nN= 2\nA:\n0.875 0.125\n0.25 0.75\nB:\n0.5 0.5\n0.125 0.875\npi:\n0.25 0.75\n"
ROWS = {"f": {"f": 0.875, "l": 0.125}, "l": {"f": 0.25, "l": 0.75}}


def mat(compressed=False, **variables):
    scipy.io.savemat(file := io.BytesIO(), variables, do_compression=compressed)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "more"),
    [
        (UMDHMM, {"base": 1}),
        (UMDHMM.replace("5 0", "5, 0").replace("= ", "="), {"base": 1}),
        (mat(prior=PI, transmat=A, obsmat=B, seq=[2.0, 1.0], states=[1, 1]), {"base": 1, "observations": [2, 1]}),
        (mat(True, hmm={"pi": PI, "A": scipy.sparse.csc_matrix(A), "B": B}), {"base": 1}),
        (
            mat(pi=PI, A=A, B=B, symbols="th", seq="ht", states=np.array(["f", "l"], object)),
            {"observations": ["h", "t"]},
        ),
        (mat(TRANS=A, EMIS=B), {"start": A[0]}),
        (mat(**TABLES, none=np.zeros((0, 500)), links=scipy.sparse.eye(6000, format="csc"), z=1j), {}),
        (mat(**TABLES, log_end=np.uint8([0, 1]), z=1j), {"log_end": [0, 1]}),
        (gzip.compress(UMDHMM.encode(), mtime=0), {"base": 1}),
        (
            {"pi": PI, "A": A, "B": B, "hidden_states": ["f", "l"], "observation_states": ["t", "h"]},
            {"symbols": ["t", "h"]},
        ),
        ({"transition_p": {"#": {"f": 0.25, "l": 0.75}, **ROWS}, "emit_p": B}, {"states": ["f", "l"]}),
        ({"start": {"f": [0.25], "l": [0.75]}, "A": [{**row, "_row": name} for name, row in ROWS.items()], "B": B}, {}),
        (
            {**TABLES, "symbols": ["t", "h"], "obs": ["ht"], "base": [1], "tie": ["lex-max"]},
            {"observations": ["h", "t"]},
        ),
        ({**TABLES, "emission": [{"a": 1}, {"b": 1}]}, {"emission": [[1, 0], [0, 1]], "symbols": ["a", "b"]}),
    ],
)
def test_a_model(cli, write, content, more):
    assert cli("convert", write(content)).json.items() >= {**TABLES, **more}.items()


def test_a_state_may_be_called_start(cli, write):
    rows = {"start": {"start": 0.5, "x": 0.5}, "x": {"start": 0, "x": 1}}
    assert "start (or log_start) is missing" in cli("convert", write({"transition": rows, "emission": B})).err


def damaged(data, old, new):
    assert old in data
    return data.replace(old, new)


def bomb():
    packed = zlib.compress(bytes(1 << 20))
    return mat()[:128] + struct.pack("<II", 15, len(packed)) + packed


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (UMDHMM, "pass a file of them as --observations"),
        (UMDHMM.replace("0.25 0.75\nB", "0.25\nB"), "line 6: expected row 2, column 2 of A"),
        (UMDHMM + "0.5", "the end of the file"),
        (mat(TRANS=A, EMIS=B, p0=PI), "'p0'"),
        (mat(pi=PI, A=np.ones((2, 2, 2)), B=B), "more than two axes"),
        (mat(pi=PI, A=A, B=B, seq=[0, 1]), "from 1 to 2"),
        (mat(pi=PI, A=A, B=B)[:-9], "damaged"),
        (damaged(mat(pi=PI), struct.pack("<II", 9, 16), struct.pack("<II", 99, 16)), "damaged"),
        (damaged(mat(pi=PI), struct.pack("<ii", 1, 2), struct.pack("<ii", 1, 2**30)), "damaged"),
        ({**TABLES, "start": None, "log_start": [0, None], "obs": [0]}, "Octave's jsonencode"),
        ({**TABLES, "obs": [1, 2]}, "set `base` to 1"),
        ({**TABLES, "obs": [1], "base": 2}, "expected 0 or 1"),
        (">chr1\nACGT\n", "this is FASTA; pass it as --observations beside a model"),
        ("from,a,b\na,0.5,0.5\nb,0.5,0.5\n", "one table"),
        ("0.5 0.5\n0.5 0.5\n", "one table"),
        ("0,0.5,0.5\n1,0.5,0.5\n", "one table"),
        ("low high mid\n", "--observations"),
        ("0 2 1 2\n", "--observations"),
        ("T= 2\n1 2\n", "UMDHMM sequence"),
        ("chr1\t0\t30\tgene\n", "this is BED"),
        ("MATLAB 7.3 MAT-file", "save -v7"),
        (struct.pack("<5i2sd", 0, 1, 1, 0, 2, b"A", 1.0), "version 4"),
        ("# Created by Octave 7.3.0\n# name: A\n", "save -v7"),
        ("HMMER3/f [3.1b2]\n", "HMMER"),
        ('{"schema":1,"cases":[]}', "certificate"),
        (gzip.compress(b">x"), "this is FASTA"),
        (gzip.compress(b"X\n\0\0\0\3"), "R's own data file"),
        (gzip.compress(UMDHMM.encode())[:-9], "gzip file is damaged"),
        (mat(pi=PI, log_transition=np.eye(2, dtype=bool), B=B), "true and false are not logs"),
        (mat(hmm={"pi": PI, "logA": np.eye(2, dtype=bool), "B": B}), "true and false are not logs"),
        (mat(pi=PI, A=scipy.sparse.eye(6000, format="csc"), B=B), "over the limit"),
        ("Dear Ann,\nthe 0.5 is wrong.\n", "no format that can be recognised"),
        ("3 apples\n0.5 kg of flour\n", "no format that can be recognised"),
        ("2024\n0.5\n", "no format that can be recognised"),
        (pickle.dumps({}), "pickle"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_file_that_cannot_be_solved_says_why(cli, write, content, message):
    result = cli("solve", write(content))
    assert (result.status, message in result.err) == (2, True), result.err


def test_unpacking_is_limited(cli, write, monkeypatch):
    from hmm_verify.oracle.base import limits

    monkeypatch.setattr(limits, "MAT_BYTES", limits.MAT_BYTES._replace(most=1000))
    assert "over the limit of 1,000" in cli("solve", write(bomb())).err


def test_gzip_is_limited_too(cli, write, monkeypatch):
    from hmm_verify.oracle.base import limits

    monkeypatch.setattr(limits, "FILE_BYTES", limits.FILE_BYTES._replace(most=1000))
    assert "over the limit of 1,000" in cli("solve", write(gzip.compress(bytes(1001)))).err


def test_a_solver_is_given_what_gzip_holds(cli, write):
    problem = write(gzip.compress(b'{"start": [1], "transition": [[1]], "likelihoods": [[1]]}'))
    solver = f"{sys.executable} -c \"import json; print(json.load(open(0))['start'][0] - 1)\""
    assert cli("diff", problem, "--run", solver).status == 0
    assert cli("diff", problem, write(gzip.compress(b"0"), "answer")).status == 0
    assert cli("check", write(gzip.compress(cli("certify", problem, "-o-").out.encode()), "proof")).status == 0


def test_a_guessed_format_is_named_if_its_rows_do_not_sum(cli, write):
    percents = "1 1\n{0}\n{0}\n{0}\n1 1\n".format
    assert "assumed that it is in the format girlfriend" in cli("solve", write(percents(1))).err
    assert "assumed" not in cli("solve", write(percents(1)), "--format", "girlfriend").err
    assert "warning" not in cli("solve", write(percents(100))).err


@pytest.mark.parametrize("as_arcs", [False, True])
def test_logs_whose_columns_sum_to_one(cli, write, as_arcs):
    for logs, is_told in (np.log(A).T, True), (np.log(A), False), (np.eye(2), False):
        arcs = [[*move, log] for move, log in np.ndenumerate(logs)]
        moves = {"log_arcs": arcs} if as_arcs else {"log_transition": logs.tolist()}
        assert ("may be transposed" in cli("solve", write({"pi": PI, **moves, "B": B, "obs": [0]})).err) == is_told


def test_a_caution_about_a_file_is_a_warning_of_the_command(cli, write):
    problem = write({**TABLES, "symbols": ["1", "2"], "obs": [1]})
    assert f"warning: {problem}: observations that are numbers are positions" in cli("solve", problem).err


def test_a_write_protected_file_is_not_replaced(cli, write):
    kept = write("mine", "kept")
    kept.chmod(0o444)
    result = cli("convert", write(TABLES), "-o", kept)
    assert (result.status, "write-protected" in result.err, kept.read_text()) == (2, True, "mine")


def test_without_scipy_the_extra_is_named(cli, write, monkeypatch):
    file = write(mat(pi=PI))
    monkeypatch.setitem(sys.modules, "scipy.io", None)
    assert "hmm-verify[mat]" in cli("solve", file).err
