"""The forward and backward tables as text and as JSON."""

from fractions import Fraction
from typing import Any

from ...base.number_text import as_float, rounded_text
from ...judging.sums.explanation import LogTable, SumsExplanation
from ...judging.sums.solving import NO_POSTERIORS
from ..explainer import Explainer
from ..grid import grid_lines, scope_lines
from ..json_output import finite
from .machine import total_members
from .svg import draw
from .values import power_text, total_line

_DIGITS = 6

_FORWARD = "the sum over all ways from the start into each state, with that step's likelihood"
_BACKWARD = "the sum over all ways on from each state to the end, without that step's likelihood"


def explanation_text(explanation: SumsExplanation) -> str:
    forward, backward = explanation.log_tables
    unit = ", in natural logs" if explanation.in_logs else ""
    lines = [total_line(explanation.solved.sums, exactly=False), *scope_lines(explanation.window)]
    lines += ["", f"Forward{unit}: {_FORWARD}", *_sums(explanation, forward)]
    lines += ["", f"Backward{unit}: {_BACKWARD}", *_sums(explanation, backward)]
    return "\n".join([*lines, "", *_marginals(explanation)])


def _sums(explanation: SumsExplanation, table: LogTable) -> list[str]:
    window = explanation.window
    texts = {(step, state): _sum_text(table[step][state], explanation.in_logs) for step, state in window.cells}
    return grid_lines(window, window.headers, texts)


def _sum_text(log: Fraction | None, in_logs: bool) -> str:
    if not in_logs:
        return power_text(log, _DIGITS)
    return "-inf" if log is None else rounded_text(round(log, 15), 9)


def _marginals(explanation: SumsExplanation) -> list[str]:
    marginals, window = explanation.marginals, explanation.posterior_window
    if marginals is None:
        return [NO_POSTERIORS]
    marks = [
        ("*", "most probable", explanation.chosen_cells),
        ("=", f"tied, and not chosen by {explanation.solved.tie}", explanation.tied_cells),
        ("!", "the answer is wrong here", explanation.wrong_cells),
    ]
    texts = {}
    for cell in window.cells:
        own_marks = "".join(mark for mark, _, cells in marks if cell in cells)
        texts[cell] = f"{marginals[cell]:.{_DIGITS}g} {own_marks}".rstrip()
    caption = (
        "Posteriors: forward × backward / total" if explanation.smoothed else "Filtering: forward / its step's sum"
    )
    if not window.problem.labels_are_states:
        caption += ", added up over the states of each label"
    lines = [caption, *grid_lines(window, window.headers, texts)]
    if legend := [f"{mark} {meaning}" for mark, meaning, cells in marks if cells]:
        lines.append("  " + "   ".join(legend))
    return lines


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
