"""What wrong counts or gradients would be right as. A cause is named if it accounts for some wrong table, whole."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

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
        found += [
            name
            for name, faulty in _replayed(truth, "logits" in keys)
            for key in keys
            if _fits(faulty, key, tables[key])
        ]
    return list(dict.fromkeys(found))


def _fits(truth: Truth, key: str, table: TableAnswer) -> bool:
    tolerance = truth.problem.policy.tolerance
    return fits(truth, key, table, "auto" if tolerance == 0 else tolerance)  # a replay is not exact


def _restatements(truth: Truth, key: str, table: TableAnswer) -> Iterator[str]:
    for axes in itertools.combinations(range(table.values.ndim), 2):
        cut = np.swapaxes(table.cut, *axes) if np.ndim(table.cut) else table.cut
        if _fits(truth, key, replace(table, values=table.values.swapaxes(*axes), items=None, cut=cut)):
            yield "axes-swapped"
    if not isinstance(truth, Gradients):
        if _fits(truth, key, _exponentiated(table)):
            yield "log-for-plain"
        if _fits(CountTables(truth.members), key, table):
            yield "unnormalised"
        return
    if key in _OTHER_READING and _fits(truth, _OTHER_READING[key][1], table):
        yield _OTHER_READING[key][0]
    elif key == "likelihoods":
        of_a_loss = Gradients([replace(member, scale=-member.scale) for member in truth.members])
        if _fits(of_a_loss, "logits", table):
            yield "for-logits"
    for name, members in _other_objectives(truth.members):
        if _fits(type(truth)(members), key, table):
            yield name
            break


def _exponentiated(table: TableAnswer) -> TableAnswer:
    values = np.exp(table.values)
    return replace(table, values=values, items=None, cut=table.cut * values)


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
    if members[0].path is not None:
        yield "path-left-out", [replace(member, scale=-member.scale, path=None) for member in members]


def _too_many_steps(truth: Truth, key: str, table: TableAnswer) -> Iterator[str]:
    """Padding is never read, so it cannot be replayed. But a shared table's counts add up to the number of steps."""
    is_shared = key.endswith(("transition", "arcs", "emission"))
    if not (isinstance(truth, Gradients) and is_shared and any(each.problem.has_steps for each in truth.members)):
        return
    members, extra = truth.members, Fraction(0)
    for member in members:
        padded = max(
            (each.part_shape[0] for each in member.problem.slots.values() if each.batch_axis is not None), default=0
        )
        if not padded:
            return
        sign = 1 if member.path is None else -1
        extra += sign * member.scale * (padded - member.problem.n_steps)
    if extra and table.values.shape == truth.shapes(key)[0]:
        true = sum(part.values.sum() for part in truth.parts(key, table.values.shape))
        if abs(table.values.sum() - true - float(extra)) < 0.05 * abs(extra):
            yield "padding-counted"


def _replayed(truth: Truth, has_softmax: bool) -> Iterator[tuple[str, Truth]]:
    """The truth of a solver with each fault. One that changes nothing in some problem leaves that as it is."""
    members = [each for each in truth.members if each.possible and each.problem.has_steps]
    if sum(each.problem.n_steps * each.problem.trellis.arcs.count for each in members) > MOST_PAIRS:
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
