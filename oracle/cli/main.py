"""The entry point. Whatever goes wrong ends here, as a message and a status that means trouble."""

import contextlib
import importlib
import io
import os
import signal
import sys
from typing import NoReturn

import click

from hmm_verify.exact import kernel

from ..errors import InputError
from ..wording import printable, shortened
from . import console, status

COMMANDS = ["solve", "diff", "explain", "certify", "check", "generate", "hunt", "judge", "validate"]


class _Commands(click.Group):
    """Imports only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f".{cmd_name}", __package__), cmd_name)
        return command


def _show_version(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        console.result(f"hmm-verify {version('hmm-verify')} ({kernel.name()} kernel)\n")
        context.exit()


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_version,
    help="Show version and kernel.",
)
def commands() -> None:
    """The exact Viterbi decoder that other decoders are checked against.

    \b
    Examples:
      hmm-verify solve problem.json
      hmm-verify diff problem.json answer.txt
      hmm-verify hunt --format weather --run ./solver

    Exit status: 0 all is well, 1 an answer or certificate is rejected, 2 trouble.
    """


def run(arguments: list[str]) -> int:
    """Run a command line, and return its exit status."""
    for_testlib = arguments[:2] == ["judge", "testlib"]
    try:
        if arguments in ([], ["judge"]):
            with contextlib.redirect_stdout(sys.stderr):
                run([*arguments, "--help"])
            return status.TROUBLE
        # Not commands.main(), which exits 1 on Ctrl-C and on a closed pipe.
        with commands.make_context("hmm-verify", list(arguments)) as context:
            return int(commands.invoke(context))
    except click.exceptions.Exit as early:
        return int(early.exit_code)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "hmm-verify"
        message = printable(" ".join(error.format_message().split())) + f"\nTry '{command} --help'."
    except InputError as error:
        message = str(error)
    except KeyboardInterrupt:
        message = "interrupted"
    except MemoryError:
        message = "out of memory"
    except BrokenPipeError:
        message = ""
    except OSError as error:
        message = printable(str(error))
    except Exception as error:
        message = (
            f"a fault in hmm-verify itself, please report it: {type(error).__name__}: {shortened(str(error), 300)}"
        )
    with contextlib.suppress(OSError):
        if message:
            console.remark(f"FAIL {message}" if for_testlib else f"hmm-verify: error: {message}")
    return status.TESTLIB["fail"] if for_testlib else status.TROUBLE


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    for name in "SIGTERM", "SIGHUP":  # as Ctrl-C, so that solvers and drafts are cleaned up
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    exit_status = run(sys.argv[1:])
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # Python would try again as it exits, and complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(exit_status)
