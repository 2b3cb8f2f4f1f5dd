import os
import time
from collections import Counter
from pathlib import Path
from typing import Any

import click

from hmm_verify.exact.base.progress import advance

from ..base.errors import InputError
from ..base.files import display_name, write_whole
from ..base.wording import counted
from ..judging.finding import FailedRun
from ..render.json_output import json_text
from ..render.machine import JudgedCase, judged_cases, junit
from ..render.report import report_text
from . import console, options, progress, status
from .judging import Judging

_PROBLEM_SUFFIXES = ("", ".in", ".txt", ".dat", ".json", ".jsonl", ".npz", ".mat")


@click.command()
@click.argument("problem")
@click.argument("answer", required=False)
@click.option(
    "--run",
    "command",
    metavar="CMD",
    help="A solver, run with no shell. It gets the problem on standard input, and its path for {}.",
)
@options.task
@options.top
@options.observations
@options.format_name
@options.demanded_tie
@options.tolerance
@options.base
@options.timeout
@options.as_json
@click.option("--junit", "junit_file", metavar="FILE", help="Also write the verdicts as JUnit XML.")
@options.quiet
def diff(problem: str, as_json: bool, junit_file: str | None, quiet: bool, **given: Any) -> int:
    """Judge a solver's answer, and say why it is wrong.

    The answer is the file ANSWER, or the output of --run; with neither, it is our own float solver's. With --run,
    PROBLEM may be a folder of problems.

    \b
    Examples:
      hmm-verify diff model.json answer.txt
      hmm-verify diff model.json five-best.txt --top 5
      hmm-verify diff model.json total.txt --task log-total
      ./solver < weather.in | hmm-verify diff weather.in -
      hmm-verify diff problems/ --run 'python solver.py {}' --junit report.xml
    """
    judging = Judging(problem, **given)
    is_folder = problem != "-" and os.path.isdir(problem)
    if is_folder and judging.answer is not None:
        raise click.UsageError("a folder of problems needs --run")
    files = _problem_files(Path(problem), quiet) if is_folder else [problem]
    if junit_file:
        judging.refuse_to_overwrite(junit_file, *files)

    # Every file is read before any solver runs, so that a bad one leaves no partial result.
    opened = []
    for file in files:
        opened.append(judging.open(file))
        if not quiet:
            console.warn_about(file, opened[-1].document)
    cases: list[JudgedCase] = []
    stages = ("judging files",) if len(files) > 1 else ()
    with progress.only(*stages):
        for done, (file, loaded) in enumerate(zip(files, opened, strict=True)):
            advance("judging files", done, len(files))
            started = time.perf_counter()
            jury = judging.jury(loaded)
            findings = judging.findings(jury, loaded) or jury.judge_floats()
            seconds = (time.perf_counter() - started) / len(findings)
            cases += [JudgedCase(file, number, each, seconds) for number, each in enumerate(findings, 1)]
        text = json_text(judged_cases(cases)) if as_json else _reports(cases, is_folder)
    if junit_file:
        write_whole(junit_file, junit(cases))
    console.result(text)
    if not quiet:
        judging.warn_about_shell()
        _summarise(cases, as_json)
    return status.WELL if all(case.finding.accepted for case in cases) else status.REJECTED


def _problem_files(folder: Path, quiet: bool) -> list[str]:
    found = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    visible = [path for path in found if not any(part.startswith(".") for part in path.parts)]
    files = [path for path in visible if path.suffix.lower() in _PROBLEM_SUFFIXES and path.stem.upper() != "README"]
    expected = f"problems end in {', '.join(_PROBLEM_SUFFIXES[1:])} or have no suffix"
    if not files:
        raise InputError(f"{display_name(folder)}: no problem is in this folder; {expected}")
    skipped = sum(path.suffix not in (".ans", ".out") for path in visible) - len(files)
    if skipped and not quiet:
        console.remark(f"skipping {counted(skipped, 'file')}: {expected}")
    return [str(folder / path) for path in files]


def _reports(cases: list[JudgedCase], with_files: bool) -> str:
    reports = []
    for case in cases:
        # A run that failed has one reason for all of its file's cases.
        repeated = case.number > 1 and isinstance(case.finding, FailedRun)
        text = console.verdict_styled(
            case.finding.verdict if repeated else report_text(case.finding), case.finding.accepted
        )
        title = case.name if with_files else f"case {case.number}"
        reports.append(f"{title}: {text}".replace("\n", "\n  ") + "\n")
    return "".join(reports)


def _summarise(cases: list[JudgedCase], as_json: bool) -> None:
    for case in cases:
        if case.finding.verdict == "no-path":
            console.remark(f"warning: {case.name}: {case.finding.problem.no_path_text}")
        elif as_json and case.finding.notice:  # a report in text has it already
            console.remark(f"warning: {case.name}: {case.finding.notice}")
        for note in case.finding.answer.notes if as_json else ():
            console.remark(f"note: {case.name}: {note}")
    verdicts = Counter(case.finding.verdict for case in cases)
    passed = sum(case.finding.accepted for case in cases)
    tally = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())
    console.remark(f"{passed} of {counted(len(cases), 'case')} accepted ({tally})")
