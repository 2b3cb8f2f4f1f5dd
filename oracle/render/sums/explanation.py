"""The forward and backward tables as text and as JSON."""

from fractions import Fraction
from typing import Any

from ...base.number_text import as_float, rounded_text
from ...judging.sums.explanation import LogTable, SumsExplanation
from ...judging.sums.solving import NO_POSTERIORS
from ..explainer import Explainer
from ..grid import Mark, grid_lines, marked_lines, scope_lines, table_caption
from ..json_output import finite
from .svg import draw
from .values import power_text, total_line, total_members

_DIGITS = 6


def explanation_text(explanation: SumsExplanation) -> str:
    window, in_logs = explanation.window, explanation.display.logs
    lines = [total_line(explanation.solved.sums, exactly=False), *scope_lines(window)]
    for algorithm, table in zip(("forward", "backward"), explanation.log_tables, strict=True):
        texts = {(step, state): _sum_text(table[step][state], in_logs) for step, state in window.cells}
        lines += ["", table_caption(algorithm, in_logs), *grid_lines(window, window.headers, texts)]
    return "\n".join([*lines, "", *_marginals(explanation)])


def _sum_text(log: Fraction | None, in_logs: bool) -> str:
    if not in_logs:
        return power_text(log, _DIGITS)
    return "-inf" if log is None else rounded_text(round(log, 15), 9)


def _marginals(explanation: SumsExplanation) -> list[str]:
    marginals, window = explanation.marginals, explanation.posterior_window
    if marginals is None:
        return [NO_POSTERIORS]
    marks: list[Mark] = [
        ("*", "most probable", explanation.chosen_cells),
        ("=", f"tied, and not chosen by {explanation.solved.tie}", explanation.tied_cells),
    ]
    texts = {cell: f"{marginals[cell]:.{_DIGITS}g}" for cell in window.cells}
    caption = (
        "Posteriors: forward × backward / total" if explanation.smoothed else "Filtering: forward / its step's sum"
    )
    if not window.problem.labels_are_states:
        caption += ", added up over the states of each label"
    return [caption, *marked_lines(window, texts, marks, explanation.wrong_cells)]


def explanation_members(explanation: SumsExplanation) -> dict[str, Any]:
    """Each table has a row for each step shown. A log of 0 is null."""
    window, marginals, columns = explanation.window, explanation.marginals, explanation.posterior_window.states

    def logs(table: LogTable) -> list[list[float | None]]:
        rows = [[table[step][state] for state in window.states] for step in window.steps]
        return [[None if log is None else finite(as_float(log)) for log in row] for row in rows]

    forward, backward = explanation.log_tables
    return {
        "task": explanation.task,
        "total": total_members(explanation.solved.sums),
        "steps": list(window.steps),
        "states": window.states,
        "log_forward": logs(forward),
        "log_backward": logs(backward),
        "columns": columns,
        "table": None if marginals is None else marginals[window.steps][:, columns].tolist(),
    }


EXPLAINER = Explainer(
    explain=lambda question, solved, finding, display: SumsExplanation(solved, question.name, finding, display),
    text=explanation_text,
    members=explanation_members,
    picture=draw,
)
