"""The posteriors as a picture. Each cell is shaded by its probability, and shows it too, so colour is never needed."""

from ...judging.sums.explanation import SumsExplanation
from ...judging.sums.solving import NO_POSTERIORS
from ..picture import ROW, Kind, Picture
from .values import log_text, total_text

_COLUMN, _NODE = 76, 52  # pixels
_SHADE, _DEEPEST = "#2f81f7", 0.8  # it lets the paper through, so text stays legible in light and in dark


def draw(explanation: SumsExplanation) -> str:
    window, marginals = explanation.posterior_window, explanation.marginals
    marked: dict[Kind, set[tuple[int, int]]] = {
        "answer": explanation.wrong_cells,
        "tied": explanation.tied_cells,
        "chosen": explanation.chosen_cells,
    }
    given = (
        f"all the {window.problem.step_noun}s" if explanation.smoothed else f"the {window.problem.step_noun}s so far"
    )
    note = f"The stronger the shade, the more probable the {window.problem.label_noun}, given {given}."
    meanings = {
        "answer": "A square frame is where the answer is wrong.",
        "tied": "A thin ring is as probable as the chosen one.",
        "chosen": "A thick ring is on the posterior path.",
    }
    note = " ".join([note, *(meanings[kind] for kind in reversed(marked) if marked[kind])])
    picture = Picture(window, _heading(explanation), window.headers, {}, "" if marginals is None else note, _COLUMN)
    for cell in window.cells:
        centre = picture.at(*cell)
        if marginals is None:
            picture.dot(centre)
            continue
        shade = {"class": "share", "fill": _SHADE, "fill-opacity": f"{_DEEPEST * marginals[cell]:.3f}"}
        picture.rectangle(centre, picture.column - 2, ROW - 6, shade)
        for kind, cells in marked.items():
            if cell in cells:
                picture.node(centre, _NODE, kind)
        picture.small_text(centre, _probability_text(float(marginals[cell])))
    return picture.finished()


def _heading(explanation: SumsExplanation) -> list[str]:
    if explanation.marginals is None:
        lines = [NO_POSTERIORS.capitalize()]
    else:
        log = explanation.solved.sums.rough_log
        title = "Posteriors" if explanation.smoothed else "Filtering"
        lines = [f"{title}; total ≈ {total_text(log, 6)} (log {log_text(log, 6)})"]
    if explanation.finding:
        lines.append(f"Answer: {explanation.finding.verdict}")
    if scope := explanation.posterior_window.scope:
        lines.append(scope.capitalize())
    return lines


def _probability_text(probability: float) -> str:
    if probability == 0:
        return "0"
    return f"{probability:.3f}" if probability >= 0.001 else f"{probability:.0e}"
