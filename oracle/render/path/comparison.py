"""Two paths through a trellis, side by side."""

from hmm_verify.exact.base.arrays import Ints, runs

from ...judging.path.loss import Loss
from ...judging.path.verdict import PathFinding
from ...model.checked import CheckedProblem, short_labels
from ..layout import columns
from ..numbers import ratio_text, weight_text

_MOST_ROWS = 12


def zero_text(finding: PathFinding) -> str:
    """Why a path that the trellis has is impossible."""
    zero, path = finding.first_zero, finding.path
    assert zero and path is not None
    problem, labels = finding.problem, short_labels(finding.problem, finding.answer.base)
    source, target = (labels[state] for state in path.take([zero.layer - 1, zero.layer], mode="clip"))
    texts = {
        "start": f"state {target} has start weight 0",
        "transition": f"the move from {source} to {target} at step {zero.layer} has weight 0",
        "likelihood": f"{problem.label_noun} {target} has likelihood 0 at {problem.step_noun} {zero.layer}",
        "end": f"state {source} has end weight 0",
    }
    return f"the path has probability 0, because {texts[zero.table]}"


def comparison(finding: PathFinding, title: str) -> list[str]:
    problem, path, best = finding.problem, finding.path, finding.reference
    assert path is not None and best is not None
    firsts, stops = runs(path != best)
    stretch = finding.worst_stretch
    first, stop = int(firsts[stretch]), int(stops[stretch])
    noun = problem.step_noun
    steps = f"{noun} {first}" if stop == first + 1 else f"{noun}s {first} to {stop - 1}"
    scope = ""
    if len(firsts) > 1:
        steps += f" (stretch {stretch + 1:,} of {len(firsts):,})"
        scope = " in this stretch"
    factors = ", and factors are move · likelihood" if problem.has_move_weights else ""
    lines = [f"the {problem.path_noun}s part at {steps}; {problem.numbered_nouns} count from 0{factors}"]
    lines += _side_by_side(finding, best, path, range(first, stop + 1), title)
    if finding.loss:
        lines.append(f"{title} / answer {ratio_text(finding.loss.stretch_ratio(stretch))}{scope}")
    return lines


def where_they_part(problem: CheckedProblem, loss: Loss, base: int) -> str:
    labels, noun = short_labels(problem, base), problem.step_noun
    firsts, stops = runs(loss.best != loss.answer)
    step, stop = int(firsts[0]), int(stops[0])
    where = f"at {noun} {step} ({labels[loss.answer[step]]} for {labels[loss.best[step]]})"
    if stop == problem.n_steps:
        return f"{where} and never rejoins it"
    return f"{where} and rejoins it at {noun} {stop}"


def is_shown(problem: CheckedProblem, layer: int) -> bool:
    """The move after the last step is shown only if the user gave it weights."""
    return layer < problem.n_steps or (problem.trellis.end is not None and problem.has_move_weights)


def _side_by_side(finding: PathFinding, best: Ints, path: Ints, layers: range, title: str) -> list[str]:
    problem, trellis = finding.problem, finding.problem.trellis
    labels = short_labels(problem, finding.answer.base)

    def state_and_factors(states: Ints, layer: int) -> list[str]:
        source = int(states[layer - 1]) if layer else 0
        target = int(states[layer]) if layer < trellis.n_steps else 0
        move, likelihood = map(weight_text, trellis.factors(layer, source, target))
        if layer == trellis.n_steps:
            return ["", move]
        factors = f"{move} · {likelihood}" if problem.has_move_weights else likelihood
        return [problem.state_text(target, labels[target]), factors]

    shown = set(layers) if len(layers) <= _MOST_ROWS else {*layers[:5], *layers[-3:]}
    if finding.first_zero:
        shown.add(finding.first_zero.layer)
    factors = "factors" if problem.has_move_weights else "likelihood"
    rows = [[finding.problem.step_noun, title, factors, "answer", factors]]
    previous = layers[0] - 1
    for layer in sorted(shown):
        if layer > previous + 1:
            rows.append(["...", "", "", "", ""])
        previous = layer
        if is_shown(problem, layer):
            step = "end" if layer == trellis.n_steps else str(layer)
            rows.append([step, *state_and_factors(best, layer), *state_and_factors(path, layer)])
    return columns(rows)
