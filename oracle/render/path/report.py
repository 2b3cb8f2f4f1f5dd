"""What a report says about a path."""

from dataclasses import replace
from fractions import Fraction

from ...base.number_text import decimal_text, rounded_text
from ...base.wording import counted
from ...judging.finding import NEAR
from ...judging.path.loss import Loss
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
    allowance, close_loss = [], None
    if finding.loss and not _is_far_over_the_cap(finding, finding.loss):
        lost, allowed = _lost_and_allowed(finding, finding.loss)
        what = f"for a stretch that loses {rounded_text(lost)}"
        if lost <= allowed and not finding.accepted:
            what += "; but within it, or along another path, there is a detour that gains more than rounding explains"
        if finding.accepted or is_close(lost, allowed, finding.remedies):
            close_loss = finding.gap
        allowance = allowance_lines(finding.problem, allowed, "in all", what, close_loss is not None)
    if finding.accepted:
        return allowance
    ties = f"{count_text(finding.solved.rough_count)} paths tie" if finding.verdict == "wrong-tie" else None
    remedies = remedy_lines(finding.problem, finding.remedies, close_loss, ties)
    return comparison(finding) + allowance + remedies + wording_for(finding.problem).hints(finding)


def comparison(finding: PathFinding, title: str = "best") -> list[str]:
    """The two paths side by side, over one stretch where they part. `title` is for the one that is not the answer."""
    if finding.path is None or finding.reference is None:
        return []
    title = finding.policy.tie if finding.verdict == "wrong-tie" else title
    return wording_for(finding.problem).comparison(finding, title)


def _is_far_over_the_cap(finding: PathFinding, loss: Loss) -> bool:
    """If so, it is not close whatever rounding allows, which is costly to find."""
    if finding.accepted or finding.policy.allowed != "auto":
        return False
    return not is_close(loss.stretch_ratio(finding.worst_stretch).log, loss.cap, finding.remedies)


def _lost_and_allowed(finding: PathFinding, loss: Loss) -> tuple[Fraction, Fraction]:
    """Under a named tolerance, over the stretch that is worst off."""
    if not finding.rounding_allowed:
        return loss.ratio.log, Fraction(finding.policy.allowed)
    stretch, nats = finding.rounding_allowed
    return loss.stretch_ratio(stretch).log, nats


def allowance_lines(problem: CheckedProblem, nats: Fraction, scope: str, rounding_scope: str, close: bool) -> list[str]:
    """The scopes say what a tolerance in nats applies to, and what a named one does, which is told only if `close`."""
    tie, tolerance = problem.policy.tie, problem.policy.allowed
    if tie != "any":
        return [f"allowance: none, as the tie rule {tie} is demanded"]
    if not isinstance(tolerance, str):
        return [f"allowance: {decimal_text(nats)} nats {scope}"]
    name = f"auto, for {problem.precision}" if tolerance == "auto" else tolerance
    return [f"allowance: {rounded_text(nats)} nats (tolerance {name}) {rounding_scope}"] if close else []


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
    if finding.score.is_the_total(score_type):
        lines.append("the claim is the sum over all paths, not this path's score; the task log-total judges that")
    if finding.problem.in_costs and replace(finding.score, claim=-finding.score.claim).passes(score_type):
        lines.append("the claim is the path's cost; its log probability is that negated")
    if float_type := finding.remedies.float_type:
        lines.append(f"it would pass with tolerance {float_type}")
    return lines
