"""The examples in the README and docs/ are run. In expected output, `...` stands for any text.

A command must exit with 0, unless the page goes on to show its status with `$ echo $?`.
"""

import contextlib
import doctest
import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest
from effort import IS_THOROUGH
from problems import ROOT

from hmm_verify import oracle
from hmm_verify.oracle.cli import main
from hmm_verify.oracle.cli.group import commands
from hmm_verify.oracle.hunting.families.hmm import FAMILIES
from hmm_verify.oracle.judging.faults.catalogue import MEANINGS
from hmm_verify.oracle.model.keywords import KEYS

PAGES = {page.relative_to(ROOT).as_posix(): page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]}
OPTIONAL = {"dynamax", "jax", "librosa", "nltk", "optax", "sentencepiece", "torch", "torchaudio", "torchcrf"}
# Programs that a page may run, each with a command that succeeds if it is installed.
OPTIONAL_PROGRAMS = {
    "fstprint": "command -v fstprint",
    "g++": "g++ --version",
    "octave-cli": "octave-cli -v",
    "Rscript": "Rscript -e 'library(jsonlite)'",
}


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[name].read_text(), re.M | re.S)


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "exact").mkdir()
    shutil.copy(ROOT / "exact/checker.py", tmp_path / "exact")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


def run_command(command):
    """Starting Python takes longer than most examples do, so the usual run calls a plain command in this process."""
    if IS_THOROUGH or not re.fullmatch(r"hmm-verify [\w ./=,@-]+", command):
        shell = ["bash", "-o", "pipefail", "-c", command]
        return subprocess.run(shell, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    screen = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
    with contextlib.redirect_stdout(screen), contextlib.redirect_stderr(screen):
        status = main.run(command.split()[1:])
    return subprocess.CompletedProcess(command, status, screen.buffer.getvalue().decode())


def run_session(session):
    """Runs each `$ command`, and compares its output and exit status with those shown."""
    for example in re.split(r"^\$ (?!echo \$\?$)", session, flags=re.M)[1:]:
        command, _, shown = example.partition("\n")
        output, _, status = shown.partition("$ echo $?\n")
        run = run_command(command)
        assert doctest.OutputChecker().check_output(output, run.stdout, doctest.ELLIPSIS), f"{command}\n{run.stdout}"
        assert run.returncode == int(status or 0), f"{command}\nexits with {run.returncode}: show that by `$ echo $?`"


@pytest.mark.parametrize("name", [name for name in PAGES if blocks(name, "console")])
def test_commands(clone, name):
    session = "".join(blocks(name, "console"))
    for program, probe in OPTIONAL_PROGRAMS.items():
        if f"$ {program} " in session and subprocess.run(probe, shell=True, capture_output=True).returncode:
            pytest.skip(f"needs {program}")
    run_session(session)


@pytest.mark.parametrize(
    "session", ["$ false\n", "$ false | cat\n", "$ true\n$ echo $?\n1\n", "$ exit 2\n$ echo $?\n1\n"]
)
def test_a_wrong_exit_status_is_noticed(session):
    with pytest.raises(AssertionError, match="exits with"):
        run_session(session)


@pytest.mark.parametrize(("name", "index"), [(name, i) for name in PAGES for i in range(len(blocks(name, "python")))])
def test_python(clone, name, index):
    code, namespace = blocks(name, "python")[index], {}
    for library in OPTIONAL.intersection(re.findall(r"^(?:from|import) (\w+)", code, re.M)):
        pytest.importorskip(library)
    assert "assert" in code
    exec(code, namespace)
    for test in [function for key, function in namespace.items() if key.startswith("test_")]:
        test()


@pytest.mark.parametrize("name", PAGES)
def test_links(name):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", PAGES[name].read_text()):
        headings = re.findall(r"^#+ (.*)", (PAGES[name].parent / file).read_text(), re.M)
        assert not anchor or anchor in [heading.strip("`").lower().replace(" ", "-") for heading in headings]


def test_every_family_and_cause_is_documented():
    for page, names in ("docs/reference/hunting.md", FAMILIES), ("docs/reference/causes.md", MEANINGS):
        assert [name for name in names if f"`{name}`" not in PAGES[page].read_text()] == []


def command_words(command):
    """The long options of a command, and the names and options of all the commands under it."""
    for parameter in command.params:
        yield from (option for option in parameter.opts if option.startswith("--"))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield name
            yield from command_words(command.get_command(context, name))


def test_every_command_option_key_and_public_name_is_in_the_reference():
    reference = "".join(page.read_text() for name, page in PAGES.items() if "reference" in name)
    code = " ".join(re.findall(r"`[^`\n]+`|^    .*", reference, re.M))
    wanted = {*command_words(commands), *KEYS, *oracle.__all__}
    assert {"testlib", "--junit"} <= wanted
    assert wanted - set(re.findall(r"[\w-]+", code)) == set()


def test_every_folder_is_in_the_architecture():
    folders = {file.parent.name for package in ("exact", "oracle") for file in (ROOT / package).rglob("__init__.py")}
    assert [name for name in folders if f"`{name}/`" not in PAGES["docs/architecture.md"].read_text()] == []


def test_every_file_and_name_in_the_architecture_exists():
    text = PAGES["docs/architecture.md"].read_text()
    sources = [file for package in ("exact", "oracle", "tests") for file in (ROOT / package).rglob("*.py")]
    files = re.findall(r"`([\w/*]+\.py)`", text)
    assert len(files) > 50 and [name for name in files if not any(file.match(name) for file in sources)] == []
    code = "".join(file.read_text() for file in sources if file.relative_to(ROOT).parts[0] != "tests")
    assert set(re.findall(r"`(\w+)`", text)) - set(re.findall(r"\w+", code)) == {"SLF"}  # which is ruff's


def test_the_architecture_lists_the_files_that_choose_by_kind():
    table = PAGES["docs/architecture.md"].read_text().partition("| File | Chooses |")[2].partition("\n\n")[0]
    chooses = re.compile(r"problem\.kind\b|(?<!assert )isinstance\([\w.]+, (?:Trellis|Graph)\)")
    choosers = [file for file in (ROOT / "oracle").rglob("*.py") if chooses.search(file.read_text())]
    assert {file.relative_to(ROOT / "oracle").as_posix() for file in choosers} == set(re.findall(r"[\w/]+\.py", table))


def test_the_picture_in_the_readme_is_current(cli):
    answer = "dry drizzle drizzle storm storm dry"
    cli("explain", ROOT / "examples/umbrella.json", "-", "--svg", "trellis.svg", stdin=answer)
    assert Path("trellis.svg").read_text() == (ROOT / "docs/trellis.svg").read_text()
