import click

from ..errors import InputError
from ..explanation import explain as build_explanation
from ..files import display_name, read_bytes, write_whole
from ..formats.answers import read_answers
from ..formats.loading import read_file
from ..judging.verdict import judge
from ..render.svg import draw
from ..report import Report
from ..solution import solve_as_judged
from ..wording import counted
from . import console, options, status


@click.command()
@click.argument("problem")
@click.argument("answer", required=False)
@click.option("--case", "number", type=click.IntRange(1), default=1, metavar="N", help="Counted from 1. [default: 1]")
@click.option("--step", type=click.IntRange(0), metavar="T", help="Show the window round this step, counted from 0.")
@click.option("--svg", metavar="FILE", help="Also draw it.")
@options.format_name
@options.demanded_tie
@options.tolerance
@options.base
@options.quiet
def explain(
    problem: str,
    answer: str | None,
    number: int,
    step: int | None,
    svg: str | None,
    format_name: str | None,
    tie: str | None,
    tolerance: str | None,
    base: int | None,
    quiet: bool,
) -> int:
    """Show why this path: the trellis, the ties, and where an answer leaves it.

    A large problem is shown in a window round the first difference or tie. The exit status is 0 whatever the
    answer's verdict; use diff to judge.

    \b
    Examples:
      hmm-verify explain weather.in --case 2
      hmm-verify explain model.json answer.txt --svg why.svg
    """
    from ..render.trellis import explanation_text

    if problem == answer == "-":
        raise click.UsageError("only one of PROBLEM and ANSWER can be standard input")
    if svg:
        console.refuse_to_overwrite(svg, problem, answer)
    document = read_file(problem, format_name)
    problems, format = document.problems, document.format
    if number > len(problems):
        raise InputError(f"there is no case {number}: {display_name(problem)} has {counted(len(problems), 'case')}")
    policy = problems[number - 1]._policy.asked(tie, tolerance)
    with console.progress_shown(quiet, only=("filling the trellis",)):
        solution, finding = solve_as_judged(problems[number - 1], policy.tie), None
        if answer is not None:
            possible = [
                (solution if each is solution._problem else solve_as_judged(each))._possible for each in problems
            ]
            finding = judge(
                solution, read_answers(read_bytes(answer), problems, possible, format, base)[number - 1], policy
            )
        explanation = build_explanation(solution, finding, step, format.base if base is None else base)
        text = f"case {number} of {len(problems)}\n" * (len(problems) > 1) + explanation_text(explanation, format.base)
        if finding:
            text += "\n\nThe answer: " + console.verdict_styled(str(Report(finding)), finding.accepted)
    if svg:
        write_whole(svg, draw(explanation, format.base).encode())
    console.result(text + "\n")
    if not quiet:
        console.warn_about(problem, document)
    return status.WELL
