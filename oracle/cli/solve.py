import click

from hmm_verify.exact.lattice.ties import TieName

from ..base.errors import located
from ..formats.loading import read_file
from ..judging.path.solving import ENGINES
from ..tasks import printout_for, question_for
from . import console, options, status

DEFAULT_LIMIT = 1000


@click.command()
@click.argument("problem")
@options.task
@options.observations
@options.format_name
@options.tie_rule
@click.option("--all", "every_path", is_flag=True, help="List the optimal paths, in the rule's order.")
@click.option("--limit", type=click.IntRange(1, 10**9), metavar="N", help=f"List at most N. [default: {DEFAULT_LIMIT}]")
@options.top
@click.option("--engine", type=click.Choice(ENGINES), default=ENGINES[0], help="fraction uses no floats, and is slow.")
@click.option("--bed", is_flag=True, help="Print each run of one state as name, start, end and state.")
@options.as_json
@options.quiet
def solve(
    problem: str,
    task: str,
    observations: str | None,
    format_name: str | None,
    tie: TieName | None,
    every_path: bool,
    limit: int | None,
    top: int | None,
    engine: str,
    bed: bool,
    as_json: bool,
    quiet: bool,
) -> int:
    """Find the most probable path, or sum over all paths, exactly.

    Prints the answer as PROBLEM's judge expects it. The probability, the ties and the float solver's result go to
    standard error. PROBLEM may be - for standard input.

    \b
    Examples:
      hmm-verify solve weather.in
      hmm-verify solve model.json --tie colex-min --json
      hmm-verify solve model.json --all --limit 20
      hmm-verify solve model.json --top 5
      hmm-verify solve model.json --task posteriors
      hmm-verify solve model.json --observations genome.fasta --bed
    """
    question, printout_class = question_for(task, tie, top), printout_for(task, top)
    if top is not None and (every_path or limit):
        raise click.UsageError("--top cannot go with --all or --limit")
    if not printout_class.is_of_best_paths and (every_path or limit):
        raise click.UsageError(f"--all and --limit list best paths, so they do not go with --task {task}")
    if bed and (as_json or every_path or limit or top is not None or not printout_class.is_of_best_paths):
        raise click.UsageError(
            "--bed prints one best path, so it cannot go with --json, --all, --limit, --top or --task"
        )
    document = read_file(problem, format_name, observations)
    if every_path and limit is None:
        limit = DEFAULT_LIMIT
    if not quiet:
        console.warn_about(problem, document)
    for number, each in enumerate(document.problems, 1):
        with located(f"case {number}"):
            question.check(each)
    cases = [question.solve(each, tie, engine) for each in document.problems]
    printout = printout_class(question, document.format, cases, limit, bed)
    remarks = [] if quiet else list(map(printout.case_remarks, cases))
    text = printout.json() if as_json else printout.text()
    console.result(text)
    for number, (each, lines) in enumerate(zip(document.problems, remarks, strict=False), 1):
        console.remark("\n  ".join([f"case {number}: {each.size_text}", *lines]))
    return status.WELL
