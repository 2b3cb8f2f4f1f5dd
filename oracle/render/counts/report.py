"""The wording of findings about counts, gradients and Baum-Welch's tables."""

import math

from ...base.wording import counted, printable, shortened
from ...judging.counts.checks import Miss, TableOutcome
from ...judging.counts.verdict import CountsFinding, by_table
from ...judging.finding import NEAR
from ...judging.sums.rounding.profile import SMALLEST_CELL
from ...judging.sums.solving import NO_POSTERIORS
from ..layout import columns
from ..sums.report import cell_texts, size_text

_MOST_ROWS_LISTED = 6


def reason(finding: CountsFinding) -> str:
    if finding.verdict == "no-path":
        return NO_POSTERIORS
    if finding.accepted:
        return f"the largest error is {size_text(finding.gap)}" if finding.gap else ""
    return finding.flaw or "; ".join(_extent(finding, key, own) for key, own in by_table(finding.failures).items())


def _extent(finding: CountsFinding, key: str, failures: list[TableOutcome]) -> str:
    n_wrong, n_cells = sum(outcome.n_wrong for outcome in failures), finding.answer.tables[key].values.size
    if n_wrong:
        text = f"{key} is wrong in {n_wrong:,} of {counted(n_cells, 'cell')}"
    else:
        n_rows = sum(outcome.n_wrong_rows for outcome in failures)
        text = f"the errors add up to too much in {counted(n_rows, 'row')} of {key}"
    rows = [f"{outcome.batch_row:,}" for outcome in failures if outcome.batch_row is not None]
    if len(rows) > _MOST_ROWS_LISTED:
        return f"{text}, in {len(rows):,} rows of the batch, from row {rows[0]}"
    return f"{text}, in {'row' if len(rows) == 1 else 'rows'} {', '.join(rows)} of the batch" if rows else text


def details(finding: CountsFinding) -> list[str]:
    if finding.verdict == "correct":
        left_out = [key for key in finding.truth.forms if key not in finding.answer.tables]
        return [f"not in the answer, and so not checked: {', '.join(left_out)}"] if left_out else []
    failures = by_table(finding.failures)
    if not failures:
        return []
    rows, remarks = [["", "cell", "answer", "true", "error", ""]], []
    for key, own in failures.items():
        worst = max(own, key=lambda outcome: outcome.worst.error)
        for name, outcome, miss in ("first", own[0], own[0].first), ("worst", worst, worst.worst):
            texts = cell_texts(miss.answer, miss.true, is_wrong=True)
            rows.append([name, _cell_name(finding, key, miss), *texts, _aside(outcome, miss)])
        remarks += _rounding_lines(key, own)
    if right := [key for key in finding.answer.tables if key not in failures]:
        remarks.append(f"{' and '.join(right)} {'is' if len(right) == 1 else 'are'} right")
    return [*columns(rows), *remarks]


def _cell_name(finding: CountsFinding, key: str, miss: Miss) -> str:
    names = finding.truth.forms[key]._replace(shape=miss.cell).axis_names
    texts = [shortened(printable(own[at]), 32) if own else str(at) for at, own in zip(miss.cell, names, strict=True)]
    return f"{key}[{', '.join(texts)}]"


def _aside(outcome: TableOutcome, miss: Miss) -> str:
    if miss.is_padding:
        return "this is padding"
    return "no path uses this" if outcome.is_unused else ""


def _rounding_lines(key: str, failures: list[TableOutcome]) -> list[str]:
    """Only if the error is near what is allowed."""
    worst = max(failures, key=lambda outcome: outcome.row_error if math.isfinite(outcome.row_error) else math.inf)
    if not worst.allowance or worst.worst.is_padding:
        return []
    if not worst.row_error <= NEAR * worst.allowance.row:
        return []
    if worst.row_error <= worst.allowance.row and (worst.allowance.cell >= 1 or not worst.n_wrong):
        return [f"{key}: rounding excuses no row of zeros, no wrong sign, and no weight where the truth is 0"]
    return [
        f"{key}: the errors of the worst row add up to {size_text(worst.row_error)} of its counts; "
        f"{worst.float_type} rounding explains {size_text(worst.allowance.row)} of a row, "
        f"and {size_text(worst.allowance.cell)} of a cell (or of {SMALLEST_CELL})"
    ]
