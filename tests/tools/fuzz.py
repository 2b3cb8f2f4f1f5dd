"""Fuzzes one kind of reader with atheris. Anything but a result or an InputError is a crash.

pip install atheris
python tests/tools/fuzz.py KIND SECONDS
"""

import contextlib
import io
import json
import sys
import tempfile
import zipfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["hmm_verify"]):
    from fuzz_files import TARGETS

    from hmm_verify import oracle
    from hmm_verify.oracle.api.problem import unwrap_all, wrap
    from hmm_verify.oracle.formats.loading import read_data
    from hmm_verify.oracle.formats.registry import format_named
    from hmm_verify.oracle.judging.path.question import BEST_PATH
    from hmm_verify.oracle.judging.validation import spelling_fault, violations
    from hmm_verify.oracle.running.jury import Jury

EXAMPLES = Path(__file__).parents[2] / "examples"
FILES = {
    "weather": ["weather.in"],
    "girlfriend": ["girlfriend.in"],
    "forecast": ["forecast.in"],
    "rosalind": ["rosalind.txt"],
    "json": ["umbrella.json", "crf.json"],
}
KEYED = (
    b'[{"symbols":["x","y"],"Start_Probability":{"a":"1/2","b":"50%"},"transmat_":{"a":{"a":1,"b":0},"b":[0.5,0.5]},'
    b'"emission":{"a":{"x":"0x1p-1"},"b":{"y":1e-9}},"observations":"xy","tie":"any","tolerance":0.1}]'
)
ANSWERS = [b"Case #1: 1 2\nCase #2: [1, 2]", b"array([0, 1], dtype=uint16)", b'[1] "dry" "storm"\n[3] "dry"', b"AB\nBA"]
ANSWERS += [b"case1\t0\t2\tdry\ncase1\t2\t6\tstorm", b"q =\n Columns 1 and 2:\n 1 2", b"Path:\n[1] dry\nLevels: dry"]
LAYOUTS = [  # each with a file after its first line
    b"K K transition / K M emission / 1 K start / T observations\n2 2 .9 .1 .4 .6 2 1 1 1 1 2 .7 .3 3 0 0 0",
    b"cases T observations K M transition emission; base=1 percent tie=lex-min K<=5 cases<=2\n1 2 1 2 1 2 100 40 60",
    b"K T transition likelihoods end -1; start=first-row tolerance=1e-6 precision=float32 T<=9\n1 2 1 .5 .5 1 -1",
    b"K start transition emission observation-line; until=0,0 normalized\n1 1 1 1\n0 0\n0 0",
]
GRAPHS = [
    b'{"edges":[["a","b","1/2","x"],["b",3,0.5,[0,1]],["a",3,0.25,null]],"source":"a","sink":3}',
    b'{"cost_edges":[[0,1,"inf"],[0,1,-2],[1,2,1e-3]],"tie":"lex-max"}',
    b'{"states":["M","D"],"silent":["D"],"start":[1,0],"arcs":[[0,1,1],[1,0,1]],"log_likelihoods":[[-1,0],[-2,0]]}',
]
WORDS = ["-inf", "NaN", "null", "true", "1e400", "0x1p-9", "1/3", "0,5", "%", "--------", "[]", "{}", "np.int64(", "->"]
WORDS += ["Sample Input", "log_", "likelihoods", "end", "precision", "states", "symbols", "...", "\\u00a0", "\xa0", "−"]


def example_problems():
    return [problem for names in FILES.values() for name in names for problem in oracle.load(EXAMPLES / name)]


def read(data, format_name):
    for name in format_name, None:
        with contextlib.suppress(oracle.InputError):
            assert read_data(data, name).warning != ""


def read_laid_out(data):
    first_line, _, content = data.partition(b"\n")
    with contextlib.suppress(oracle.InputError):
        format = format_named(first_line.decode(errors="replace"))
        assert format_named(format.name).rules == format.rules
        document = read_data(content, format.name)
        assert all(violations(document)) and spelling_fault(document, content) != ""


def read_npz(data):
    """Checksums stop most mutations of an archive, so the bytes are also tried as the members of a sound one."""
    read(data, "npz")
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        names = [
            "start",
            "transition",
            "emission",
            "observations",
            "states",
            "symbols",
            "tie",
            "tolerance",
            "precision",
        ]
        for name, content in zip(names, data.split(b"\x93NUMPY")[1:], strict=False):
            members.writestr(name + ".npy", b"\x93NUMPY" + content)
    read(archive.getvalue(), "npz")


def npz_seeds(folder):
    for problem in oracle.load(EXAMPLES / "umbrella.json") + oracle.load(EXAMPLES / "crf.json"):
        oracle.save(problem, folder / "seed.npz")
        yield (folder / "seed.npz").read_bytes()
        with zipfile.ZipFile(folder / "seed.npz") as archive:
            yield b"".join(
                map(archive.read, sorted(archive.namelist(), key=lambda name: name.startswith(("states", "symbols"))))
            )


def read_graph(data):
    """A graph that is read can be solved, certified and saved, and is then the same graph."""
    try:
        problems = [wrap(problem) for problem in read_data(data, None).problems]
        certificate = oracle.certify(problems)
        saved = read_data(format_named("json").save(unwrap_all(problems)), "json")
    except oracle.InputError:
        return
    oracle.check(certificate, [wrap(problem) for problem in saved.problems])


def read_fst(data):
    for name in "fst-acceptor", "fst-transducer":
        read(data, name)
    read_graph(data)


def target(kind, folder):
    """The function to fuzz, and the inputs to begin from."""
    if kind in FILES:
        return lambda data: read(data, kind), [(EXAMPLES / name).read_bytes() for name in FILES[kind]] + [KEYED]
    if kind in TARGETS:
        return TARGETS[kind]()
    if kind == "fst":
        return read_fst, [(EXAMPLES / "lattice.txt").read_bytes(), b"0 1 7 .5\n0 2 0\n1 2 3 Infinity\n1 -2\n2\n"]
    if kind == "graphs":
        return read_graph, GRAPHS
    if kind == "layout":
        return read_laid_out, LAYOUTS
    if kind == "npz":
        return read_npz, list(npz_seeds(folder))
    if kind == "answers":
        names = "forecast.in", "umbrella.json", "rosalind.txt"
        juries = [Jury.of(BEST_PATH, read_data((EXAMPLES / name).read_bytes(), None), None, None) for name in names]
        return lambda data: [(jury.judge_output(data, None), jury.rule_on(data)) for jury in juries], ANSWERS

    def check(data):
        with contextlib.suppress(oracle.CertificateError):
            oracle.check(data)

    problems = [*example_problems(), *oracle.load(EXAMPLES / "lattice.txt"), *oracle.load(EXAMPLES / "alignment.json")]
    certificates = [oracle.certify(each, tie) for each in problems for tie in ("lex-min", "hmmlearn")]
    return check, [json.dumps(certificate, separators=(",", ":")).encode() for certificate in certificates]


if __name__ == "__main__":
    kind, seconds = sys.argv[1:]
    assert kind in [*FILES, *TARGETS, "fst", "graphs", "layout", "npz", "answers", "certificate"]
    folder = Path(tempfile.mkdtemp(prefix=f"fuzz-{kind}-"))
    function, seeds = target(kind, folder)
    (folder / "corpus").mkdir()
    for number, seed in enumerate(seeds):
        (folder / "corpus" / str(number)).write_bytes(seed)
    (folder / "words").write_text(
        "".join('"' + "".join(f"\\x{byte:02x}" for byte in word.encode()) + '"\n' for word in WORDS)
    )
    flags = [
        f"-max_total_time={seconds}",
        "-seed=1",
        "-timeout=20",
        f"-dict={folder}/words",
        f"-artifact_prefix={folder}/",
    ]
    atheris.Setup([sys.argv[0], *flags, str(folder / "corpus")], function)
    atheris.Fuzz()
