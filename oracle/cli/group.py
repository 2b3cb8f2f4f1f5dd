"""The `hmm-verify` command, which hands over to one of the others."""

import importlib

import click

from hmm_verify.exact.kernels import kernel

from . import console
from .repeats import check_repeats

COMMANDS = [
    "solve",
    "diff",
    "explain",
    "convert",
    "certify",
    "check",
    "generate",
    "hunt",
    "judge",
    "validate",
    "package",
]


class _Commands(click.Group):
    """Imports only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f".{cmd_name}", __package__), cmd_name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, arguments = super().resolve_command(ctx, args)
        if command:
            check_repeats(command, ctx, arguments)
        return name, command, arguments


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
