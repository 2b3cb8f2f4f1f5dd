"""Correct ways of summing over paths in a narrow float type, and problems of every kind to run them on.

`auto` replays only the first two ways. Those that need torch or JAX are left out without them.
"""

import functools
import importlib.util
import math
from typing import NamedTuple

import forward_algorithms
import numpy as np
from rounded_decoders import rounder

from hmm_verify import oracle

KINDS = ["dense", "crf", "sticky", "uniform", "symbols", "sparse", "ctc", "peaky-ctc"]


class Chain(NamedTuple):
    """Logs in float32. State j is entered from `sources[:, j]`, by moves with the logs `moves[:, j]`."""

    start: np.ndarray
    sources: np.ndarray
    moves: np.ndarray
    rows: np.ndarray
    end: np.ndarray

    @classmethod
    def of(cls, start, matrix, rows, end):
        most = max(int((matrix > -np.inf).sum(axis=0).max()), 1)
        sources = np.argsort(matrix == -np.inf, axis=0, kind="stable")[:most]
        return cls(start, sources, np.take_along_axis(matrix, sources, axis=0), rows, end)

    @property
    def matrix(self):
        matrix = np.full((len(self.start),) * 2, -np.inf, np.float32)
        np.put_along_axis(matrix, self.sources, self.moves, axis=0)
        return matrix

    def mirrored(self):
        return Chain.of(self.end, self.matrix.T, self.rows[::-1], self.start)


class Example(NamedTuple):
    problem: oracle.Problem
    chain: Chain
    labels: np.ndarray | None = None  # of each state, if it is an alignment
    log_probs: np.ndarray | None = None

    def by_label(self, table):
        return table if self.labels is None else table @ np.eye(self.log_probs.shape[1], dtype=table.dtype)[self.labels]


def log_softmax(scores):
    return scores - forward_algorithms.logsumexp(scores, axis=-1)[..., None]


@np.errstate(divide="ignore")
def example(kind, n_states, n_steps, seed=0, precision="float32", n_labels=32):
    dice = np.random.default_rng([seed, n_states, n_steps])

    def fit(logs):
        return rounder(precision)(logs).astype(np.float32)

    if kind.endswith("ctc"):
        return alignment(dice, min(n_states // 2, (n_steps + 1) // 2), n_steps, n_labels, kind != "ctc", fit, precision)
    start, matrix = dice.random(n_states), dice.random((n_states, n_states))
    rows = np.log(dice.random((n_steps, n_states)))
    if kind == "sticky":  # with weak evidence
        matrix = np.where(np.eye(n_states), 0.98, 0.02 / (n_states - 1))
        rows = -21 + 0.1 * dice.normal(size=rows.shape)
    elif kind == "uniform":
        start[:], matrix[:], rows[:] = 1, 1, -3 * dice.random()
    elif kind == "symbols":
        matrix += n_states * np.eye(n_states)
        rows = np.log(dice.dirichlet([5] * 3, n_states)).T[dice.integers(3, size=n_steps)]
    elif kind == "sparse":  # a ring
        matrix *= (np.arange(n_states) - np.arange(n_states)[:, None]) % n_states < 3
    tables = [np.log(start / start.sum()), np.log(matrix / matrix.sum(axis=1, keepdims=True)), rows]
    if kind == "crf":
        tables = [2 * dice.normal(size=table.shape) - seed % 2 * 2 for table in tables]
    start, matrix, rows = map(fit, tables)
    moves = {"log_transition": matrix}
    if kind == "sparse":
        moves = {"log_arcs": [[*arc, float(matrix[tuple(arc)])] for arc in np.argwhere(matrix > -np.inf).tolist()]}
    problem = oracle.Problem(log_start=start, **moves, log_likelihoods=rows, precision=precision)
    return Example(problem, Chain.of(start, matrix, rows, np.zeros_like(start)))


def alignment(dice, n_tokens, n_frames, n_labels, is_peaky, fit, precision):
    """A peaky one is like a trained model's: it is nearly sure of one alignment."""
    targets, scores = dice.integers(1, n_labels, n_tokens), dice.normal(size=(n_frames, n_labels))
    if is_peaky:
        spoken = np.zeros(n_frames, int)
        spoken[2 * np.sort(dice.choice((n_frames + 1) // 2, n_tokens, replace=False))] = targets
        scores[np.arange(n_frames), spoken] += math.log(n_labels) + 3
    log_probs, labels = fit(log_softmax(scores)), np.zeros(2 * n_tokens + 1, int)
    labels[1::2] = targets
    states = np.arange(len(labels))
    ahead = states - states[:, None]
    may_move = (ahead == 0) | (ahead == 1) | ((ahead == 2) & (labels != labels[:, None]))
    start, matrix, end = (np.log(mask, dtype=np.float32) for mask in (states < 2, may_move, states[::-1] < 2))
    problem = oracle.Problem(log_likelihoods=log_probs, targets=targets, precision=precision)
    return Example(problem, Chain.of(start, matrix, log_probs[:, labels], end), labels, log_probs)


# Each adds up weights, given as logs, along the first axis. `fit` rounds to the type.


def shifted(terms, fit):
    top = np.nan_to_num(terms.max(axis=0), neginf=0)
    return fit(top + fit(np.log(fit(fit(np.exp(fit(terms - top))).sum(axis=0)))))


def chained(terms, fit):
    return functools.reduce(lambda so_far, term: fit(np.logaddexp(so_far, term)), terms)


def largest_first(terms, fit):
    return chained(np.sort(terms, axis=0)[::-1], fit)


def in_a_tree(terms, fit):
    while len(terms) > 1:
        half = len(terms) // 2
        terms = np.concatenate([fit(np.logaddexp(terms[:half], terms[half : 2 * half])), terms[2 * half :]])
    return terms[0]


def forward(chain, fit, add, likelihood_first, normalises):
    """Each step's column before its likelihood, and the log total."""
    columns, taken = [chain.start], np.float32(0)
    column = fit(chain.start + chain.rows[0])
    for row in chain.rows[1:]:
        if normalises:
            column, taken = fit(column - column.max()), fit(taken + column.max())
        if likelihood_first:
            column = add(fit(column[chain.sources] + fit(chain.moves + row)), fit)
            columns.append(fit(column - row))
        else:
            columns.append(add(fit(column[chain.sources] + chain.moves), fit))
            column = fit(columns[-1] + row)
    return np.array(columns), fit(add(fit(column + chain.end)[:, None], fit)[0] + taken)


@np.errstate(all="ignore")
def in_logs(case, precision, add=shifted, likelihood_first=False, normalises=False, backwards=False):
    def fit(values):
        return values if precision == "float32" else np.float32(rounder(precision)(values))

    chain, options = case.chain, (fit, add, likelihood_first, normalises)
    (before, total), (after, mirrored_total) = forward(chain, *options), forward(chain.mirrored(), *options)
    total = mirrored_total if backwards else total
    logs = fit(fit(before + chain.rows) + after[::-1])
    return total, case.by_label(np.exp(log_softmax(logs) if normalises else fit(logs - total)))


def in_base_2(case, precision):
    start, sources, moves, rows, end = case.chain
    start, moves, rows, end = (logs * np.float32(math.log2(math.e)) for logs in (start, moves, rows, end))
    with np.errstate(all="ignore"):
        total = forward(Chain(start, sources, moves, rows, end), np.float32, add_in_base_2, False, False)[1]
    return total * np.float32(math.log(2)), None


def add_in_base_2(terms, fit):
    return np.logaddexp2.reduce(terms)


def rescaled(case, precision):
    """Where some moves are impossible, it can lose a state that falls far behind, which is no rounding."""
    if (case.chain.matrix == -np.inf).any():
        return None, None
    return forward_algorithms.rescaled(case.chain.start, case.chain.matrix, case.chain.rows)[:2]


def masked(logs):
    """Automatic differentiation makes NaN of -inf."""
    return np.maximum(logs, np.float32(-1e30))


def by_torch(case, precision):
    import torch

    if precision == "float16" and np.isinf([*case.chain.start, *case.chain.moves.ravel()]).any():
        return None, None  # it has no room for a mask
    start, moves, rows, end = (
        torch.tensor(masked(logs), dtype=getattr(torch, precision))
        for logs in (case.chain.start, case.chain.moves, case.chain.rows, case.chain.end)
    )
    first, *later = rows.requires_grad_().unbind()
    column, sources = start + first, torch.tensor(case.chain.sources)
    for row in later:
        column = torch.logsumexp(column[sources] + moves, dim=0) + row
    total = torch.logsumexp(column + end, dim=0)
    total.backward()
    return total.detach().float().numpy(), case.by_label(rows.grad.float().numpy())


def by_torch_ctc_loss(case, precision):
    import torch

    if case.labels is None:
        return None, None
    log_probs, targets = torch.tensor(case.log_probs, requires_grad=True), torch.tensor(case.labels[1::2])
    loss = torch.nn.functional.ctc_loss(log_probs, targets, [len(log_probs)], [len(targets)], reduction="sum")
    loss.backward()
    return -loss.detach().numpy(), (log_probs.exp() - log_probs.grad).detach().numpy()


def by_jax(case, precision):
    import jax

    start, sources, moves, rows, end = case.chain

    def log_total(rows):
        def step(column, row):
            return jax.nn.logsumexp(column[sources] + masked(moves), axis=0) + row, None

        return jax.nn.logsumexp(jax.lax.scan(step, masked(start) + rows[0], rows[1:])[0] + masked(end))

    total, gradient = jax.value_and_grad(log_total)(rows)
    return np.asarray(total), case.by_label(np.asarray(gradient))


def by_optax(case, precision):
    """It takes a log-softmax of its own, which rounds the inputs once more."""
    import optax

    if case.labels is None or len(case.labels) == 1:
        return None, None
    logits, targets = case.log_probs[None], case.labels[None, 1::2]
    paddings = np.zeros(logits.shape[:2], np.float32), np.zeros(targets.shape, np.float32)
    return -np.asarray(optax.ctc_loss(logits, paddings[0], targets, paddings[1]))[0], None


# Each gives the log total and the posteriors, or None for what it has no answer to.
IN_ANY_TYPE = {
    "logsumexp": in_logs,
    "a chain, largest first": functools.partial(in_logs, add=largest_first),
    "a chain of logaddexp": functools.partial(in_logs, add=chained),
    "a tree of logaddexp": functools.partial(in_logs, add=in_a_tree, backwards=True),
    "likelihood first": functools.partial(in_logs, likelihood_first=True),
    "normalised logs": functools.partial(in_logs, normalises=True),
}
IN_FLOAT32 = {"base 2": in_base_2, "rescaled": rescaled}


def ways(precision, with_libraries):
    found = IN_ANY_TYPE | (IN_FLOAT32 if precision == "float32" else {})
    if with_libraries and importlib.util.find_spec("torch"):
        found |= {"torch": by_torch} | ({"torch's ctc_loss": by_torch_ctc_loss} if precision == "float32" else {})
    if with_libraries and importlib.util.find_spec("optax") and precision == "float32":
        found |= {"JAX": by_jax, "optax": by_optax}
    return found


@np.errstate(all="ignore")
def answers(case, way, precision):
    """By task. In a half type a row can come to sum to 1e9 or to 0, and such a table should fail."""
    total, posteriors = way(case, precision)
    found = {} if total is None else {"log-total": float(total)}
    if posteriors is not None and np.allclose(np.log(posteriors.sum(axis=1)), 0, atol=math.log(1e6)):
        found |= {"posteriors": posteriors, "posterior-path": posteriors.argmax(axis=1)}
    return found
