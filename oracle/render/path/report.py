"""What a report says about a path."""

from fractions import Fraction

from hmm_verify.exact.base.arrays import Ints, runs

from ...base.number_text import decimal_text, rounded_text
from ...base.wording import counted
from ...judging.finding import NEAR
from ...judging.path.verdict import PathFinding, Remedies, Zero
from ...model.checked import CheckedProblem, short_labels
from ..layout import columns
from ..numbers import count_text, ratio_text, weight_text
from .hints import hints

_MOST_ROWS = 12


def reason(finding: PathFinding) -> str:
    verdict, gap = finding.verdict, finding.gap
    step = f"{finding.problem.step_noun} {finding.first_difference}"
    if verdict == "no-path":
        return finding.problem.no_path_text
    if verdict == "malformed":
        return finding.answer.flaw(finding.problem) or ""
    if verdict in ("near", "suboptimal") and gap is not None:
        return f"{rounded_text(gap)} nats worse than the best path, first differing at {step}"
    if verdict == "wrong-tie":
        return f"it ties for best, but {finding.policy.tie} picks another path, first differing at {step}"
    if finding.first_zero:
        return f"the path has probability 0, because {_zero_text(finding, finding.first_zero)}"
    if verdict == "impossible":
        assert finding.answer.states is not None
        return finding.problem.misspelling(finding.answer.states, finding.answer.base)
    if verdict == "wrong-score" and finding.score:
        claim, true_value = finding.score.claim, finding.score.true_value
        claimed = rounded_text(claim, 17) if isinstance(claim, Fraction) else claim
        actual = "-inf" if true_value is None else rounded_text(true_value, 17)
        return f"the path passes, but its log probability is {actual}, not the claimed {claimed}"
    return ""


def details(finding: PathFinding) -> list[str]:
    if finding.verdict == "wrong-score":
        return _score_lines(finding)
    if finding.accepted:
        return _allowance(finding)
    return comparison(finding) + _allowance(finding) + _remedies(finding) + hints(finding)


def _zero_text(finding: PathFinding, zero: Zero) -> str:
    problem, labels = finding.problem, short_labels(finding.problem, finding.answer.base)
    source, target = labels[zero.source], labels[zero.target]
    texts = {
        "start": f"state {target} has start weight 0",
        "transition": f"the move from {source} to {target} at step {zero.layer} has weight 0",
        "likelihood": f"{problem.label_noun} {target} has likelihood 0 at {problem.step_noun} {zero.layer}",
        "end": f"state {source} has end weight 0",
    }
    return texts[zero.table]


def _stretch_to_show(finding: PathFinding, stops: Ints) -> int:
    if finding.rounding_allowed:
        return finding.rounding_allowed.stretch
    if finding.loss:
        return finding.loss.largest_stretch
    if finding.first_zero:
        return int(stops.searchsorted(finding.first_zero.layer))
    return 0


def comparison(finding: PathFinding, title: str = "best") -> list[str]:
    """The two paths side by side, over one stretch where they part. `title` is for the one that is not the answer."""
    path, best = finding.path, finding.reference
    if path is None or best is None:
        return []
    firsts, stops = runs(path != best)
    stretch = _stretch_to_show(finding, stops)
    first, stop = int(firsts[stretch]), int(stops[stretch])
    noun = finding.problem.step_noun
    steps = f"{noun} {first}" if stop == first + 1 else f"{noun}s {first} to {stop - 1}"
    scope = ""
    if len(firsts) > 1:
        steps += f" (stretch {stretch + 1:,} of {len(firsts):,})"
        scope = " in this stretch"
    if not finding.problem.has_move_weights:
        lines = [f"the alignments part at {steps}; frames and tokens count from 0"]
    else:
        lines = [f"the paths part at {steps}; steps count from 0, and factors are move · likelihood"]
    lines += _side_by_side(finding, best, path, range(first, stop + 1), title)
    if finding.loss:
        lines.append(f"{title} / answer {ratio_text(finding.loss.stretch_ratio(stretch))}{scope}")
    return lines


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
    ours = finding.policy.tie if finding.verdict == "wrong-tie" else title
    factors = "factors" if problem.has_move_weights else "likelihood"
    rows = [[finding.problem.step_noun, ours, factors, "answer", factors]]
    previous = layers[0] - 1
    for layer in sorted(shown):
        if layer > previous + 1:
            rows.append(["...", "", "", "", ""])
        previous = layer
        if layer < trellis.n_steps or (trellis.end and problem.has_move_weights):
            step = "end" if layer == trellis.n_steps else str(layer)
            rows.append([step, *state_and_factors(best, layer), *state_and_factors(path, layer)])
    return columns(rows)


def _allowance(finding: PathFinding) -> list[str]:
    loss, tolerance = finding.loss, finding.policy.allowed
    if not loss:
        return []
    if finding.policy.tie != "any":
        return [f"allowance: none, as the tie rule {finding.policy.tie} is demanded"]
    if not isinstance(tolerance, str):
        return [f"allowance: {decimal_text(tolerance)} nats in all"]
    if not _is_close(finding):
        return []
    assert finding.rounding_allowed
    stretch, nats = finding.rounding_allowed
    name = f"auto, for {finding.problem.precision}" if tolerance == "auto" else tolerance
    lost = loss.stretch_ratio(stretch).log
    line = f"allowance: {rounded_text(nats)} nats (tolerance {name}) for a stretch that loses {rounded_text(lost)}"
    if lost <= nats and not finding.accepted:
        line += "; but within it, or along another path, there is a detour that gains more than rounding explains"
    return [line]


def _remedies(finding: PathFinding) -> list[str]:
    ties = f"{count_text(finding.solved.rough_count)} paths tie" if finding.verdict == "wrong-tie" else None
    loss = finding.loss.ratio.log if finding.loss and _is_close(finding) else None
    return remedy_lines(finding.problem, finding.remedies, loss, ties)


def _is_close(finding: PathFinding) -> bool:
    assert finding.loss
    if finding.accepted:
        return True
    if not finding.rounding_allowed:
        return is_close(finding.loss.ratio.log, Fraction(finding.policy.allowed), finding.remedies)
    stretch, nats = finding.rounding_allowed
    return is_close(finding.loss.stretch_ratio(stretch).log, nats, finding.remedies)


def is_close(loss: Fraction, allowed: Fraction, remedies: Remedies) -> bool:
    """Whether a failure is so near a pass that the allowance, and a tolerance that would pass it, are worth telling."""
    return remedies.float_type is not None or loss <= NEAR * allowed


def remedy_lines(problem: CheckedProblem, remedies: Remedies, loss: Fraction | None, ties: str | None) -> list[str]:
    """`loss` is for an answer that only just fails, and `ties` says what ties for one that broke a tie wrongly."""
    lines = []
    float_type, tie_rules, base = remedies
    if loss is not None:
        # The loss is good to 12 digits, so it is raised a little before it is rounded up.
        nats = rounded_text(loss * Fraction(10**9 + 1, 10**9), 3, up=True)
        tolerances = f"{float_type} or tolerance {nats}" if float_type else nats
        lines.append(f"it would pass with tolerance {tolerances}")
    if ties:
        lines.append(f"{ties}; it would pass with tie rule {' or '.join([*tie_rules, 'any'])}")
    if base is not None:
        lines.append(f"it would pass if its {problem.label_noun}s were counted from {base} (--base {base})")
    return lines


def _score_lines(finding: PathFinding) -> list[str]:
    if finding.score is None or finding.score.true_value is None:
        return []
    allowed = rounded_text(finding.score.allowance(finding.score_type))
    steps = counted(finding.problem.n_steps, finding.problem.step_noun)
    lines = [f"allowance: {allowed}, the rounding of a {finding.score_type} sum over {steps}"]
    if finding.verdict == "wrong-score" and finding.score.is_the_total(finding.score_type):
        lines.append("the claim is the sum over all paths, not this path's score; the task log-total judges that")
    if float_type := finding.remedies.float_type:
        lines.append(f"it would pass with tolerance {float_type}")
    return lines
