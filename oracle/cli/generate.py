import click

from ..base.errors import located
from ..base.number_text import rounded_text
from ..formats.registry import format_named
from ..hunting.families.hmm import FAMILIES, NEAR_PRODUCTS, generated
from ..hunting.families.products import gap_of
from . import console, options, progress, status

_EPILOG = "\b\nFamilies:\n" + "\n".join(f"  {name:<14} {family.aim}" for name, family in FAMILIES.items())


@click.command(epilog=_EPILOG)
@options.text_format
@click.option("--family", type=click.Choice([*FAMILIES]), default="random", show_default=True, metavar="NAME")
@options.seed
@click.option("--cases", type=click.IntRange(1, 10**6), default=1, show_default=True)
@click.option("--states", type=click.IntRange(1), metavar="K", help="By default, 2 to 5 or the family's own.")
@click.option("--steps", type=click.IntRange(1), metavar="T", help="By default, 4 to 12 or the family's own.")
@options.quiet
def generate(
    format_name: str, family: str, seed: int, cases: int, states: int | None, steps: int | None, quiet: bool
) -> int:
    """Write test problems, valid for a format's contest.

    The same arguments give the same file on every machine.

    \b
    Examples:
      hmm-verify generate --format weather --family split-ties --cases 20 > ties.in
      hmm-verify generate --format girlfriend --family unique --states 50 --steps 50 --seed 7
    """
    format = format_named(format_name)
    refusal = f"the family {family} cannot be generated in the format {format.short_name}"
    with located(refusal), progress.only("generating"):
        models = generated(family, format.rules.for_generating(), seed, cases, states, steps)
        text = format.write(models)
    console.result(text)
    if family == NEAR_PRODUCTS and not quiet:
        console.remark(f"the closest runner-up is {rounded_text(min(map(gap_of, models)), 2)} nats behind")
    return status.WELL
