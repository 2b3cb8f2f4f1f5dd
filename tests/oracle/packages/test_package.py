"""A package is whole and valid, and its programs in C++ agree with `judge`, `validate` and `solve`.

Compiling is slow, so only the first contest is tried unless THOROUGH is set.
"""

import contextlib
import io
import itertools
import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from effort import IS_THOROUGH, long_run

from hmm_verify import oracle
from hmm_verify.oracle.cli.main import run
from hmm_verify.oracle.formats.registry import format_named

PERCENTS = "cases T K M observations start transition emission; base=1 percent normalized K<=6 M<=12 T<=120 cases<=20"
BY_STEP = "K T / start / transition / likelihoods / end / -7; until=0,0 digits<=3 K<=10 T<=200"
CONTESTS = {
    "percents": ["--format", f"{PERCENTS} tie=lex-min no-path=-1"],
    "weather": ["--format", "weather"],
    "girlfriend": ["--format", "girlfriend"],
    "forecast": ["--format", "forecast"],
    "bystep": ["--format", f"{BY_STEP} possible", "--tie", "hmmlearn"],
    "loose": ["--format", f"{BY_STEP} no-path=NO_WAY", "--tolerance", "2/3"],
    "greatest": ["--format", "T K observations transition emission; K<=5 T<=30 digits<=1 tie=colex-max"],
    "casino": ["--format", "K M T start transition emission observations; percent K<=16 M<=2 T<=1000 tie=lex-max"],
    "exactly": ["--format", PERCENTS, "--tolerance", "0"],
}


class Package:
    def __init__(self, folder, flags):
        with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO())) as out:
            assert run(["package", "-q", "-o", str(folder), *flags]) == 0
        self.account = out.buffer.getvalue().decode()
        self.folder, self.flags, self.format = folder, flags, flags[1]
        self.inputs = sorted(folder.glob("data/*/*.in"))

    def program(self, source):
        binary = self.folder.parent / source.replace("/", "-").removesuffix(".cpp")
        if not shutil.which("g++"):
            pytest.skip("needs g++")
        if not binary.exists():
            options = ["-O1"] if IS_THOROUGH else []
            if IS_THOROUGH and self.folder.name == "percents":
                options += ["-fsanitize=address,undefined", "-fno-sanitize-recover"]
            command = ["g++", "-std=c++17", "-Wall", "-Wextra", "-Werror", *options, "-o", binary, self.folder / source]
            subprocess.run(command, check=True)
        return binary


@pytest.fixture(scope="module", params=[*CONTESTS] if IS_THOROUGH else ["percents"])
def package(request, tmp_path_factory):
    return Package(tmp_path_factory.mktemp("packages") / request.param, CONTESTS[request.param])


def status_of(*command, stdin=b""):
    return subprocess.run(command, input=stdin, capture_output=True).returncode


def outputs_to_try(package, file, dice):
    """The jury's answer with one case changed to a rival or a wrong path, or with its form spoilt."""
    lines = [line.split() for line in file.with_suffix(".ans").read_text().splitlines() if line]
    base = format_named(package.format).base
    problems = oracle.load(file, package.format)
    for index in dice.sample(range(len(lines)), min(len(lines), 3 if IS_THOROUGH else 1)):
        problem, own = problems[index], lines[index]
        rivals = [list(each.path) for each in oracle.solve(problem).ranked(3)]
        rivals.append([dice.randrange(problem.n_states) for _ in range(problem.n_steps)])
        changed = [[str(state + base) for state in path] for path in rivals]
        junk = dice.choice(["-1", "NO_WAY", "0", "-0", "01", "+1", "1.0", "x", "99999", "9" * 19, "1,", "\xa0", "\x1f"])
        changed += dice.sample([[junk], [*own[:-1], junk], [*own, junk], own[:-1], own[::-1]], 2)
        for line in changed:
            between = dice.choice(["\n", " ", "\r\n\t"])
            yield between.join(map(" ".join, [*lines[:index], line, *lines[index + 1 :]])).encode()


@pytest.mark.filterwarnings("ignore::hmm_verify.oracle.ProblemWarning")
def test_the_checker_agrees_with_judge(package, cli, write):
    checker, dice, seen = package.program("checker.cpp"), random.Random(0), []
    quick = [file for file in package.inputs if file.stem in ("split-ties", "no-path", "near-products-02")]
    for file in package.inputs if IS_THOROUGH else quick:
        answer = file.with_suffix(".ans")
        assert status_of(checker, file, answer, answer) == 0, file
        outputs = outputs_to_try(package, file, dice)
        for number, text in enumerate(itertools.islice(outputs, 6 if file.stat().st_size > 30_000 else None)):
            output = write(text, "output")
            files = (file, answer, output) if number % 7 == 4 else (file, output, answer)  # the jury may be wrong too
            seen.append(cli("judge", "testlib", *package.flags, *files).status)
            assert status_of(checker, *files) == seen[-1], (file, text)
    assert set(seen) == {0, 1, 2, 3}


def test_the_tests_are_valid_and_the_samples_small(package, cli):
    for file in package.inputs:
        assert cli("validate", "--kattis", "--format", package.format, file).status == 42, file
    samples = [file for file in package.inputs if file.parent.name == "sample"]
    assert len(samples) >= 2 and max(file.stat().st_size for file in samples) < 200


@long_run
def test_the_other_programs(package, cli, tmp_path):
    solution = package.program("submissions/accepted/exact.cpp")
    checker = package.program("output_validators/checker/checker.cpp")
    validator = package.program("input_validators/validator/validator.cpp")
    for file in package.inputs:
        text, answer = file.read_bytes(), file.with_suffix(".ans")
        assert subprocess.run(solution, input=text, capture_output=True).stdout == answer.read_bytes(), file
        assert status_of(validator, stdin=text) == 42, file
        assert status_of(checker, file, answer, tmp_path, stdin=answer.read_bytes()) == 42
        assert status_of(checker, file, answer, tmp_path, stdin=answer.read_bytes() + b"1") == 43
    dice = random.Random(0)
    for file in [file for file in package.inputs if file.parent.name == "sample"] * 60:
        lines = [line.split() for line in file.read_text().splitlines()]
        line = dice.choice(lines)
        line[dice.randrange(len(line))] = dice.choice(["0", "1", "2", "3", "0.5", "0.1234", "101", "-1", "x", "1 1"])
        text = "".join(" ".join(line) + "\n" for line in lines).encode()
        expected = cli("validate", "--kattis", "--format", package.format, stdin=text).status
        assert status_of(validator, stdin=text) == expected, text


@long_run
@pytest.mark.skipif(not shutil.which("verifyproblem"), reason="needs problemtools")
def test_problemtools_accepts_it_without_us(package):
    path = os.pathsep.join(each for each in os.get_exec_path() if not shutil.which("hmm-verify", path=each))
    command = [shutil.which("verifyproblem"), package.folder]
    result = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "PATH": path})
    assert (result.returncode, " 0 errors" in result.stdout) == (0, True), result.stdout


@long_run
def test_a_tolerance_is_held_to_exactly(tmp_path, write):
    """ln 2 is 0.69314718055994530941723212145817656807550013436025..."""
    layout = "K T start transition likelihoods; K<=2 T<=2"
    files = write("2 1  .5 .5  1 0 0 1  .8 .4"), write("1", "output"), write("0", "answer")
    for last, status in ("5", 1), ("6", 0):
        flags = ["--format", layout, "--tolerance", f"0.6931471805599453094172321214581765680755001343602{last}"]
        (tmp_path / last).mkdir()
        assert status_of(Package(tmp_path / last / "package", flags).program("checker.cpp"), *files) == status


def test_the_account_of_wrong_solutions(package):
    if package.folder.name not in ("percents", "casino"):
        pytest.skip("under other rules, some of these solutions are right")
    rows = dict(line.strip().split("  ", 1) for line in package.account.splitlines() if line.startswith("  "))
    assert len(rows) == 10 and all("rejected by" in outcome for outcome in rows.values())
    assert "near-products" in rows["logs in float64, epsilon 1e-9"]


def test_nothing_is_overwritten(cli, write):
    kept = write("mine", "used/checker.cpp")
    for folder in kept.parent, kept:
        assert cli("package", "--format", "K T transition likelihoods; K<=2 T<=2", "-o", folder)[:2] == (2, "")
    assert kept.read_text() == "mine" and [*kept.parent.iterdir()] == [kept]


@pytest.mark.parametrize(
    "flags", ["--format rosalind", "--format weather --tolerance float32", "--format weather --tolerance 1000"]
)
def test_what_cannot_be_packaged(cli, flags):
    assert cli("package", *flags.split(), "-o", "new")[:2] == (2, "") and not Path("new").exists()
