"""solve and diff on the command line, and how the program ends."""

import json
import os
import pty
import re
import shlex
import signal
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest
import sympy
from problems import COMMAND, EXAMPLES, NO_PATH, STEPS, TIED

from hmm_verify.oracle.base import files
from hmm_verify.oracle.cli import solve as solve_command
from hmm_verify.oracle.cli.group import COMMANDS
from hmm_verify.oracle.cli.main import run
from hmm_verify.oracle.render.path.printout import BestPrintout

WEATHER = EXAMPLES / "weather.in"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's processes and devices")


def python(code):
    return shlex.join([sys.executable, "-S", "-c", code])


def test_solve_prints_the_answer_and_explains_it(cli):
    result = cli("solve", WEATHER)
    assert (result.status, result.out) == (0, "0 1\n")
    for part in "27/625 ≈ 0.0432", "2 paths tie, and lex-min chose", "float solver broke a tie differently":
        assert part in result.err
    assert cli("solve", "-", "-q", "--engine", "fraction", "--tie", "lex-max", stdin=WEATHER.read_text()) == (
        0,
        "1 1\n",
        "",
    )


def test_each_format_is_answered_as_its_judge_expects(cli, write):
    assert cli("solve", write("2 1\n0 100\n0 100\n100 0\n100\n100\n2 1 1\n" * 2)).out == "2 1\n2 1\n"
    assert cli("solve", write("1\n1.0\n1.0\n1.0\n1 1\n\n1\n1\n1\n1\n1\n0\n")).out == "1 1\n\n1\n"
    assert cli("solve", write("yx\n--\nx y\n--\nA B\n--\nA B\nA .5 .5\nB .5 .5\n--\nx y\nA 1 0\nB 0 1")).out == "BA\n"
    assert cli("solve", write([{**TIED, "states": ["a", "b"]}, {**TIED, "tie": "lex-max"}])).out == "a b\n1 1\n"


@pytest.mark.parametrize(("command", "flag"), [("certify", "-o"), ("convert", "-o"), ("diff", "--junit")])
def test_a_layouts_file_is_not_overwritten(cli, write, command, flag):
    text = "T K M observations start transition emission"
    layout, problem = write(text, "layout.txt"), write("1 1 1 0 1 1 1", "one.in")
    result = cli(command, problem, "--format", f"@{layout}", flag, layout)
    assert (result.status, "is also an input" in result.err, layout.read_text()) == (2, True, text)


@pytest.mark.parametrize("name", ["layout.txt", "-"])
def test_nor_is_the_file_of_the_layout_to_convert_to(cli, write, name):
    text = "T K M observations start transition emission"
    layout = write(text, name)
    result = cli("convert", write("1 1 1 0 1 1 1", "one.in"), "--format", text, "--to", f"@{name}", "-o", layout)
    assert (result.status, "is also an input" in result.err, layout.read_text()) == (2, True, text)


def test_a_published_example(cli, write):
    """The healthy/fever model of Wikipedia's "Viterbi algorithm", which gives Healthy, Healthy, Fever and 0.01512."""
    tables = {
        "start": [0.6, 0.4],
        "transition": [[0.7, 0.3], [0.4, 0.6]],
        "emission": [[0.5, 0.4, 0.1], [0.1, 0.3, 0.6]],
    }
    (case,) = cli("solve", write({**tables, "observations": [0, 1, 2]}), "--json").json["cases"]
    assert (case["path"], Fraction(case["probability"]["ratio"])) == ([0, 0, 1], Fraction("0.01512"))


def test_solve_json(cli):
    probability = {"ratio": "27/625", "exponent": "0", "log": pytest.approx(-3.14191478373), "text": "27/625"}
    case = {"path": [0, 1], "labels": ["0", "1"], "count": "2", "float_check": "wrong-tie", "probability": probability}
    expected = {"schema": 1, "format": "weather", "tie": "lex-min", "cases": [{**case, "paths": [[0, 1], [1, 1]]}]}
    assert cli("solve", WEATHER, "--json", "--all").json == expected


def test_listing_is_limited(cli, write):
    path = write({"start": [1, 1], "transition": [[1, 1], [1, 1]], "likelihoods": [[1, 1]] * 200})
    assert cli("solve", path, "--all").out.count("\n") == solve_command.DEFAULT_LIMIT
    result = cli("solve", path, "--all", "--limit", 2)
    assert (result.out, "only 2 of about 1.607e60" in result.err) == ("0 " * 199 + "0\n" + "0 " * 199 + "1\n", True)


@pytest.mark.parametrize(
    ("steps", "has_ratio", "decimal"),
    [(30, True, "2.05891e-136"), (9999, True, "5.43783e-45225"), (20_001, False, "7.98391e-90463")],
)
def test_long_probabilities(cli, write, steps, has_ratio, decimal):
    """3^n / 10^5n; log10(3) = 0.477121254719662."""
    result = cli("solve", write({"start": [1], "transition": [[1]], "likelihoods": [["0.00003"]] * steps}), "--json")
    probability = result.json["cases"][0]["probability"]
    assert (probability["ratio"] is not None, f"≈ {decimal} " in result.err) == (has_ratio, True)
    assert sympy.sympify(probability["text"]) == sympy.Rational(3, 10**5) ** steps


def test_extreme_probabilities(cli, write):
    huge = {"log_start": ["-1e5000"], "transition": [[1]], "likelihoods": [["1/3"]]}
    first, second = (case["probability"] for case in cli("solve", write([huge, NO_PATH]), "--json").json["cases"])
    assert (first["ratio"], first["exponent"], first["log"]) == ("1/3", "-1" + "0" * 5000, None)
    assert second == {"ratio": "0", "exponent": "0", "log": None, "text": "0"}


def test_the_float_solver_can_be_wrong_without_changing_the_status(cli, write):
    result = cli(
        "solve",
        write(
            {"start": ["0.5", "0.500000000000000000000001"], "transition": [[1, 0], [0, 1]], "likelihoods": [[1, 1]]}
        ),
    )
    assert (result.status, result.out, "was wrong from step 0: its path is 2e-24 nats worse" in result.err) == (
        0,
        "1\n",
        True,
    )


def test_diff_alone_judges_our_float_solver(cli):
    assert (cli("diff", WEATHER).status, cli("diff", WEATHER, "--tie", "any").status) == (1, 0)


def test_diff_json(cli, write):
    path = write([STEPS, NO_PATH])
    result = cli("diff", path, "-", "--json", stdin="0 2 0\n0 0")
    first = {"verdict": "suboptimal", "accepted": False, "gap": 5, "first_difference": 1, "causes": []}
    second = {"verdict": "no-path", "accepted": True, "gap": None, "first_difference": None, "causes": []}
    cases = [{"file": str(path), "case": 1, **first}, {"file": str(path), "case": 2, **second}]
    assert (result.status, result.json) == (1, {"schema": 1, "accepted": False, "cases": cases})
    assert "case 2: no path is possible" in result.err


@pytest.mark.parametrize(
    ("code", "verdict", "shown"),
    [
        ("import sys; assert sys.stdin.read() == open('{}').read(); print(0, 1)", "optimal", ""),
        ("import sys; print(0, 1); sys.exit('bad \\x1b[2J luck')", "crashed", "bad \\x1b[2J luck"),
        ("import os; os.abort()", "crashed", "signal 6"),
        ("import sys, time; print('stuck', file=sys.stderr, flush=True); time.sleep(99)", "timeout", "stuck"),
        ("while True: print('0 ' * 9999)", "malformed", "bytes of output"),
        ("import sys; sys.stderr.write('x' * 10**7); print(0, 1)", "optimal", ""),
    ],
)
def test_running_a_solver(cli, code, verdict, shown):
    result = cli("diff", WEATHER, "--run", python(code), "--timeout", 1 if verdict == "timeout" else 30)
    assert (result.status, result.out.split()[2].strip(":"), shown in result.out) == (
        verdict != "optimal",
        verdict,
        True,
    )


@linux_only
@pytest.mark.parametrize("escape", ["pass", "os.setsid()"])
def test_children_left_behind_are_killed(cli, escape):
    code = f"""import os, time
if os.fork():
    while not os.path.exists('pid'): time.sleep(0.01)
    print(0, 1)
else:
    {escape}; open('draft', 'w').write(str(os.getpid())); os.rename('draft', 'pid'); time.sleep(99)"""
    assert cli("diff", WEATHER, "--run", python(code)).status == 0
    assert not Path("/proc", Path("pid").read_text()).exists()


def test_a_folder_and_junit(cli, write, tmp_path):
    write({**TIED, "states": ["<a>\x01", "]]>&"]}, "set/a $(x) '.json")
    write([TIED, TIED], "set/b.json")
    write("0 1", "set/b.ans")
    result = cli(
        "diff",
        "set",
        "--run",
        python("import sys; open(sys.argv[1]); print('1 0\\n0 1')") + " {}",
        "--junit",
        "out.xml",
        "--json",
    )
    assert [(case["case"], case["verdict"]) for case in result.json["cases"]] == [
        (1, "malformed"),
        (1, "suboptimal"),
        (2, "optimal"),
    ]
    cases = list(ElementTree.parse(tmp_path / "out.xml").iter("testcase"))
    assert len({case.get("name") for case in cases}) == 3
    assert "best / answer = 27/14" in cases[1].find("failure").text
    cli("diff", "set/a $(x) '.json", "-", "--junit", "out.xml", stdin="1 0")
    assert "]]>&" in ElementTree.parse(tmp_path / "out.xml").find(".//failure").text


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["solv"],
        ["solve"],
        ["solve", "missing"],
        ["solve", "."],
        ["solve", WEATHER, "--format", "json"],
        ["solve", WEATHER, "--limit", "0"],
        ["diff", WEATHER, "missing"],
        ["diff", WEATHER, WEATHER, "--run", "true"],
        ["diff", "-", "-"],
        ["diff", ".", "--run", "true"],
        ["diff", WEATHER, "--run", "no-such-solver"],
        ["diff", WEATHER, "--run", "'"],
        ["diff", WEATHER, "--run", "true", "--timeout", "nan"],
        ["diff", WEATHER, "--tie", "lex-min", "--tolerance", "1"],
        ["diff", WEATHER, "--junit", "no/such/folder.xml"],
        ["explain", WEATHER, "--case", "2"],
        ["explain", WEATHER, "--step", "2"],
    ],
    ids=lambda arguments: " ".join(Path(word).name or word for word in arguments),
)
def test_trouble_exits_2_with_no_result(cli, arguments):
    result = cli(*arguments)
    assert (result.status, result.out, bool(result.err)) == (2, "", True)


def test_a_fault_of_our_own_is_trouble(monkeypatch, capsys):
    monkeypatch.setattr(BestPrintout, "_float_check", lambda *_: 1 / 0)
    assert run(["solve", str(WEATHER)]) == 2
    assert capsys.readouterr() == (
        "",
        "hmm-verify: error: a fault in hmm-verify itself, please report it: ZeroDivisionError: division by zero\n",
    )


@pytest.mark.parametrize("command", [name for name in COMMANDS if name != "judge"] + ["judge testlib", "judge kattis"])
def test_help_has_an_example(cli, command):
    result = cli(*command.split(), "--help")
    assert (result.status, f"  hmm-verify {command} " in result.out) == (0, True)


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_file_and_no_draft(cli, write, tmp_path, monkeypatch, failure):
    old = write("precious", "proof.json")

    def fail(*_):
        raise failure

    monkeypatch.setattr(files.shutil, "copymode", fail)
    assert cli("certify", WEATHER, "-o", old).status == 2
    assert (os.listdir(tmp_path), old.read_text()) == (["proof.json"], "precious")


@linux_only
def test_a_full_disk_and_a_closed_pipe(tmp_path):
    read_end, write_end = os.pipe()
    os.close(read_end)
    with open("/dev/full", "w") as full, open(write_end, "w") as closed:
        for stdout, message in (full, "hmm-verify: error: [Errno 28] No space left on device\n"), (closed, ""):
            ended = subprocess.run([*COMMAND, "solve", "-q", WEATHER], stdout=stdout, stderr=subprocess.PIPE, text=True)
            assert (ended.returncode, ended.stderr) == (2, message)
    capped = ["bash", "-c", 'ulimit -f 0; exec "$@"', "-", *COMMAND, "certify", WEATHER, "-o", tmp_path / "proof.json"]
    assert (subprocess.run(capped, capture_output=True).returncode, os.listdir(tmp_path)) == (2, [])


@linux_only
@pytest.mark.parametrize(("redirection", "message"), [("> cut.json", "File too large"), (">&-", "output is closed")])
def test_unbuffered_output_is_not_cut_in_silence(tmp_path, redirection, message):
    script = f'ulimit -f 8; PYTHONUNBUFFERED=1 exec "$@" generate --format json --cases 300 {redirection}'
    ended = subprocess.run(["bash", "-c", script, "-", *COMMAND], cwd=tmp_path, capture_output=True, text=True)
    assert (ended.returncode, message in ended.stderr) == (2, True)


def on_a_terminal(arguments, until=None, **environment):
    """What a command shows, and its status. It is sent Ctrl-C once it has shown `until`."""
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment}
    process = subprocess.Popen(
        [*COMMAND, *arguments],
        stdout=theirs,
        stderr=theirs,
        env=environment,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):
        while True:
            shown += terminal.read(4096)
            if until and until in shown:
                process.send_signal(signal.SIGINT)
                until = None
    return shown, process.wait()


@linux_only
def test_colour_only_on_a_terminal_and_never_under_no_color(cli):
    assert b"\x1b[31m" in on_a_terminal(["diff", WEATHER])[0]
    assert b"\x1b" not in on_a_terminal(["diff", WEATHER], NO_COLOR="1")[0]
    assert "\x1b" not in cli("diff", WEATHER).out


@linux_only
def test_progress_and_ctrl_c(cli, write):
    path = write(cli("generate", "--format", "weather", "--family", "largest").out)
    shown, status = on_a_terminal(["solve", path, "--engine", "fraction"], until=b"multiplying fractions")
    assert (status, shown.endswith(b" \rhmm-verify: error: interrupted\r\n")) == (2, True)


@linux_only
def test_termination_kills_the_solver(tmp_path):
    code = "import os, time; open('draft', 'w').write(str(os.getpid())); os.rename('draft', 'pid'); time.sleep(99)"
    process = subprocess.Popen(
        [*COMMAND, "diff", WEATHER, "--run", python(code)], cwd=tmp_path, stderr=subprocess.DEVNULL
    )
    while not (tmp_path / "pid").exists() and process.poll() is None:
        time.sleep(0.05)
    process.terminate()
    assert (process.wait(), Path("/proc", (tmp_path / "pid").read_text()).exists()) == (2, False)


def test_a_chains_best_path_imports_nothing_for_other_work():
    solve = f"from hmm_verify.oracle.cli.main import run; run({json.dumps(['solve', '-q', str(WEATHER)])})"
    code = f"import sys; {solve}; print(*sys.modules)"
    path, modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.splitlines()
    assert path == "0 1"
    other_work = r"sympy|hmm_verify.*(graph|ranking|proofs|hunting|(exact|judging|render)\.(sums|counts|cells))"
    assert [name for name in modules.split() if re.match(other_work, name)] == []
