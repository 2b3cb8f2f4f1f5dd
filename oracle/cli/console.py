"""Standard output for results, and standard error for everything else."""

import contextlib
import os
import sys
from collections.abc import Iterable, Iterator

import click

from hmm_verify.exact.base import extensions

from ..base.errors import InputError
from ..base.files import Location, display_name
from ..formats.format import Document
from . import progress


def result(text: str | Iterable[str]) -> None:
    """Results are always UTF-8, so that names survive any locale. A long one may come in pieces."""
    pieces = [text] if isinstance(text, str) else text
    result_bytes(piece.encode(errors="backslashreplace") for piece in pieces)


def result_bytes(pieces: Iterable[bytes]) -> None:
    if sys.stdout is None:
        raise OSError("standard output is closed")
    is_terminal = sys.stdout.isatty()
    for number, piece in enumerate(pieces):
        # A pipe may lead to the terminal too, or to a pager that takes its time.
        with progress.hidden() if is_terminal or number == 0 else progress.paused():
            unwritten = memoryview(piece)
            while unwritten:  # an unbuffered stream may take only a part
                unwritten = unwritten[sys.stdout.buffer.write(unwritten) :]
            if is_terminal:
                sys.stdout.buffer.flush()
    with progress.paused():
        sys.stdout.buffer.flush()


def remark(text: str) -> None:
    with progress.hidden():
        click.echo(text, err=True)


def warn_about(path: Location, document: Document) -> None:
    if warning := document.warning:
        remark(f"warning: {display_name(path)}: {warning}")


def verdict_styled(text: str, accepted: bool) -> str:
    """With the first word coloured, on a terminal only. click itself ignores NO_COLOR."""
    if not (sys.stdout and sys.stdout.isatty()) or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    word, colon, rest = text.partition(":")
    return click.style(word, fg="green" if accepted else "red", bold=True) + colon + rest


def refuse_to_overwrite(output: str, *inputs: Location | None) -> None:
    target = os.path.realpath(output)  # as it will be written: `file/` and `absent/../file` lead to the file
    if not os.path.isfile(target):
        return
    for each in filter(None, [*inputs, click.get_current_context().meta.get("layout file")]):
        with contextlib.suppress(OSError):
            source = os.fstat(0) if each == "-" else os.stat(each)
            if os.path.samestat(os.stat(target), source):
                raise InputError(f"{display_name(output)} is also an input, and would be overwritten")


@contextlib.contextmanager
def reporting(quiet: bool, reads_standard_input: bool) -> Iterator[None]:
    """For the whole of a command: its progress, and the notice about a slow kernel."""
    token = extensions.notify.set(lambda notice: None if quiet else remark(f"note: {notice}"))
    is_typed = reads_standard_input and sys.stdin is not None and sys.stdin.isatty()
    try:
        with contextlib.nullcontext() if quiet else progress.shown(ticking=not is_typed):
            yield
    finally:
        extensions.notify.reset(token)
