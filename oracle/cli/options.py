"""Options that several commands share."""

import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from hmm_verify.exact.lattice.ties import TIE_NAMES

from ..base.errors import InputError
from ..formats.layout import is_layout, parse_layout
from ..formats.registry import FORMATS
from ..model.policy import DEMANDED_TIES
from ..tasks import TASKS
from . import console

DEFAULT_TASK = "path"
DEFAULT_TIMEOUT = 60


class Seconds(click.FloatRange):
    name = "seconds"

    def __init__(self) -> None:
        super().__init__(min=0, min_open=True)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        seconds: float = super().convert(value, param, ctx)
        if math.isnan(seconds):
            self.fail("nan is not a number of seconds", param, ctx)
        return seconds


def layout_file(format_name: str) -> Path | None:
    return Path(format_name.removeprefix("@")) if format_name.startswith("@") else None


class FormatName(click.Choice):  # type: ignore[type-arg]
    """A layout is checked here, so that a mistake in it is never blamed on a file."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not is_layout(value):
            return super().convert(value, param, ctx)
        if ctx:
            ctx.meta["layout file"] = layout_file(value)  # an input, for `console.refuse_to_overwrite`
        try:
            return parse_layout(value).text
        except InputError as error:
            self.fail(str(error), param, ctx)


_WRITABLE = [name for name in FORMATS if FORMATS[name].can_write]
_OR_LAYOUT = "or a layout such as 'cases T K M observations start transition emission; base=1', or @FILE for one."
format_name = click.option(
    "--format",
    "format_name",
    type=FormatName([*FORMATS]),
    metavar="FORMAT",
    help=f"{', '.join(FORMATS)}, {_OR_LAYOUT} By default, recognised from the content.",
)
text_format = click.option(
    "--format",
    "format_name",
    required=True,
    type=FormatName(_WRITABLE),
    metavar="FORMAT",
    help=f"{', '.join(_WRITABLE)}, {_OR_LAYOUT}",
)
observations = click.option(
    "--observations",
    metavar="FILE",
    help="Observations for the model: tokens, a column, a sequence to a line, FASTA or .npy. Each sequence is a case.",
)
task = click.option(
    "--task",
    type=click.Choice([*TASKS]),
    default=DEFAULT_TASK,
    help="The best path; the sum over all paths, or its log; each state's probability at each step, given all the "
    "steps or those so far; each step's most probable state; expected counts, each move's probability at each "
    "step, or the tables after one round of Baum-Welch; or the cells of the Viterbi, forward or backward table. "
    "[default: path]",
)
tie_rule = click.option(
    "--tie",
    type=click.Choice(TIE_NAMES),
    help="Which optimal path to pick. [default: the problem's own, else lex-min]",
)
demanded_tie = click.option(
    "--tie", type=click.Choice(DEMANDED_TIES), help="Demand this rule's path. [default: the problem's own]"
)
tolerance = click.option(
    "--tolerance",
    metavar="X",
    help="The error allowed: a number, auto, float64, float32, float16 or bfloat16. [default: the problem's own]",
)
base = click.option(
    "--base", type=click.IntRange(0, 1), metavar="0|1", help="Read states as numbers counted from this."
)
top = click.option("--top", type=click.IntRange(1), metavar="K", help="The K best paths, best first, one to a line.")
timeout = click.option(
    "--timeout", type=Seconds(), default=DEFAULT_TIMEOUT, show_default=True, help="For one run of the solver."
)
seed = click.option("--seed", type=int, default=0, show_default=True)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def quiet(command: Callable[..., int]) -> Callable[..., int]:
    """A command with this option reports its progress, unless the option is given."""

    @functools.wraps(command)
    def reported(**given: Any) -> int:
        reads_standard_input = any(value == "-" for name, value in given.items() if name != "output")
        with console.reporting(given["quiet"], reads_standard_input):
            return command(**given)

    return click.option("-q", "--quiet", is_flag=True, help="No summaries, warnings or progress.")(reported)
