import json

import click

from ..base.files import display_name, write_whole
from ..base.wording import counted
from ..formats.loading import read_file
from ..judging.path.certificates import certificate_for
from ..judging.path.solving import solve_as_judged
from . import console, options, status


@click.command()
@click.argument("problem")
@click.option("-o", "--output", required=True, metavar="CERTIFICATE", help="The file to write; - for standard output.")
@options.observations
@options.format_name
@options.tie_rule
@options.quiet
def certify(
    problem: str, output: str, observations: str | None, format_name: str | None, tie: str | None, quiet: bool
) -> int:
    """Write a proof of the path and its tie-break.

    \b
    Example:
      hmm-verify certify weather.in -o proof.json
    """
    console.refuse_to_overwrite(output, observations, problem)
    document = read_file(problem, format_name, observations)
    cases = [solve_as_judged(each, tie) for each in document.problems]
    text = json.dumps(certificate_for(cases), separators=(",", ":")) + "\n"
    if output == "-":
        console.result(text)
    else:
        write_whole(output, text.encode())
    if not quiet:
        console.warn_about(problem, document)
        for number, solved in enumerate(cases, 1):
            if not solved.possible:
                console.remark(f"warning: case {number}: {solved.problem.no_path_text}")
        where = "" if output == "-" else f" in {display_name(output)}"
        console.remark(f"certified {counted(len(cases), 'case')}{where} ({len(text):,} bytes)")
    return status.WELL
