"""The `hmm-verify` command, which hands over to one of the others."""

import copy
import importlib

import click

from hmm_verify.exact.kernels import kernel

from ..base.wording import quoted
from . import console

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
            _check_repeats(command, ctx, arguments)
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


def _check_repeats(command: click.Command, parent: click.Context, arguments: list[str]) -> None:
    """Of an option that is given twice, click keeps the last value and says nothing.

    A second solver is refused, since a pass would seem to cover both. Any other option only gets a warning: wrapper
    scripts and contest systems override a flag by appending it.
    """
    if isinstance(command, click.Group):
        if arguments and (inner := command.get_command(parent, arguments[0])):
            _check_repeats(inner, parent, arguments[1:])
        return
    collecting = copy.copy(command)
    collecting.params = [copy.copy(parameter) for parameter in command.params]
    single = [each for each in collecting.params if isinstance(each, click.Option) and _takes_one_value(each)]
    for option in single:
        option.multiple = True
    context = click.Context(collecting, parent, command.name, resilient_parsing=True, **command.context_settings)
    given, _, _ = collecting.make_parser(context).parse_args(list(arguments))

    warnings = []
    for option in single:
        values, flag = given.get(option.name or ""), option.opts[-1]
        if not isinstance(values, list) or len(set(values)) < 2:
            continue
        if flag == "--run":
            raise click.UsageError("--run is given more than once; judge one solver at a time", context)
        warnings.append(f"warning: {flag} is given more than once; only the last, {quoted(values[-1])}, is used")
    if warnings and given.get("quiet") is not True:
        # At the end, because a contest takes the start of standard error as the verdict.
        parent.call_on_close(lambda: console.remark("\n".join(warnings)))


def _takes_one_value(option: click.Option) -> bool:
    return not (option.is_flag or option.count or option.multiple)
