"""What a report says about how a failed path came about, beside the list of its causes."""

from fractions import Fraction

import numpy as np

from hmm_verify.exact.lattice.ties import TIE_RULES, TieName

from ...base.number_text import rounded_text
from ...base.wording import counted, shortened
from ...judging.path.causes.patterns import never_used
from ...judging.path.verdict import PathFinding
from ...model.checked import label_texts

_FEW_STEPS = 8  # on a problem this short, patterns add nothing to a cause


def hints(finding: PathFinding) -> list[str]:
    if finding.verdict == "wrong-tie":
        return _tie_advice(finding)
    lines = []
    if not finding.causes or finding.problem.n_steps > _FEW_STEPS:
        lines += _pattern_lines(finding)
    if finding.diagnosis.beams:
        lines.append(_beam_line(finding))
    return lines


def _beam_line(finding: PathFinding) -> str:
    beams, widths = finding.diagnosis.beams, []
    for beam in beams:
        if beam.unit == "nat":
            widths.append(f"{rounded_text(Fraction(beam.width), up=True)} nats")
        else:
            widths.append(counted(int(beam.width), beam.unit))
    line = f"a beam as narrow as {' or '.join(dict.fromkeys(widths))} gives this answer"
    steps = beams[0].steps
    if len(steps) < finding.problem.n_steps:
        line += f" over {finding.problem.step_noun}s {steps[0]} to {steps[-1]}"
    return line


def _pattern_lines(finding: PathFinding) -> list[str]:
    problem = finding.problem
    if finding.path is None or finding.reference is None or problem.n_steps == 1:
        return []
    first, last = np.flatnonzero(finding.path != finding.reference)[[0, -1]].tolist()  # the wrong steps
    noun, final = problem.step_noun, problem.n_steps - 1
    facts = []
    if last == 0:
        facts.append(f"is best apart from its first {noun}")
    elif first == final:
        facts.append(f"is best apart from its last {noun}")
    elif first > 0 and last < final:
        facts.append(f"is right up to {noun} {first - 1}, and from {noun} {last + 1} on")
    elif first > 0:
        facts.append(f"is right up to {noun} {first - 1}")
    elif last < final:
        facts.append(f"is right from {noun} {last + 1} on")
    if unused := never_used(problem, finding.path, finding.reference):
        (labels, uses), texts = unused, label_texts(problem, finding.answer.base)
        names = [shortened(texts[label], 32) for label in labels]
        what = f"{problem.label_noun} {names[0]}" if len(names) == 1 else f"the move from {names[0]} to {names[1]}"
        facts.append(f"never uses {what}, which the best path uses {uses:,} times")
    return [f"the answer {fact}" for fact in facts]


def _tie_advice(finding: PathFinding) -> list[str]:
    wanted = finding.policy.tie
    if wanted == "any":
        return []
    rule = TIE_RULES[wanted]
    # Of the rules that give the answer, the likeliest is a backtrace, as most solvers have one.
    given = sorted(finding.remedies.tie_rules, key=lambda name: not TIE_RULES[name].from_end)
    if rule.from_end:
        method = "sweep forwards and trace back"
    else:
        method = "sweep backwards and follow forwards"
    if not given:
        return [f"to get {wanted}, {method}, taking {_choice(wanted)}"]
    own = TIE_RULES[given[0]]
    if own.from_end == rule.from_end:
        return [f"this is {given[0]}; to get {wanted}, take {_choice(wanted)}"]
    source = "a backtrace" if own.from_end else "following forwards"
    return [f"{source} gives {given[0]}; to get {wanted}, {method}, taking {_choice(wanted)}"]


def _choice(name: TieName) -> str:
    rule = TIE_RULES[name]
    if rule.greatest_first != rule.greatest_later:
        return "the lowest of tied last states and the highest of tied pointers"
    return "the highest of tied states" if rule.greatest_first else "the lowest of tied states"
