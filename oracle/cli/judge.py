import codecs
import difflib
import os
import re
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import click

from ..base.errors import InputError
from ..base.files import read_bytes, write_whole
from ..base.limits import FILE_BYTES
from ..base.wording import quoted
from ..formats.loading import read_file
from ..running.jury import Jury, Ruling
from ..tasks import question_for
from . import console, options, status

_PREFIXES = {
    "accepted": "ok",
    "wrong-answer": "wrong answer",
    "presentation-error": "wrong output format",
    "fail": "FAIL",
}


@click.group()
def judge() -> None:
    """Serve as a contest's checker."""


@judge.command(context_settings={"ignore_unknown_options": True})
@options.task
@options.observations
@options.format_name
@options.demanded_tie
@options.tolerance
@click.option("--testset", multiple=True, expose_value=False, help="Ignored; testlib's callers pass it.")
@click.option("--group", multiple=True, expose_value=False, help="Ignored likewise.")
@click.argument("files", nargs=-1, metavar="INPUT OUTPUT ANSWER [REPORT [-appes]]")
def testlib(files: tuple[str, ...], **given: Any) -> int:
    """A checker in testlib's protocol.

    Exit status: 0 ok, 1 wrong answer, 2 presentation error, 3 the jury's or the checker's fault.

    \b
    Example:
      hmm-verify judge testlib --format weather 01.in output.txt 01.ans
    """
    as_xml = len(files) == 5 and files[4].lower() == "-appes"
    if not (len(files) in (3, 4) or as_xml) or any(name.startswith("-") and name != "-" for name in files[:4]):
        raise click.UsageError("expected INPUT OUTPUT ANSWER [REPORT [-appes]]")
    problem, output, answer, *report = files
    if report:
        console.refuse_to_overwrite(report[0], given["observations"], problem, output, answer)
    try:
        jury = _jury(problem, **given)
        ruling = jury.rule_on(read_bytes(answer).removeprefix(codecs.BOM_UTF8))
        if ruling.outcome != "accepted":
            raise InputError(f"the jury's answer does not pass: {ruling.message}")
        ruling = _rule_on_file(jury, output, skipped=codecs.BOM_UTF8)
    except InputError as error:
        ruling = Ruling("fail", str(error))
    if as_xml:
        head = '<?xml version="1.0" encoding="windows-1251"?>'  # as testlib writes it; ASCII suits any reader
        xml = f'{head}<result outcome = "{ruling.outcome}">{escape(ruling.message)}</result>\n'
        write_whole(report[0], xml.encode("ascii", "xmlcharrefreplace"))
    elif report:
        write_whole(report[0], ruling.message.encode())
    else:
        console.remark(f"{_PREFIXES[ruling.outcome]} {ruling.message}")
    return status.TESTLIB[ruling.outcome]


class _TakesAnyFlags(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A trailing flag such as -whitespace gets a second dash, or click would find the option -h in it."""
        trailing = [f"-{each}" if re.match(r"-(?!-).*h", each) else each for each in args[3:]]
        return super().parse_args(ctx, args[:3] + trailing)


@judge.command(cls=_TakesAnyFlags, context_settings={"ignore_unknown_options": True})
@options.task
@options.observations
@options.format_name
@options.demanded_tie
@options.tolerance
@click.argument("problem", metavar="INPUT")
@click.argument("answer", type=click.Path(exists=True, dir_okay=False))
@click.argument("feedback_dir", type=click.Path(exists=True, file_okay=False))
@click.argument("flags", nargs=-1)
def kattis(problem: str, answer: str, feedback_dir: str, flags: tuple[str, ...], **given: Any) -> int:
    """An output validator for Kattis and DOMjudge.

    The submission's output comes on standard input. ANSWER may be empty, and is not read. FLAGS meant for
    another validator, such as case_sensitive or float_tolerance 1e-6, are ignored.
    Exit status: 42 accepted, 43 wrong, 2 trouble.

    \b
    Example:
      hmm-verify judge kattis --format weather 01.in 01.ans feedback/ < output.txt
    """
    ours = [name for option in kattis.params for name in option.opts if name.startswith("--")]
    for flag in filter(lambda flag: flag.startswith("-"), flags):
        if meant := difflib.get_close_matches(flag.partition("=")[0], ours, n=1, cutoff=0.85):
            raise click.NoSuchOption(flag, possibilities=meant)  # to ignore a slip for ours would change verdicts
        console.remark(f"warning: set aside the argument {quoted(flag)}")
    ruling = _rule_on_file(_jury(problem, **given), "-")
    write_whole(Path(feedback_dir, "judgemessage.txt"), f"{_PREFIXES[ruling.outcome]} {ruling.message}\n".encode())
    return status.KATTIS_ACCEPTED if ruling.outcome == "accepted" else status.KATTIS_REJECTED


def _jury(problem: str, task: str, tie: str | None, tolerance: str | None, **reading: Any) -> Jury:
    return Jury.of(question_for(task, tie), read_file(problem, **reading), tie, tolerance)


def _rule_on_file(jury: Jury, output: str, skipped: bytes = b"") -> Ruling:
    """A missing or enormous output is the contestant's fault. It may start with `skipped`."""
    try:
        content = read_bytes(output)
    except InputError as error:
        if output == "-" or not os.path.isfile(output) or os.path.getsize(output) > FILE_BYTES.most:
            return Ruling("presentation-error", str(error))
        raise
    return jury.rule_on(content.removeprefix(skipped))
