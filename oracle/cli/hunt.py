import shlex
from pathlib import Path
from typing import Any

import click

from ..base import limits
from ..base.files import write_new
from ..base.wording import counted, printable
from ..formats.registry import format_named
from ..hunting import summary
from ..hunting.commands import CommandTarget, command_space
from ..hunting.families.catalogue import CATALOGUE, SEVERAL_CASES, chosen_families
from ..hunting.search import DEFAULT_CASES, DEFAULT_SECONDS, Catch, Outcome, Search
from ..model.policy import Policy
from ..render.json_output import json_text
from ..render.report import report_text
from ..running.runner import Solver
from ..tasks import question_for
from . import console, options, progress, status

_EPILOG = "\b\nFamilies:\n" + "\n".join(f"  {name:<16} {family.aim}" for name, family in CATALOGUE["hmm"].items())
_LONGEST_SHOWN = 600  # bytes of a failing file


@click.command(epilog=_EPILOG)
@options.text_format
@click.option("--run", "command", required=True, metavar="CMD", help="The solver, as for diff.")
@options.task
@options.top
@options.demanded_tie
@options.tolerance
@options.base
@options.timeout
@options.seed
@click.option("--family", "only", multiple=True, metavar="NAME", help="Only these families. Repeat it, or use commas.")
@click.option("--exclude", multiple=True, metavar="NAME", help="Leave out these families, likewise.")
@click.option("--states", type=click.IntRange(1, limits.STATES.most), metavar="K", help="Exactly this many states.")
@click.option("--cases", type=click.IntRange(1), default=DEFAULT_CASES, show_default=True, help="Problems to try.")
@click.option(
    "--seconds", type=options.Seconds(), default=DEFAULT_SECONDS, show_default=True, help="No run starts after this."
)
@click.option("--out", type=click.Path(file_okay=False), default="hunt-failures", show_default=True, metavar="DIR")
@options.as_json
@options.quiet
def hunt(
    format_name: str,
    command: str,
    task: str,
    top: int | None,
    tie: str | None,
    tolerance: str | None,
    base: int | None,
    timeout: float,
    seed: int,
    only: tuple[str, ...],
    exclude: tuple[str, ...],
    states: int | None,
    cases: int,
    seconds: float,
    out: str,
    as_json: bool,
    quiet: bool,
) -> int:
    """Find a small input that breaks a solver.

    Saves the smallest failure of each verdict in DIR, and prints the command that replays it. A tie rule that is not
    the format's own is demanded only on ties that floats cannot split, unless the tolerance is 0.

    \b
    Examples:
      hmm-verify hunt --format weather --run ./solver
      hmm-verify hunt --format weather --run ./solver --family random,zeros,several-cases
      hmm-verify hunt --format json --run 'python solver.py' --tie colex-min --cases 1000
      hmm-verify hunt --format json --run 'python forward.py' --task log-total
    """
    Policy().asked(tie, tolerance)
    format = format_named(format_name)
    space = command_space(format, states)
    target = CommandTarget(question_for(task, tie, top), space, tie, tolerance, Solver(command, timeout), format, base)
    families = chosen_families(space, _names(only) or None, _names(exclude))

    # Only a contest promises several cases to a file.
    may_read_one_case = SEVERAL_CASES in families and not only and not format.is_for_scanf
    if may_read_one_case and target.reads_only_one_case():
        del families[SEVERAL_CASES]
        if not quiet:
            console.remark(f"the solver reads only one case from a file, so the family {SEVERAL_CASES} is left out")

    with progress.only("hunting", "shrinking"):
        outcome = Search(target, families, seed, seconds).run(cases)
    failures = [_saved(catch, target, Path(out), top) for catch in outcome.catches]
    console.result(_json(outcome, failures) if as_json else _text(outcome, failures, target))
    if not quiet:
        _summarise(outcome)
    return status.REJECTED if failures else status.WELL


def _names(values: tuple[str, ...]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",")]


def _saved(catch: Catch, target: CommandTarget, folder: Path, top: int | None) -> dict[str, Any]:
    """Writes the failing file, and returns the failure as JSON has it."""
    finding, instance = catch.finding, catch.trial.instance
    stem = f"{target.format.short_name}-{finding.verdict}"
    file = write_new(folder, stem, target.format.suffix, target.file_content(instance))
    return {
        "verdict": finding.verdict,
        "causes": finding.causes,
        "family": catch.trial.family,
        "states": finding.problem.n_states,
        "steps": finding.problem.n_steps,
        "cases": instance.complexity.problems,
        "file": str(file),
        "replay": _replay(target, catch, file, top),
    }


def _json(outcome: Outcome, failures: list[dict[str, Any]]) -> str:
    members = {
        "accepted": not failures,
        "complete": outcome.complete,
        "tried": outcome.tried,
        "causes": outcome.causes,
        "families": outcome.failed_families,
        "thresholds": outcome.failing_levels,
        "failures": failures,
    }
    return json_text(members)


def _text(outcome: Outcome, failures: list[dict[str, Any]], target: CommandTarget) -> str:
    if not failures:
        unfinished = "" if outcome.complete else f" of {outcome.planned:,} planned: time ran out"
        return f"no failure in {counted(outcome.tried, 'problem')}{unfinished}\n"
    paragraphs = [summary.causes_text(outcome.causes)] if outcome.causes else []
    for catch, failure in zip(outcome.catches, failures, strict=True):
        size = f"{counted(failure['states'], 'state')}, {counted(failure['steps'], 'step')}"
        lines = [
            console.verdict_styled(report_text(catch.finding), accepted=False),
            *summary.origin_lines(catch, outcome),
            f"{size}, saved as {printable(failure['file'])}",
        ]
        content = target.file_content(catch.trial.instance)
        if len(content) < _LONGEST_SHOWN:
            lines += [f"| {line}" for line in content.decode().splitlines()]
        lines.append(f"replay: {printable(failure['replay'])}")
        paragraphs.append("\n".join(lines).replace("\n", "\n  "))
    return "\n\n".join(paragraphs) + "\n"


def _summarise(outcome: Outcome) -> None:
    if outcome.catches:
        kinds = counted(len(outcome.catches), "kind")
        families = ", ".join(outcome.failed_families)
        console.remark(f"{counted(outcome.tried, 'problem')} tried; {kinds} of failure, in the families {families}")
    if warning := summary.unfinished_warning(outcome, "--seconds"):
        console.remark(f"warning: {warning}")


def _replay(target: CommandTarget, catch: Catch, file: Path, top: int | None) -> str:
    """The command that puts the same question to diff, with only the options that differ from its defaults."""
    task, solver = target.question.name, target.solver
    settings = {
        "--format": target.format.name,
        "--run": solver.command,
        "--top": top,
        "--task": None if task == options.DEFAULT_TASK else task,
        "--tie": target.tie and catch.finding.problem.policy.tie,
        "--tolerance": target.tolerance,
        "--base": target.base,
        "--timeout": None if solver.timeout == options.DEFAULT_TIMEOUT else f"{solver.timeout:g}",
    }
    words = [word for flag, value in settings.items() if value is not None for word in (flag, str(value))]
    return shlex.join(["hmm-verify", "diff", f"./{file}" if str(file).startswith("-") else str(file), *words])
