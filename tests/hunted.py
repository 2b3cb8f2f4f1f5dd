"""Solvers for the hunts' tests: for each task and model, and with faults that show only past a threshold."""

import itertools
import os
from dataclasses import replace

import numpy as np
from decoders import correct, first, tables, trace, viterbi
from effort import IS_THOROUGH

from hmm_verify.oracle.hunting.dice import Dice
from hmm_verify.oracle.hunting.families.hmm import FAMILIES

IS_LONG_RUN = "HUNT_SEEDS" in os.environ
SEEDS = range(int(os.environ.get("HUNT_SEEDS", 1)))


def usually(variants, *few):
    """The usual run takes these few of a test's variants. The thorough run and the long run take them all."""
    assert all(variant in variants for variant in few)
    return list(variants if IS_THOROUGH or IS_LONG_RUN else few)


def every_third(variants):
    return usually(variants, *variants[::3])


def spread(*axes):
    """Every combination; or in the usual run, just enough of them to have each value of each axis."""
    axes = [list(axis) for axis in axes]
    few = [tuple(axis[turn % len(axis)] for axis in axes) for turn in range(max(map(len, axes)))]
    return usually(list(itertools.product(*axes)), *few)


def quick(**keywords):
    """Keywords that make a hunt cheap. The long run does without them."""
    return {} if IS_LONG_RUN else keywords


def schedule(space, seed, cases):
    """Small problems from each family in turn, with no sweeps."""
    names = [name for name, family in FAMILIES.items() if not family.large and not family.obstacle(space.rules)]
    turns = [name for name in names for _ in range(FAMILIES[name].turns)]
    for case in range(cases):
        name, dice = turns[case % len(turns)], Dice("hunt", seed, case)
        most_states, most_steps = (3, 4) if case < 0.7 * cases else (5, 10)
        size = FAMILIES[name].nearest_size(space.rules, dice.between(2, most_states), dice.between(2, most_steps))
        if model := FAMILIES[name].model(dice, space, *size):
            yield model


def lattice(case):
    """The tables of any model, and the label of each state."""
    if case.targets is None:
        return tables(case), np.arange(len(case.log_start))
    labels = np.full(2 * len(case.targets) + 1, case.blank)
    labels[1::2] = case.targets
    places = np.arange(len(labels))
    ahead = places - places[:, None]
    allowed = (ahead == 0) | (ahead == 1) | ((ahead == 2) & (labels != labels[:, None]))

    def logs(is_possible):
        return np.where(is_possible, 0, -np.inf).astype(case.log_likelihoods.dtype)

    rows = case.log_likelihoods[:, labels]
    return {"start": logs(places < 2), "moves": logs(allowed), "rows": rows, "end": logs(places[::-1] < 2)}, labels


def best_path(case, solve=viterbi):
    own, labels = lattice(case)
    return labels[solve(**own)]


def forward_backward(start, moves, rows, end):
    before, after = [start + rows[0]], [end]
    for row, later in zip(rows[1:], rows[:0:-1], strict=True):
        before.append(np.logaddexp.reduce(before[-1][:, None] + moves, axis=0) + row)
        after.append(np.logaddexp.reduce(moves + later + after[-1], axis=1))
    return np.array(before), np.array(after[::-1])


def log_total(case):
    own, _ = lattice(case)
    return np.logaddexp.reduce(forward_backward(**own)[0][-1] + own["end"])


def shares(case, smoothed):
    own, labels = lattice(case)
    before, after = forward_backward(**own)
    logs = before + after if smoothed else before
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    by_label = weights @ (labels[:, None] == np.arange(case.log_likelihoods.shape[1])).astype(weights.dtype)
    return by_label / by_label.sum(axis=1, keepdims=True)


TASKS = {
    "path": best_path,
    "total": lambda case: np.exp(log_total(case)),
    "log-total": log_total,
    "posteriors": lambda case: shares(case, smoothed=True),
    "filtering": lambda case: shares(case, smoothed=False),
    "posterior-path": lambda case: shares(case, smoothed=True).argmax(axis=1),
}


def best_paths(case, top, only_possible=True):
    """Keeps the `top` best ways into each state. Returns the paths and their scores."""
    own, labels = lattice(case)
    scores = np.full((len(labels), top), -np.inf, own["rows"].dtype)
    scores[:, 0] = own["start"] + own["rows"][0]
    back = [None]
    for row in own["rows"][1:]:
        candidates = (scores[:, :, None] + own["moves"][:, None, :]).reshape(-1, len(labels))
        kept = np.argsort(-candidates, axis=0, kind="stable")[:top]
        scores = (np.take_along_axis(candidates, kept, axis=0) + row).T
        back.append(kept.T.ravel())
    finals = (scores + own["end"][:, None]).ravel()
    lasts = [last for last in np.argsort(-finals, kind="stable")[:top] if finals[last] > -np.inf or not only_possible]
    return [labels[np.array(trace(back, last)) // top] for last in lasts], finals[lasts]


def row_by_row(solve, steps=lambda case, row: case.mask[row]):
    """A decoder of batches. `steps` selects what it reads of each row."""

    def decode(case):
        rows = enumerate(case.log_likelihoods)
        return [solve(replace(case, log_likelihoods=logs[steps(case, row)])) for row, logs in rows]

    return decode


def pruning(keep):
    """`keep` says which of a column's scores stay."""

    def solve(start, moves, rows, end):
        scores, back = start + rows[0], [None]
        for row in rows[1:]:
            candidates = np.where(keep(scores), scores, -np.inf)[:, None] + moves
            back.append(first(candidates))
            scores = candidates.max(axis=0) + row
        return trace(back, first(scores + end))

    return lambda case: best_path(case, solve)


def beam(nats):
    return pruning(lambda scores: scores >= scores.max() - nats)


def best_states(count):
    return pruning(lambda scores: scores >= np.sort(scores)[-count:][0])


def changing(change, names=("start", "moves", "rows", "end")):
    def solve(**own):
        return viterbi(**{name: change(logs) if name in names else logs for name, logs in own.items()})

    return lambda case: best_path(case, solve)


def finite_log_zero(nats, names=("start", "moves", "rows", "end")):
    return changing(lambda logs: np.where(logs == -np.inf, -nats, logs), names)


def floor(nats, names=("start", "moves", "rows", "end")):
    return changing(lambda logs: np.where(logs == -np.inf, logs, np.maximum(logs, -nats)), names)


def flushed(nats):
    return changing(lambda logs: np.where(logs < -nats, -np.inf, logs))


def ceiling(size):
    return changing(lambda logs: np.minimum(logs, size))


def with_slack(nats):
    """A later state must be this much better to replace an earlier one."""

    def pick(scores, axis=0):
        return first(scores >= scores.max(axis=axis) - nats, axis)

    return lambda case: best_path(case, lambda **own: viterbi(pick, **own))


def in_chunks(steps):
    """Each chunk goes on from the state that the one before ended in."""

    def solve(start, moves, rows, end):
        path = []
        for begin in range(0, len(rows), steps):
            onward = moves[path[-1]] if path else start
            ending = end if begin + steps >= len(rows) else np.zeros_like(end)
            path += viterbi(start=onward, moves=moves, rows=rows[begin : begin + steps], end=ending)
        return path

    return lambda case: best_path(case, solve)


def banded(width):
    def decode(case):
        states = np.arange(len(case.log_start))
        is_near = abs(states - states[:, None]) <= width
        return correct(replace(case, log_transition=np.where(is_near, case.log_transition, -np.inf)))

    return decode
