from pathlib import Path

import click

from ..base.files import display_name, require_path
from ..base.number_text import rounded_text
from ..base.wording import counted
from ..formats.registry import format_named
from ..packages.contest import Contest
from ..packages.folder import check_unused, write_package
from ..packages.statement import demand_text
from ..packages.suite import Suite
from ..packages.wrong_solutions import rejections
from . import console, options, progress, status


@click.command()
@options.text_format
@options.demanded_tie
@options.tolerance
@options.seed
@click.option("-o", "--output", required=True, metavar="DIR", help="A new folder.")
@options.quiet
def package(format_name: str, tie: str | None, tolerance: str | None, seed: int, output: str, quiet: bool) -> int:
    """Write a whole contest problem, which needs nothing of ours.

    DIR gets samples, tests from every family that fits, their answers, a statement, validators for Kattis and DOMjudge,
    an exact solution, and checker.cpp for testlib's protocol. Then it says which wrong solutions the tests reject.

    \b
    Examples:
      hmm-verify package --format weather -o weather
      hmm-verify package --format @layout.txt --tie any --tolerance 1e-6 -o decoding
    """
    contest = Contest.of(format_named(format_name), tie, tolerance)
    require_path(output)
    check_unused(Path(output))
    with progress.only("writing tests", "trying wrong solutions"):
        suite = Suite.of(contest, seed)
        rejected = rejections(suite)
    write_package(suite, Path(output))
    if not quiet:
        if suite.unfit:
            console.remark(f"these families do not fit the format: {', '.join(suite.unfit)}")
        if suite.unfair:
            console.remark(f"these are left out, as rounding could excuse a worse path: {', '.join(suite.unfair)}")
        if not (contest.format.rules.most_steps and contest.format.rules.most_states):
            console.remark("warning: a statement needs limits, and the layout lacks T<= or K<=")
    console.result(_account(suite, rejected, output))
    return status.WELL


def _account(suite: Suite, rejected: dict[str, str | None], folder: str) -> str:
    n_cases = sum(len(test.cases) for test in suite.tests)
    lines = [
        f"wrote {counted(len(suite.tests), 'test')} with {counted(n_cases, 'case')} to {display_name(folder)}",
        f"the checker accepts {demand_text(suite.contest)}",
    ]
    if suite.closest_gap is not None:
        lines.append(f"the smallest gap in near-products is {rounded_text(suite.closest_gap, 2)} nats")
    lines.append("these solutions were tried on the tests:")
    width = max(map(len, rejected))
    for kind, test in rejected.items():
        lines.append(f"  {kind:<{width}}  {f'rejected by {test}' if test else 'passes every test'}")
    if suite.contest.policy.tie == "any":
        lines.append("every tie rule passes, as none is demanded")
    return "\n".join(lines) + "\n"
