"""What a report says about a path."""

from dataclasses import replace
from fractions import Fraction

from ...base.number_text import decimal_text, rounded_text
from ...base.wording import counted
from ...judging.finding import NEAR
from ...judging.path.verdict import PathFinding, Remedies
from ...model.checked import CheckedProblem
from ..kinds import wording_for
from ..numbers import count_text, worse_text


def reason(finding: PathFinding) -> str:
    verdict, gap = finding.verdict, finding.gap
    step = f"{finding.problem.step_noun} {finding.first_difference}"
    if verdict == "no-path":
        return finding.problem.no_path_text
    if verdict == "malformed":
        return finding.answer.flaw(finding.problem) or ""
    if verdict in ("near", "suboptimal") and gap is not None:
        return f"{worse_text(finding.problem, gap)} than the best path, first differing at {step}"
    if verdict == "wrong-tie":
        return f"it ties for best, but {finding.policy.tie} picks another path, first differing at {step}"
    if verdict == "impossible" and finding.path is None:
        return finding.answer.misspelling(finding.problem)
    if verdict == "impossible":
        return wording_for(finding.problem).zero_text(finding)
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
    return comparison(finding) + _allowance(finding) + _remedies(finding) + wording_for(finding.problem).hints(finding)


def comparison(finding: PathFinding, title: str = "best") -> list[str]:
    """The two paths side by side, over one stretch where they part. `title` is for the one that is not the answer."""
    if finding.path is None or finding.reference is None:
        return []
    return wording_for(finding.problem).comparison(finding, title)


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
    float_type, tie_rules, base, from_python = remedies
    if loss is not None:
        # The loss is good to 12 digits, so it is raised a little before it is rounded up.
        nats = rounded_text(loss * Fraction(10**9 + 1, 10**9), 3, up=True)
        tolerances = f"{float_type} or tolerance {nats}" if float_type else nats
        lines.append(f"it would pass with tolerance {tolerances}")
    if ties:
        lines.append(f"{ties}; it would pass with tie rule {' or '.join([*tie_rules, 'any'])}")
    if base is not None:
        how = "; in Python they count from 0" if from_python else f" (--base {base})"
        lines.append(f"it would pass if its {problem.label_noun}s were counted from {base}{how}")
    return lines


def _score_lines(finding: PathFinding) -> list[str]:
    if finding.score is None or finding.score.path is None:
        return []
    score_type = finding.problem.score_type
    claim, true, allowed = finding.score.claim, finding.score.true_value, finding.score.allowance(score_type)
    steps = counted(len(finding.score.path), finding.problem.step_noun)
    lines = []
    if isinstance(claim, Fraction) and true is not None and is_close(abs(claim - true), allowed, finding.remedies):
        lines.append(f"allowance: {rounded_text(allowed)}, the rounding of a {score_type} sum over {steps}")
    if finding.verdict == "wrong-score" and finding.score.is_the_total(score_type):
        lines.append("the claim is the sum over all paths, not this path's score; the task log-total judges that")
    if finding.problem.in_costs and replace(finding.score, claim=-finding.score.claim).passes(score_type):
        lines.append("the claim is the path's cost; its log probability is that negated")
    if float_type := finding.remedies.float_type:
        lines.append(f"it would pass with tolerance {float_type}")
    return lines
