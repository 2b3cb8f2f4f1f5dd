import click

from ..base.errors import InputError
from ..base.files import display_name, read_unpacked, write_whole
from ..base.wording import counted
from ..formats.loading import open_file
from ..judging.finding import Finding
from ..judging.window import Display
from ..model.checked import CheckedProblem
from ..render.json_output import json_text
from ..render.machine import finding_members
from ..render.report import report_text
from ..running.command_line import shell_warning
from ..running.one_case import OneCaseJury
from ..running.runner import Solver
from ..tasks import TASKS, explainer_for, question_for
from . import console, options, status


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
    answer: str | None,
    command: str | None,
    number: int,
    step: int | None,
    everything: bool,
    logs: bool,
    svg: str | None,
    latex: bool,
    markdown: bool,
    task: str,
    observations: str | None,
    format_name: str | None,
    tie: str | None,
    tolerance: str | None,
    base: int | None,
    timeout: float,
    as_json: bool,
    quiet: bool,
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
    if answer is not None and command is not None:
        raise click.UsageError("give ANSWER or --run, not both")
    if [problem, answer, observations].count("-") > 1:
        raise click.UsageError("only one of PROBLEM, ANSWER and --observations can be standard input")
    if everything and step is not None:
        raise click.UsageError("give --step or --all, not both")
    if latex + markdown + as_json > 1:
        raise click.UsageError("give only one of --latex, --markdown and --json")
    if (latex or markdown) and (answer, command, step) != (None, None, None):
        raise click.UsageError("a worked solution is of the whole problem, so it takes no ANSWER, --run or --step")
    if (latex or markdown) and not TASKS[task].worked:
        raise click.UsageError(f"there is no worked solution for the task {task}")
    if svg:
        console.refuse_to_overwrite(svg, observations, problem, answer, command=command)
    question = question_for(task, tie)
    loaded = open_file(problem, format_name, observations)
    document = loaded.document
    n_cases, own_base = len(document.problems), document.format.base
    if number > n_cases:
        raise InputError(f"there is no case {number}: {display_name(problem)} has {counted(n_cases, 'case')}")
    display = Display(step, everything, logs or question.is_log, own_base if base is None else base, own_base)
    display.check(document.problems[number - 1])
    explainer = explainer_for(task, document.problems[number - 1])

    jury = OneCaseJury.of_case(question, document, number - 1, tie, tolerance)
    finding = None
    if command is not None:
        finding = jury.judge_run(Solver(command, timeout), *loaded.for_solver(), base)[0]
    elif answer is not None:
        finding = jury.judge_output(read_unpacked(answer), base)[0]
    explanation = explainer.explain(question, jury.solved[0], finding, display)
    if latex or markdown:
        text = _worked_text(jury.problems[0], task, display, latex)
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
        if command and (warning := shell_warning(command)):
            console.remark(f"warning: {warning}")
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
