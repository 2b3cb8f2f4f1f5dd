"""The targets of fuzz.py for tables, observations and other programs' models. Each returns a function and its seeds."""

import contextlib
import io
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

from hmm_verify import oracle
from hmm_verify.oracle.formats.conversion import converted
from hmm_verify.oracle.formats.keys import build_case
from hmm_verify.oracle.formats.loading import read_document
from hmm_verify.oracle.formats.registry import FORMATS
from hmm_verify.oracle.formats.sequences.alphabet import Alphabet
from hmm_verify.oracle.formats.sequences.reading import read_sequences
from hmm_verify.oracle.formats.source import Source
from hmm_verify.oracle.formats.tables.assembly import Assembly

FILES = Path(__file__).parents[2] / "examples" / "files"
HALVES = [[0.5, 0.5], [0.5, 0.5]]


def examples(*names):
    return [(FILES / name).read_bytes() for name in names]


def npy(value):
    np.save(file := io.BytesIO(), value)
    return file.getvalue()


def tables():
    """The bytes are tried as each kind of table, beside sound ones."""
    transition, emission = examples("transitions.csv", "emissions.csv")

    def read(data):
        for files in (
            {"transition": data, "emission": b"1\n1"},
            {"transition": transition, "emission": data},
            {"transition": transition, "likelihoods": data},
            {"transition": b"1 0\n0 1", "emission": emission, "start": data},
        ):
            with contextlib.suppress(oracle.InputError):
                assembly = Assembly(is_log=len(data) % 4 == 0)
                for role, content in files.items():
                    assembly.add(role, role, Source(content))
                build_case(assembly.keywords())

    seeds = [b'"x"\n"1" 0.5\n"2" 0.5', b"Title\n\n\t0\t1\tend\n0\t1\t0\t1\n1\t0\t1\t1", b"to,from,p\n0,1,1\n1,0,1"]
    return read, [transition, emission, *examples("triples.txt"), npy(HALVES), *seeds]


def observations():
    alphabets = [
        Alphabet(None, 3, 0, ()),
        Alphabet(("A", "C", "G", "T"), 4, 0, ("N",)),
        Alphabet(("tails", "heads", "on edge"), 3, 1, ("NA",)),
        Alphabet(("1", "2"), 2, 0, ("-1",)),
    ]

    def read(data):
        for alphabet in alphabets:
            with contextlib.suppress(oracle.InputError):
                found = read_sequences(Source(data), alphabet).value.indices
                assert found and all(len(each) and -1 <= each.min() <= each.max() < alphabet.size for each in found)

    seeds = [b'"","x"\n"1",2\n"2",1', b"wind\nheads\non edge", b'[[0, null], ["A"]]', b"ACG\n# c\nacg", npy([1, 2])]
    return read, [*examples("reads.fasta", "tosses.txt", "coins.seq"), *seeds]


def read_and_write(data):
    """Whatever is read can be written as JSON that reads again."""
    try:
        document = read_document(data, None)
        written = converted(document.problems or [document.model], FORMATS["json"])
    except oracle.InputError:
        return
    assert document.warning != ""
    read_document(written, "json")


def models():
    """UMDHMM, models in JSON, and the naming of files that are neither."""
    seeds = [
        b'{"A":{"#":{"a":[1]},"a":{"a":1}},"B":[{"x":1,"_row":"a"}],"obs":["x",null,"N"],"missing":["N"],"base":[1]}',
        b'{"pi":[1,0],"log_A":[[0,null],[0,0]],"B":[{"x":1},{"y":1}]}',
    ]
    return read_and_write, [*examples("coins.hmm", "islands.json", "transitions.csv", "reads.fasta"), *seeds]


def mat():
    seeds = []
    for variables in (
        {"prior": [1, 0], "A": scipy.sparse.csc_matrix(HALVES), "B": HALVES, "seq": [1, 2]},
        {
            "hmm": {"TRANS": HALVES, "EMIS": HALVES, "states": np.array(["a", "b"], object)},
            "symbols": "xy",
            "seq": "yx",
        },
    ):
        for compressed in False, True:
            scipy.io.savemat(file := io.BytesIO(), variables, do_compression=compressed)
            seeds.append(file.getvalue())
    return read_and_write, seeds


TARGETS = {target.__name__: target for target in (tables, observations, models, mat)}
