"""What a hunt found, in words that Python and the command line share."""

from ..base.wording import counted
from .instances.batch import Batch
from .search import Catch, Outcome


def causes_text(causes: list[str]) -> str:
    subject = "the cause that fits" if len(causes) == 1 else "the causes that fit"
    return f"{subject} every failure: {', '.join(causes)}"


def origin_lines(catch: Catch, outcome: Outcome) -> list[str]:
    """Where a failure came from, and for the first one, the solver's thresholds."""
    lines = [f"found by the family {catch.trial.family}"]
    instance = catch.trial.instance
    if isinstance(instance, Batch):
        lines.append(f"it is row {catch.place} of a batch with the mask {_mask_text(instance)}")
    elif instance.complexity.problems > 1:
        lines.append(f"it is case {catch.place + 1} of {instance.complexity.problems} in one file")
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


def _mask_text(batch: Batch) -> str:
    rows = ["".join("1" if isinstance(slot, int) else "0" for slot in row) for row in batch.rows]
    if len(rows[0]) > 40:
        return f"of {counted(len(rows), 'row')} and {counted(len(rows[0]), 'step')}"
    return " / ".join(rows)
