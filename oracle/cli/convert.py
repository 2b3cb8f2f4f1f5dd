import os
import sys
from typing import Any

import click

from ..base.errors import InputError, located
from ..base.files import display_name, write_whole
from ..base.limits import FILE_BYTES
from ..base.wording import counted
from ..formats.conversion import converted
from ..formats.format import Document
from ..formats.gathering import Gathering
from ..formats.registry import format_named
from . import console, options, status


@click.command()
@click.argument("problem", required=False)
@click.option("--start", metavar="FILE", help="A weight for each state; or the word uniform.")
@click.option("--transition", metavar="FILE", help="States × states, from row to column.")
@click.option("--emission", metavar="FILE", help="States × symbols.")
@click.option("--likelihoods", metavar="FILE", help="Steps × states, in place of --emission and --observations.")
@click.option("--end", metavar="FILE", help="A weight for each state.")
@options.observations
@click.option("--log", "is_log", is_flag=True, help="The table files hold natural logs.")
@click.option("--base", type=click.IntRange(0, 1), metavar="0|1", help="What observations and answers count from.")
@click.option("--missing", multiple=True, metavar="SYMBOL", help='A symbol that means "not observed"; may be repeated.')
@options.format_name
@click.option("--to", "target", default="json", metavar="FORMAT", help="npz, a contest or a layout. [default: json]")
@click.option("-o", "--output", default="-", metavar="FILE", help="By default, standard output.")
@options.quiet
def convert(
    problem: str | None,
    observations: str | None,
    is_log: bool,
    base: int | None,
    missing: tuple[str, ...],
    format_name: str | None,
    target: str,
    output: str,
    quiet: bool,
    **tables: Any,
) -> int:
    """Join tables and observations into one problem, or change a problem's format.

    A table is CSV, TSV or spaced text, with or without labels; from/to/weight triples; or .npy. It replaces PROBLEM's
    own. Without observations the result is a model, for other commands to take with --observations. How each file was
    read goes to standard error.

    \b
    Examples:
      hmm-verify convert --transition trans.csv --emission emit.csv --start start.csv -o model.json
      hmm-verify convert model.hmm --observations test.seq -o problem.json
      hmm-verify convert problem.json --to girlfriend
    """
    files = {role: path for role, path in tables.items() if path is not None}
    if problem is None and not files:
        raise click.UsageError("give PROBLEM, or tables such as --transition and --emission")
    if is_log and not files:
        raise click.UsageError("--log is about table files, and none is given")
    inputs = [problem, observations, *files.values()]
    if inputs.count("-") > 1:
        raise click.UsageError("only one file can be standard input")
    console.refuse_to_overwrite(output, *inputs, options.layout_file(target))
    with located("--to"):
        format = format_named(target)
        if not (format.can_write or format.can_save):
            raise InputError(f"{format.name} can only be read")
    if format.name == "npz" and output == "-" and sys.stdout and sys.stdout.isatty():
        raise click.UsageError("npz is not text; name a file with -o")

    gathering = Gathering(base, missing)
    if problem is not None:
        gathering.add_problem(problem, format_name, scores_follow="likelihoods" in files)
    is_uniform = files.get("start") == "uniform" and not os.path.exists("uniform")
    if is_uniform:
        del files["start"]
    gathering.add_tables(files, is_log, is_uniform)
    if observations is not None:
        gathering.add_observations(observations)
    content = converted(gathering.cases, format)
    FILE_BYTES.check(len(content))
    if output == "-":
        console.result_bytes([content])
    else:
        write_whole(output, content)
    if not quiet:
        _tell(gathering, Document.of(format, gathering.cases), output)
    return status.WELL


def _tell(gathering: Gathering, written: Document, output: str) -> None:
    for reading in gathering.readings:
        console.remark(reading)
    warnings = [*gathering.warnings, written.warning]
    if output.lower().endswith(".npz") and written.format.name != "npz":
        warnings.append(f"{display_name(output)} is written as {written.format.name}; add --to npz for an archive")
    for warning in filter(None, warnings):
        console.remark(f"warning: {warning}")
    if written.model:
        sample = written.model.sample
        what = f"a model of {counted(sample.n_states, 'state')} and {counted(len(sample.by_symbol.keys), 'symbol')}"
    elif len(written.problems) == 1:
        what = f"a problem of {written.problems[0].size_text}"
    else:
        what = counted(len(written.problems), "problem")
    console.remark(f"wrote {what}" + ("" if output == "-" else f" to {display_name(output)}"))
