"""What wrong counts or gradients would be right as. A cause is named if it accounts for some wrong table, whole."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from hmm_verify.exact.base.arrays import quiet_floats

from ...formats.sums.answers import TableAnswer
from ...formats.sums.named import NamedTables
from .checks import TableOutcome, fits
from .gradients import CountTables, Gradients
from .replays import MOST_PAIRS, replays
from .solving import Counts, Truth

_OTHER_READING = {
    "log_likelihoods": ("for-logits", "logits"),
    "logits": ("for-log-probabilities", "log_likelihoods"),
}


@quiet_floats
def causes_of(truth: Truth, answer: NamedTables, failures: list[TableOutcome]) -> list[str]:
    keys = {outcome.key for outcome in failures}
    tables = {key: table for key, table in answer.tables.items() if key in keys or not keys}
    found = [name for key, table in tables.items() for name in _restatements(truth, key, table)]
    if any(outcome.first.is_padding or outcome.worst.is_padding for outcome in failures):
        found.append("padding-counted")
    if any(np.isnan(outcome.worst.answer) for outcome in failures):
        found.append("zero-over-zero")
    if keys and not found:
        found += [name for key, table in tables.items() for name in _too_many_steps(truth, key, table)]
        for name, faulty in _replayed(truth, has_softmax="logits" in keys):
            found += [name for key in keys if fits(faulty, key, tables[key])]
    return list(dict.fromkeys(found))


def _restatements(truth: Truth, key: str, table: TableAnswer) -> Iterator[str]:
    for one, other in itertools.combinations(range(table.values.ndim), 2):
        if fits(truth, key, table.rearranged(partial(np.swapaxes, axis1=one, axis2=other))):
            yield "axes-swapped"
    if not isinstance(truth, Gradients):
        powers = np.exp(table.values)
        if fits(truth, key, replace(table, values=powers, items=None, cut=table.cut * powers)):
            yield "log-for-plain"
        if fits(CountTables(truth.members), key, table):
            yield "unnormalised"
        return
    if key in _OTHER_READING and fits(truth, _OTHER_READING[key][1], table):
        yield _OTHER_READING[key][0]
    elif key == "likelihoods":
        of_a_loss = Gradients([replace(member, scale=-member.scale) for member in truth.members])
        if fits(of_a_loss, "logits", table):
            yield "for-logits"
    for name, members in _other_objectives(truth.members):
        if fits(type(truth)(members), key, table):
            yield name
            break


def _other_objectives(members: list[Counts]) -> Iterator[tuple[str, list[Counts]]]:
    """Each differs from the one that was asked about."""
    scales, n_members = [member.scale for member in members], len(members)
    steps, tokens = ([pick(member.problem.lengths) for member in members] for pick in (max, min))
    divisors = [[max(count, 1)] * n_members for count in (n_members, sum(steps), sum(tokens))]
    divisors += [[max(size, 1) * count for size in sizes] for sizes in (steps, tokens) for count in (1, n_members)]
    others = [("negated", [-scale for scale in scales])]
    others += [("averaged", [scale / each for scale, each in zip(scales, own, strict=True)]) for own in divisors]
    others += [("not-scaled", [Fraction(sign)] * n_members) for sign in (1, -1)]
    others.append(("not-scaled", [scales[0]] * n_members))
    tried = [scales]
    for name, own in others:
        if own not in tried:
            tried.append(own)
            yield name, [replace(member, scale=scale) for member, scale in zip(members, own, strict=True)]
    if members[0].uses is not None:
        yield "path-left-out", [replace(member, scale=-member.scale, uses=None) for member in members]


def _too_many_steps(truth: Truth, key: str, table: TableAnswer) -> Iterator[str]:
    """Padding is never read, so it cannot be replayed. But a shared table's counts add up to the number of steps."""
    if not (isinstance(truth, Gradients) and key.endswith(("transition", "arcs", "emission"))):
        return
    extra = Fraction(0)
    for member in truth.members:
        if not (slot := member.tables.padded_steps):
            return
        sign = 1 if member.uses is None else -1
        extra += sign * member.scale * (slot.part_shape[0] - member.problem.n_steps)
    if extra and table.values.shape == truth.shapes(key)[0]:
        true = sum(part.values.sum() for part in truth.parts(key, table.values.shape))
        if abs(table.values.sum() - true - float(extra)) < 0.05 * abs(extra):
            yield "padding-counted"


def _replayed(truth: Truth, has_softmax: bool) -> Iterator[tuple[str, Truth]]:
    """The truth of a solver with each fault. One that changes nothing in some problem leaves that as it is."""
    members = [each for each in truth.members if each.possible and each.tables.n_pairs]
    if sum(each.tables.n_pairs for each in members) > MOST_PAIRS:
        return
    variants: dict[tuple[str, int], dict[Counts, Counts]] = {}
    for member in members:
        seen: Counter[str] = Counter()
        for name, counts in replays(member):
            seen[name] += 1
            variants.setdefault((name, seen[name]), {})[member] = replace(member, replayed=counts)
    for (name, _), changed in variants.items():
        faulty = [changed.get(member, member) for member in truth.members]
        yield name, type(truth)(faulty)
        if has_softmax:
            yield name, type(truth)([replace(member, is_fused=True) for member in faulty])
