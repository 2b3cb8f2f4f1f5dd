"""What a hunt found, in words that Python and the command line share."""

from ..base.wording import counted
from .families.catalogue import SEVERAL_CASES
from .search import Catch, Outcome


def causes_text(causes: list[str]) -> str:
    subject = "the cause that fits" if len(causes) == 1 else "the causes that fit"
    return f"{subject} every failure: {', '.join(causes)}"


def row_text(row: int, n_rows: int) -> str:
    return f"it is row {row} of a batch of {n_rows}"


def origin_lines(catch: Catch, outcome: Outcome) -> list[str]:
    """Where a failure came from, and for the first one, the solver's thresholds."""
    lines = [f"found by the family {catch.trial.family}"]
    n_problems = catch.trial.instance.complexity.problems
    if catch.place is not None and catch.trial.family == SEVERAL_CASES:
        lines.append(f"it is case {catch.place + 1} of {n_problems} in one file")
    elif catch.place is not None:
        lines.append(row_text(catch.place, n_problems))
    if catch is outcome.catches[0]:
        lines += [f"threshold in {threshold.failed.family}: {threshold.text}" for threshold in outcome.thresholds]
    return lines


def unfinished_warning(outcome: Outcome, option: str) -> str | None:
    """`option` is how the user gives the hunt more time."""
    if outcome.complete:
        return None
    if outcome.tried == outcome.planned:
        return f"time ran out before the failures were fully shrunk and explained; raise {option}"
    progress = f"after {outcome.tried:,} of {counted(outcome.planned, 'problem')}"
    if any(catch.finding.verdict == "timeout" for catch in outcome.catches):
        return f"the hunt is incomplete: it stopped {progress}, when the solver ran out of time"
    return f"the hunt is incomplete: time ran out {progress}; raise {option}"
