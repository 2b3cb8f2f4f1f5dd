from typing import Any

import click

from ..base.errors import InputError
from ..base.files import display_name, write_whole
from ..base.wording import counted
from ..judging.finding import Finding
from ..judging.window import Display
from ..model.checked import CheckedProblem
from ..render.json_output import json_text
from ..render.machine import finding_members
from ..render.report import report_text
from ..tasks import TASKS, explainer_for
from . import console, options, status
from .judging import Judging


@click.command()
@click.argument("problem")
@click.argument("answer", required=False)
@click.option("--run", "command", metavar="CMD", help="Take the answer from this solver, run as diff runs it.")
@click.option("--case", "number", type=click.IntRange(1), default=1, metavar="N", help="Counted from 1. [default: 1]")
@click.option("--step", type=click.IntRange(0), metavar="T", help="Show the window round this step, counted from 0.")
@click.option("--all", "everything", is_flag=True, help="Show every step and state.")
@click.option("--log", "logs", is_flag=True, help="Show natural logs, as a solver that adds logs has them.")
@click.option("--svg", metavar="FILE", help="Also draw it.")
@click.option("--latex", is_flag=True, help="Print a worked solution instead, as a LaTeX document.")
@click.option("--markdown", is_flag=True, help="Print a worked solution instead, as Markdown.")
@options.task
@options.observations
@options.format_name
@options.demanded_tie
@options.tolerance
@options.base
@options.timeout
@options.as_json
@options.quiet
def explain(
    problem: str,
    number: int,
    step: int | None,
    everything: bool,
    logs: bool,
    svg: str | None,
    latex: bool,
    markdown: bool,
    as_json: bool,
    quiet: bool,
    **given: Any,
) -> int:
    """Show why this path: the trellis, the ties, and where an answer leaves it.

    A large problem is shown in a window round the first difference or tie. The exit status is 0 whatever the
    answer's verdict; use diff to judge. With another --task, it shows the forward and backward tables.

    \b
    Examples:
      hmm-verify explain weather.in --case 2
      hmm-verify explain model.json answer.txt --svg why.svg
      hmm-verify explain model.json --run 'python solver.py' --log --all
      hmm-verify explain exercise.json --task viterbi --svg trellis.svg --latex > solution.tex
    """
    judging = Judging(problem, **given)
    task, question = judging.task, judging.question
    if everything and step is not None:
        raise click.UsageError("give --step or --all, not both")
    if latex + markdown + as_json > 1:
        raise click.UsageError("give only one of --latex, --markdown and --json")
    if (latex or markdown) and (judging.answer, judging.command, step) != (None, None, None):
        raise click.UsageError("a worked solution is of the whole problem, so it takes no ANSWER, --run or --step")
    if (latex or markdown) and not TASKS[task].worked:
        raise click.UsageError(f"there is no worked solution for the task {task}")
    if svg:
        judging.refuse_to_overwrite(svg, problem)
    loaded = judging.open(problem)
    document = loaded.document
    n_cases, own_base = len(document.problems), document.format.base
    if number > n_cases:
        raise InputError(f"there is no case {number}: {display_name(problem)} has {counted(n_cases, 'case')}")
    base = own_base if judging.base is None else judging.base
    display = Display(step, everything, logs or question.is_log, base, own_base)
    display.check(document.problems[number - 1])
    explainer = explainer_for(task, document.problems[number - 1])

    jury = judging.jury(loaded, only=number - 1)
    finding = next(iter(judging.findings(jury, loaded)), None)
    explanation = explainer.explain(question, jury.solved[0], finding, display)
    if latex or markdown:
        text = _worked_text(jury.problems[number - 1], task, display, latex)
    elif as_json:
        verdict = finding_members(finding) if finding else None
        text = json_text({"case": number, **explainer.members(explanation), "answer": verdict})
    else:
        text = _whole_text(explainer.text(explanation), finding, number, n_cases)
    if svg:
        write_whole(svg, explainer.picture(explanation).encode())
    console.result(text)
    if not quiet:
        console.warn_about(problem, document)
        judging.warn_about_shell()
    return status.WELL


def _worked_text(problem: CheckedProblem, task: str, display: Display, as_latex: bool) -> str:
    problem.require_steps("a worked solution")
    from ..render.worked import markup, solution  # sympy is slow to import

    blocks = solution.worked_solution(problem, TASKS[task].worked, display)
    return markup.as_latex(blocks) if as_latex else markup.as_markdown(blocks)


def _whole_text(text: str, finding: Finding | None, number: int, n_cases: int) -> str:
    if n_cases > 1:
        text = f"case {number} of {n_cases}\n{text}"
    if finding:
        text += "\n\nThe answer: " + console.verdict_styled(report_text(finding), finding.accepted)
    return text + "\n"
