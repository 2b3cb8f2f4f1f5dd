"""Hunts real libraries, and prints the rows of the tables in docs/libraries.md.

    python benchmarks/hunt_libraries.py [-v] [PACKAGE | PACKAGE:FUNCTION]...

With -v, each failure and its report go to standard error.
"""

import logging
import sys
import warnings
from importlib.metadata import PackageNotFoundError, version

from libraries import alignments, crfs, hmms, lattices, warping
from libraries.target import Target

from hmm_verify import oracle

TARGETS = [*warping.TARGETS, *alignments.TARGETS, *crfs.TARGETS, *hmms.TARGETS, *lattices.TARGETS]
MOST_NAMED = 4  # families, in one row


def row(each: Target, result: oracle.HuntResult) -> str:
    found = ", ".join(f"`{failure.report.verdict}`" for failure in result.failures) or "none"
    if len(result.families) > MOST_NAMED:
        found += f" in {len(result.families)} families"
    elif result.families:
        found += f" in {', '.join(sorted(result.families))}"
    if not result.complete:
        found += " (time ran out)"
    if not each.keywords.keys() & {"model", "task"}:
        rule = oracle.infer_tie_rule(each.decode, dtype=each.keywords.get("dtype", "float64"))
        found += f"; ties go by {rule or 'no rule'}"
    keywords = dict(each.keywords)
    model, task = keywords.pop("model", "hmm"), keywords.pop("task", "path")
    others = ", ".join(f"{keyword}={value}" for keyword, value in keywords.items())
    return f"| {each.package} {version(each.package)} | `{each.name}` | {model} | {task} | {others} | {found} |"


def main(arguments: list[str]) -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    wanted = set(arguments) - {"-v"}
    for each in TARGETS:
        if wanted and not wanted & {each.package, f"{each.package}:{each.name}"}:
            continue
        try:
            version(each.package)
        except PackageNotFoundError:
            print(f"{each.package} is not installed", file=sys.stderr)
            continue
        result = oracle.hunt(each.decode, seconds=3600, **each.keywords)
        print(row(each, result), flush=True)
        if "-v" in arguments and result.failures:
            print(result, result.families, *result.failures, sep="\n", file=sys.stderr, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
