"""Problem files: each format, as people really have it, and what is refused."""

import io
import json
import re
import subprocess
import sys
import zipfile
import zlib
from fractions import Fraction

import numpy as np
import pytest
from problems import EXAMPLES, TIED

from hmm_verify import oracle
from hmm_verify.exact.proofs.certificate import describe
from hmm_verify.oracle.api.problem import wrap
from hmm_verify.oracle.base import limits
from hmm_verify.oracle.formats.loading import read_data

FILES = {
    "weather.in": "weather",
    "girlfriend.in": "girlfriend",
    "forecast.in": "forecast",
    "rosalind.txt": "rosalind",
    "umbrella.json": "json",
    "crf.json": "json",
}
RESAVINGS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no BOM": lambda text: text.encode("utf-16-be"),
    "UTF-16 and Ctrl-Z": lambda text: (text + "\x1a").encode("utf-16"),
    "tabs": lambda text: re.sub(r"(?<=[\d,:]) (?![a-zA-Z])", "\t", text).encode(),
    "spaces": lambda text: text.replace("\t", "   ").encode(),
    "non-breaking spaces": lambda text: re.sub("[ \t]", "\xa0", text).encode(),
    "UTF-32": lambda text: text.encode("utf-32"),
    "trailing tabs": lambda text: text.replace("\n", "\t\n").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "Ctrl-Z": lambda text: text.encode() + b"\x1a",
    "no leading zero": lambda text: re.sub(r"\b0\.", ".", text).encode(),
    "exponents": lambda text: re.sub(r"\b0\.(\d)\b", r"\1E-1", text).encode(),
    "Unicode minus": lambda text: re.sub(r"-(?=\d)", "−", re.sub(r"\b0\.(\d)\b", r"\1e-1", text)).encode(),
    "decimal commas": lambda text: re.sub(
        r"\b(-?\d)\.(\d+)" if "{" not in text else r"(-?\d)\.(\d+)", r'"\1,\2"' if "{" in text else r"\1,\2", text
    ).encode(),
    "a title": lambda text: ("Sample Input\n" + text).encode(),
}


def read(content, format_name=None):
    document = read_data(content if isinstance(content, bytes) else content.encode(), format_name)
    return document.format.name, [describe(problem.trellis) for problem in document.problems]


@pytest.mark.parametrize("resaving", RESAVINGS)
@pytest.mark.parametrize("name", FILES)
def test_resaving_changes_nothing(name, resaving):
    text = (EXAMPLES / name).read_text()
    assert read(RESAVINGS[resaving](text)) == read(text, FILES[name])


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("1\r\n2\xa02".encode("cp1252"), "line 2: this is not UTF-8 text, at the byte 0xa0"),
        (b"\xef\xbb\xbf1\r2\r\xe9", "line 3: this is not UTF-8 text, at the byte 0xe9"),
        ("上\n1".encode("utf-16") + b"\x1a", "line 2: this is not UTF-16-LE text, at the byte 0x1a"),  # 上 is 4e 0a
    ],
)
def test_bytes_that_do_not_decode_are_refused(content, reason):
    with pytest.raises(oracle.InputError, match=f"^{reason}; save the file as UTF-8$"):
        read(content)


def test_each_contest_lays_its_tables_out_differently():
    tables = {
        "start": ["1/5", "4/5"],
        "transition": [["1/5", "4/5"], ["2/5", "3/5"]],
        "emission": [["3/10", "7/10"], ["1/10", "9/10"]],
        "observations": [0, 1],
    }
    assert read("1 2 2 2 0 1 .2 .8 .4 .6 .3 .7 .1 .9") == ("weather", [tables])
    assert read("2 2 20 80% 20 80 40 60 30 70 10 90 2 1 2") == ("girlfriend", [tables])
    for ending in "\n0\n", "":
        assert read("2 .3 .7 .1 .9 .2 .8 .4 .6 .2 .8\n1 2" + ending) == ("forecast", [tables])
    shuffled = "xy\n--\nx y\n--\nA B\n--\nB A\nB .6 .4\nA .8 .2\n--\ny x\nA .7 .3\nB .9 .1"
    assert read(shuffled) == ("rosalind", [{**tables, "start": ["1/2", "1/2"]}])


def test_each_format_has_its_own_judging_defaults():
    defaults = [
        (problem.tie, problem.tolerance) for name in list(FILES)[:3] for problem in oracle.load(EXAMPLES / name)[:1]
    ]
    assert defaults == [("lex-min", "auto"), ("any", Fraction(1, 10**6)), ("any", "auto")]


def test_a_file_with_two_readings():
    # As Weather: one state and symbol, with weights 1 and 1. As Girl Friend II it cannot be, for 0 is no observation.
    assert read("1\n1 1 1\n0\n1\n1")[0] == "weather"
    # As Girl Friend II: 1 state, 1 symbol, weights 1%, 1% and 0%, then one observation.
    assert read("1 1 1 1 0 1 1")[0] == "weather"
    with pytest.raises(oracle.InputError, match="as weather and as girlfriend; name one with --format"):
        read("1 1 1 1 0 1 1".replace("0 1 1", "0 2 1 1").replace("1 1 1 1", "1 1 1 2"))


def test_a_damaged_file_is_not_passed_off_as_another_format():
    damaged = "1\n1 1 1\n5\n1\n1\n"
    assert read(damaged, "girlfriend")
    with pytest.raises(oracle.InputError, match=r"line 3, case 1: expected observation 1 .*read as weather"):
        read(damaged)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("1\n2 2 2\n0 1\n.2 .8\n.4 x\n", "line 5, case 1: expected row 2, column 2 of the transition matrix: 'x'"),
        ("1\n2 2 2\n0 1\n.2 .8\n.4 -.6\n", "line 5, case 1: .*'-.6' is negative"),
        (
            "1\n2 2 2\n0 1\n.2 .8\n.4 .6\n.3",
            "line 6, case 1: expected row 1, column 2 of the emission.*end of the file",
        ),
        (
            "2\n1 1 1\n0\n1.0\n1.0\n1 1 1\n1\n",
            r"line 7, case 2: expected observation 1 of 1 \(from 0 to 0\), found '1'",
        ),
        ("1\n1 1 1\n0\n1.0\n1.0\nSample Output\n", "line 6: expected the end of the file.*'Sample'"),
        ("My test\n1\n1 1 1\n0\n1\n1\n", "line 1.*found 'My'"),
        ("1\n1 1 1\n0\n1,000\n1.0\n", "could mark decimals or thousands"),
        ("1\n1 2 1\n0\n0.5, 0.5\n", "'0.5,' is not a number"),
        (
            "2 1\n50 50\n50 50\n50 50\n100\n100\n2 1 0",
            r"line 7, case 1: expected observation 2 of 2 \(from 1 to 1\).*girlfriend",
        ),
        (
            "2\n.5 .5\n.5 .5\n.5 .5\n.5 .5\n.5 .5 1 2\n0",
            "line 6, case 1: expected the observations on a line of their own",
        ),
        ("2\n.5 .5\n.5 .5\n.5 .5\n.5 .5\n.5 .5\n1 2\n0\n2", "line 9: expected the end of the file after the final 0"),
        ("xq\n--\nx\n--\nA\n--\nA\nA 1\n--\nx\nA 1", "line 1: 'q' in 'xq' is not one of the symbols"),
        ("x\n--\nx\n--\nA\n--\nB\nA 1\n--\nx\nA 1", "line 7: expected the column labels 'A'"),
        ("x\n--\nx\n--\nA B\n--\nA B\nA 1 0\nA 1 0\n--\nx\nA 1", "line 9: expected the label of a state"),
        ("x\n--\nx\n--\nA B\n--\nA B\nA 1 0\n--\nx\nA 1", "no row for 'B'"),
        ("x\n--\nx\n--\nA\n--\nA\nA 1 0\n--\nx\nA 1", "line 8: expected 1 number after 'A', found 2"),
        ("x\n--\nx\n--\nA\n", "line 5: expected a line of hyphens and the transition matrix"),
        ('{"start": [1],\n "transtion": [[1]]}', "line 2, case 1: transtion: unknown key; did you mean 'transition'"),
        ('{"start": [1], "start": [1]}', "line 1: the key 'start' is repeated"),
        ('{"start": [1], "StartProb_": [1]}', "repeated"),
        ('[{"start": [1], "transition": [[1]], "likelihoods": [[1]]},\n5]', "line 2, case 2: expected an object"),
        ('{"start": [1], "Transmat_": [[1]],\n"likelihoods": [[1],\n[NaN]]}', r"line 3, case 1: likelihoods\[1\]\[0\]"),
        ('{"start": [1]\n"end": [1]}', "line 2, column 1: invalid JSON"),
        ("[]", "at least one problem"),
        (b"1\n\xe9", "line 2: this is not UTF-8"),
        (b"PK\x03\x04junk", "not a readable npz"),
    ],
)
def test_errors_say_where_and_what_was_expected(cli, write, text, message):
    result = cli("solve", write(text, "bad.in"))
    assert (result.status, result.out) == (2, "")
    assert re.search(rf"bad\.in: .*{message}", result.err), result.err


KEYED = {
    "Start_Probability": {"rain": "0.2", "sun": "0.8"},
    "transmat_": {"sun": {"sun": 0.6, "rain": 0.4}, "rain": [0.2, 0.8]},
    "EMISSIONPROB_": {"sun": {"x": 0.1, "y": 0.9}, "rain": {"y": 0.7, "x": 0.3}},
    "observations": "xy",
}


@pytest.mark.parametrize("observations", ["xy", "x y", ["x", "y"], [["x"], ["y"]], [0, 1], [[0], [1.0]]])
def test_json_as_people_write_it(observations):
    assert read(json.dumps({**KEYED, "observations": observations})) == read(json.dumps(TIED))


def test_states_sets_the_order_and_lets_entries_be_left_out():
    tables = {"states": ["b", "a"], "log_start": {"a": -1}, "transition": {"a": {"b": 1}}, "likelihoods": [{"a": 2}]}
    expected = {"log_start": ["-inf", "-1"], "arcs": [[1, 0, "1", "0"]], "likelihoods": [["0", "2"]]}
    assert read(json.dumps(tables)) == ("json", [expected])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"transmat_": {"sun": [1, 0]}}, "no entry for the state 'rain'"),
        ({"EMISSIONPROB_": {"sun": {"x": 1}, "rain": {"y": 1}}, "observations": [0, 1]}, "have no numbers"),
        ({"states": ["rain", "sunny"]}, "unknown state 'sun'; did you mean 'sunny'"),
        ({"Start_Probability": [0.2, 0.8]}, "add `states`"),
        ({"EMISSIONPROB_": [{"1": 0.5, "2": 0.5}] * 2, "observations": [1, 1]}, "names or indices"),
    ],
)
def test_keyed_tables_are_not_guessed_at(changes, message):
    with pytest.raises(oracle.InputError, match=message):
        read(json.dumps({**KEYED, **changes}))


@pytest.mark.parametrize(
    ("symbols", "observations", "indices"), [([1, 2], [1, 1], [0, 0]), (["1", "2"], ["1"], [0]), (["1", "2"], [1], [1])]
)
def test_symbols_named_by_numbers(symbols, observations, indices):
    assert read(json.dumps({**TIED, "symbols": symbols, "observations": observations}))[1][0]["observations"] == indices


def test_an_array_and_json_lines_hold_the_same_cases():
    one = json.dumps(TIED)
    assert read(f"[{one}, {one}]") == read(f"{one}\n{one}\n") == ("json", read(one)[1] * 2)


def test_one_warning_for_rows_that_do_not_sum_to_one(cli, write):
    transposed = {**TIED, "transition": [[0.2, 0.4], [0.8, 0.6]]}
    path = write([transposed, transposed])
    assert re.findall("warning.*", cli("solve", path).err) == [
        f"warning: {path}: case 1: transition[0] sums to 0.6, not 1, and is used as it is; "
        "the columns sum to 1 instead, so the table may be transposed"
    ]
    assert cli("solve", path, "-q").err == ""
    assert "warning" not in cli("solve", write({**TIED, "start": [0.66, 0.33]})).err
    with pytest.warns(UserWarning, match="start sums to 0.98"):
        oracle.load(write({**TIED, "start": [0.65, 0.33]}))


def npz(**arrays):
    archive = io.BytesIO()
    np.savez_compressed(archive, **arrays)
    return archive.getvalue()


def test_npz_floats_are_floats():
    arrays = {"startprob_": np.float32([0.1]), "transition": np.ones((1, 1), ">i2"), "likelihoods": np.ones((2, 1))}
    (problem,) = map(wrap, read_data(npz(**arrays, states=np.array([b"only"])), None).problems)
    assert (oracle.solve(problem).probability, problem.precision) == (Fraction(13421773, 2**27), "float32")
    assert problem.states == ["only"]


def test_npz_is_never_unpickled():
    with pytest.raises(oracle.InputError, match="never unpickled"):
        read(npz(start=np.array([Fraction(1)], object)))


def npz_declaring(shape, n_bytes):
    """A megabyte of zeros is packed only once. The checksum is then wrong, but that shows only after unpacking."""
    np.lib.format.write_array_header_1_0(
        header := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": shape}
    )
    packer = zlib.compressobj(wbits=-15)
    start, zeros = (
        packer.compress(part) + packer.flush(zlib.Z_FULL_FLUSH) for part in (header.getvalue(), bytes(1 << 20))
    )
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as members:
        members.writestr(member := zipfile.ZipInfo("start.npy"), start + zeros * (n_bytes >> 20) + packer.flush())
        member.compress_type, member.file_size = zipfile.ZIP_DEFLATED, header.tell() + n_bytes
        member.CRC = zlib.crc32(header.getvalue())
    return archive.getvalue()


BOMBS = {
    "exponent": (lambda: "1\n1 1 1\n0\n1e999999999\n1\n", "decimal exponent"),
    "states": (lambda: "1\n1 1000000000 1\n0\n1\n1\n", "10,000 states"),
    "declared sizes": (lambda: "1\n1 10000 999999999999\n0\n1\n1\n", "found the end of the file"),
    "cells": (lambda: "1\n999999999 100 1\n0\n", "steps × states"),
    "nesting": (lambda: "[" * 100_000, "levels of nesting"),
    "npz": (lambda: npz_declaring((520 << 17,), 520 << 20), "unpacked bytes"),
    "npz header": (lambda: npz_declaring((10**11,), 0), "unpacked bytes"),
    "npz without data": (lambda: npz_declaring((10**7,), 0), "not what follows"),
}


SOLVE_EACH = """
import contextlib, io, json, sys
from hmm_verify.oracle.cli.main import run
for path in sys.argv[1:]:
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        status = run(["solve", path])
    print(json.dumps([status, out.getvalue(), err.getvalue()]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v")
def test_limits_refuse_within_a_gigabyte(write):
    files = [write(content(), name) for name, (content, _) in BOMBS.items()]
    capped = ["bash", "-c", 'ulimit -v 1000000; OPENBLAS_NUM_THREADS=1 exec "$@"', "-", sys.executable]
    run = subprocess.run([*capped, "-c", SOLVE_EACH, *files], capture_output=True, text=True, check=True)
    for line, (_, message) in zip(run.stdout.splitlines(), BOMBS.values(), strict=True):
        status, out, err = json.loads(line)
        assert (status, out, message in err) == (2, "", True), err


def test_file_size_limit(cli, write, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", limits.Limit("bytes in a file", 10))
    for result in cli("solve", write("1" * 11)), cli("solve", "-", stdin="1" * 11):
        assert (result.status, "over the limit of 10 bytes" in result.err) == (2, True)
