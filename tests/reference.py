"""Brute force over every path. It shares no code with the product."""

import decimal
import functools
import itertools
import math
from fractions import Fraction

import numpy as np

ORDERS = {
    "lex-min": lambda path: path,
    "lex-max": lambda path: [-state for state in path],
    "colex-min": lambda path: path[::-1],
    "colex-max": lambda path: [-state for state in path[::-1]],
    "hmmlearn": lambda path: [path[-1]] + [-state for state in path[-2::-1]],
}
NOTHING = (Fraction(0), Fraction(0))


@functools.cache
def _entry(value, is_log):
    if not is_log:
        return Fraction(value), Fraction(0)
    return NOTHING if value in ("-inf", -math.inf) else (Fraction(1), Fraction(value))


def _lookup(tables, name, *indices):
    is_log = name not in tables
    value = tables["log_" * is_log + name]
    for index in indices:
        value = value[index]
    return _entry(value, is_log)


def size(tables):
    steps = tables.get("observations") or tables.get("likelihoods") or tables["log_likelihoods"]
    return len(tables.get("start") or tables["log_start"]), len(steps)


def terms(tables, path):
    """The (ratio, exponent) of each factor of a path."""
    per_move = isinstance((tables.get("transition") or tables["log_transition"])[0][0], list)
    yield _lookup(tables, "start", path[0])
    for step, state in enumerate(path):
        if step:
            yield _lookup(tables, "transition", *[step - 1] * per_move, path[step - 1], state)
        if "observations" in tables:
            yield _lookup(tables, "emission", state, tables["observations"][step])
        else:
            yield _lookup(tables, "likelihoods", step, state)
    if "end" in tables or "log_end" in tables:
        yield _lookup(tables, "end", path[-1])


def weight(tables, path):
    ratios, exponents = zip(*terms(tables, path), strict=True)
    return (math.prod(ratios), sum(exponents)) if all(ratios) else NOTHING


def log_ratio(first, second, digits=60):
    """ln(first / second), with an error of about 10^-digits times the log of the ratios."""
    ratio, context = first[0] / second[0], decimal.Context(digits, Emin=-(10**9), Emax=10**9)
    return Fraction(context.ln(context.divide(ratio.numerator, ratio.denominator))) + first[1] - second[1]


def compare(first, second):
    if first[1] == second[1] or not (first[0] and second[0]):
        return (first[0] > second[0]) - (first[0] < second[0])
    if first[0] == second[0]:
        return 1 if first[1] > second[1] else -1
    for digits in 30, 200, 1500:
        if abs(log := log_ratio(first, second, digits)) > Fraction(1, 10 ** (digits - 10)):
            return 1 if log > 0 else -1
    raise AssertionError("too close for the reference")


def brute_force(tables):
    """The best weight, and all the paths that have it."""
    n_states, n_steps = size(tables)
    weights = {path: weight(tables, path) for path in itertools.product(range(n_states), repeat=n_steps)}
    best = max(set(weights.values()), key=functools.cmp_to_key(compare))
    return best, [list(path) for path, own in weights.items() if own == best]


def worst_scaled_log(ratio, exponent, digits):
    """Of the integers within 1 of 10^digits × the log, the farthest."""
    log = log_ratio((ratio, exponent), (1, 0), digits + 40) * 10**digits
    return max(math.floor(log), math.ceil(log), key=lambda whole: abs(whole - log))


def path_posteriors(tables):
    """Each possible path's part of the total: exact for plain tables, and otherwise to 60 digits or 1e-4000."""
    n_states, n_steps = size(tables)
    weights = {path: weight(tables, path) for path in itertools.product(range(n_states), repeat=n_steps)}
    top, context = max((exponent for ratio, exponent in weights.values() if ratio), default=0), decimal.Context(60)
    parts = {
        path: ratio * Fraction(context.exp(context.divide(*(exponent - top).as_integer_ratio())))
        for path, (ratio, exponent) in weights.items()
        if ratio and exponent - top > -30_000
    }
    whole = sum(parts.values())
    return {path: part / whole for path, part in parts.items()}


def expected_counts(tables):
    """An array of Fractions for each table, and "pairs" for the pair posteriors. None if no path is possible."""
    (n_states, n_steps), posteriors = size(tables), path_posteriors(tables)
    shapes = {name.removeprefix("log_"): np.shape(table) for name, table in tables.items() if name != "observations"}
    shapes |= {"end": n_states, "pairs": (n_steps - 1, n_states, n_states)}
    counts = {name: np.full(shape, Fraction(0)) for name, shape in shapes.items()}
    for path, posterior in posteriors.items():
        counts["start"][path[0]] += posterior
        counts["end"][path[-1]] += posterior
        for step, state in enumerate(path):
            if "emission" in counts:
                counts["emission"][state, tables["observations"][step]] += posterior
            else:
                counts["likelihoods"][step, state] += posterior
            if step:
                counts["pairs"][step - 1, path[step - 1], state] += posterior
    counts["transition"] += counts["pairs"] if counts["transition"].ndim == 3 else counts["pairs"].sum(axis=0)
    return counts if posteriors else None
