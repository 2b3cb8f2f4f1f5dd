"""Checks an hmm-verify certificate. Standard library only, no floats:  python checker.py CERTIFICATE

A source and a sink make start and end weights ordinary moves; a move's weight w includes its target's likelihood.
For the claimed path p, the certificate gives a bound u[t][i] for each step and state, with u[t][p[t]] = 1.
We confirm, for every move i -> j, that  w(i -> j) * u[t+1][j] <= w(p[t] -> p[t+1]) * u[t][i].
Multiplied along any path, the bounds cancel and leave: that path's weight <= p's. Where i = p[t] and the tie rule
prefers j to p[t+1] we demand <, so a path that the rule would prefer to p is strictly worse.
"""

import functools
import json
import re
import sys
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from operator import add
from typing import Any

# For each rule: the direction it compares in, and whether it prefers the greater state at first, and afterwards.
RULES = {
    "lex-min": (1, 0, 0),
    "lex-max": (1, 1, 1),
    "colex-min": (-1, 0, 0),
    "colex-max": (-1, 1, 1),
    "hmmlearn": (-1, 0, 1),
}
ZERO, ONE = 0, 1  # the first two of `Weights.values`
Row = tuple[int, ...]
Matrix = tuple[Row, ...]
Problem = tuple[list[Matrix], list[Row]]  # T+1 matrices by [source][target], from start to end; T rows of likelihoods


class Rejected(ValueError):
    """The certificate is damaged, or what it claims is not proved."""


def require(holds: object, reason: str) -> None:
    if not holds:
        raise Rejected(reason)


def listed(value: Any, length: int | None, what: str) -> list[Any]:
    require(isinstance(value, list) and value and length in (None, len(value)), f"{what} is no list of the right size")
    return list(value)


def indices(value: Any, length: int | None, limit: int, what: str) -> list[int]:
    require(all(type(i) is int and 0 <= i < limit for i in listed(value, length, what)), f"{what} is out of range")
    return list(value)


@functools.lru_cache(maxsize=4)
def rational(text: str, scale: int) -> Fraction:
    if not (match := re.fullmatch(r"(-?[0-9]+)(?:/([1-9][0-9]*))?", text)):
        raise Rejected(f"{text[:40]!a} is not a number such as '-3/10'")
    return Fraction(int(Decimal(match[1])), int(Decimal(match[2] or 1)) * scale)  # int(text) has a size limit


def scaled_log(ratio: Fraction, exponent: Fraction, digits: int) -> int:
    """An integer within 1 of 10^digits * (ln(ratio) + exponent). decimal's division and ln are correctly rounded."""
    if ratio != 1:
        precision = digits + len(str(ratio.numerator.bit_length() + ratio.denominator.bit_length())) + 3
        context = Context(precision, ROUND_HALF_EVEN, MIN_EMIN, MAX_EMAX, 1, 0, [], [])
        exponent += Fraction(context.ln(context.divide(ratio.numerator, ratio.denominator)))
    return int(2 * 10**digits * exponent.numerator // exponent.denominator + 1) // 2  # to the nearest


class Weights:
    """Numbers each distinct weight, ratio * e^exponent. Everything else handles only these numbers."""

    def __init__(self) -> None:
        self.values = [(Fraction(0), Fraction(0)), (Fraction(1), Fraction(0))]
        self.numbers = {((1, 1), (0, 1)): ONE}
        self.parse, self.compare = functools.cache(self._parse), functools.cache(self._compare)

    def read(self, ratio: Any, exponent: Any, scale: int = 1) -> int:
        require(isinstance(ratio, str) and isinstance(exponent, str), "numbers must be strings such as '-3/10'")
        return self.parse(ratio, exponent, scale)

    def _parse(self, ratio_text: str, exponent_text: str, scale: int) -> int:
        ratio, exponent = rational(ratio_text, 1), rational(exponent_text, scale)
        require(ratio.numerator >= 0, "a weight is negative")
        terms = ratio.as_integer_ratio(), exponent.as_integer_ratio()
        number = self.numbers.setdefault(terms, len(self.values)) if ratio else ZERO
        if number == len(self.values):
            self.values.append((ratio, exponent))
        return number

    def _compare(self, left: Row, right: Row) -> int:
        """The sign of product(left) - product(right), exactly."""
        if ZERO in left or ZERO in right:
            return (ZERO in right) - (ZERO in left)
        ratio, exponent = Fraction(1), Fraction(0)
        for above, below in zip(left, right, strict=True):
            ratio *= self.values[above][0] / self.values[below][0]
            exponent += self.values[above][1] - self.values[below][1]
        if ratio == 1 or exponent == 0:
            return (ratio > 1 or exponent > 0) - (ratio < 1 or exponent < 0)
        digits = 20  # e^exponent is irrational here, so the log is not 0, and enough digits show its sign
        while abs(log := scaled_log(ratio, exponent, digits)) < 2:
            digits *= 2
        return 1 if log > 0 else -1

    def show(self, numbers: Row) -> str:
        texts = [
            [x if max(abs(x.numerator), x.denominator) < 10**99 else "(long)" for x in self.values[n]] for n in numbers
        ]
        return " * ".join(f"{ratio}*e^({exponent})" if exponent else str(ratio) for ratio, exponent in texts)


def read_problem(problem: Any, weights: Weights) -> Problem:
    require(isinstance(problem, dict), "the problem is not an object")
    unread = dict(problem)

    def table(name: str, *shape: int | None) -> Any:
        def read(value: Any, shape: tuple[int | None, ...]) -> Any:
            if shape:
                return tuple(read(item, shape[1:]) for item in listed(value, shape[0], name))
            return (
                weights.read(value, "0") if name in problem else ZERO if value == "-inf" else weights.read("1", value)
            )

        return read(unread.pop(name if name in problem else "log_" + name, None), shape)

    n_states = len(start := table("start", None))
    if "observations" in problem:
        emission = table("emission", n_states, None)
        require(len(set(map(len, emission))) == 1, "the rows of emission differ in length")
        columns = list(zip(*emission, strict=True))
        likelihoods = [columns[i] for i in indices(unread.pop("observations"), None, len(columns), "observations")]
    else:
        likelihoods = list(table("likelihoods", None, n_states))
    match problem.get("transition", problem.get("log_transition")):
        case [[list(), *_], *_]:
            transitions = table("transition", len(likelihoods) - 1, n_states, n_states)
        case _:
            transitions = [table("transition", n_states, n_states)] * (len(likelihoods) - 1)
    end = table("end", n_states) if {"end", "log_end"} & problem.keys() else [ONE] * n_states
    require(not unread, "the problem has an unknown or doubled key")
    return [(start,), *transitions, tuple((weight,) for weight in end)], likelihoods


def check_case(case: Any, expected: Any) -> None:
    keys = {"tie", "path", "problem"}
    require(isinstance(case, dict) and set(case) in (keys, keys | {"digits", "bounds"}), "a key is missing or unknown")
    require(isinstance(case["tie"], str) and case["tie"] in RULES, "the tie rule is unknown")
    moves, likelihoods = problem = read_problem(case["problem"], weights := Weights())
    require(expected is None or read_problem(expected, weights) == problem, "it is about a different problem")
    n_steps, n_states = len(likelihoods), len(likelihoods[0])
    order, greatest_first, greatest_later = RULES[case["tie"]]
    path = indices(case["path"], n_steps, n_states, "the path")[::order]
    greatest = [greatest_first] + [greatest_later] * n_steps
    if "bounds" not in case:
        reached = {0}
        for matrix, row in zip(moves, [*likelihoods, (ONE,)], strict=True):
            reached = {j for j in range(len(row)) if row[j] != ZERO and any(matrix[i][j] != ZERO for i in reached)}
        require(not reached, "there are no bounds, yet some path is possible")
        require(path == [(n_states - 1) * high for high in greatest[:-1]], "all paths tie, and the rule picks another")
        return
    scale = 10 ** (digits := indices([case["digits"]], 1, 1001, "digits")[0])
    bounds = [
        tuple(weights.read(*listed(u, 2, "a bound")) if type(u) is list else weights.read("1", u, scale) for u in row)
        for row in (listed(row, n_states, "a row of bounds") for row in listed(case["bounds"], n_steps, "bounds"))
    ]
    if order < 0:  # the mirror image
        transposed = functools.cache(lambda matrix: tuple(zip(*matrix, strict=True)))
        problem = [transposed(matrix) for matrix in moves[::-1]], likelihoods[::-1]
    names = ["the start", *(f"step {step}" for step in range(n_steps)), "the end"][::order]
    check_bounds(weights, problem, [0, *path, 0], [(ONE,), *bounds[::order], (ONE,)], greatest, digits + 2, names)


def check_bounds(
    weights: Weights, problem: Problem, p: list[int], u: list[Row], greatest: list[int], digits: int, names: list[str]
) -> None:
    # Integer logs pass the clear cases. Each is within 1, so a lead of 7 is safe. Any sum with zero's log is below
    # `lowest`, and no other is.
    logs = [0] + [scaled_log(ratio, exponent, digits) for ratio, exponent in weights.values[1:]]
    lowest = -4 * (max(map(abs, logs)) + 7)
    logs[ZERO] = 2 * lowest
    logs_of = functools.cache(lambda row: [logs[weight] for weight in row])
    for t, (matrix, likelihood) in enumerate(zip(problem[0], [*problem[1], (ONE,)], strict=True)):
        own = matrix[p[t]][p[t + 1]], likelihood[p[t + 1]]
        require(ZERO not in own, f"between {names[t]} and {names[t + 1]} the path has weight 0")
        require(u[t][p[t]] == ONE, f"at {names[t]} the bound on the path's own state is not 1")
        onward = [logs[weight] + logs[bound] for weight, bound in zip(likelihood, u[t + 1], strict=True)]
        preferred = range(p[t + 1] + 1, len(onward)) if greatest[t] else range(p[t + 1])
        # States with the same moves and the same bound make the same claims.
        for (row, bound, on_path), i in {(row, u[t][i], i == p[t]): i for i, row in enumerate(matrix)}.items():
            clear = max(logs[own[0]] + logs[own[1]] + logs[bound] - 7, lowest)
            if max(map(add, logs_of(row), onward)) <= clear:
                continue
            for j in (j for j, log in enumerate(map(add, logs_of(row), onward)) if log > clear):
                left, right, strict = (row[j], likelihood[j], u[t + 1][j]), (*own, bound), on_path and j in preferred
                if weights.compare(left, right) > (-1 if strict else 0):
                    claim = f"{weights.show(left)} {'<' if strict else '<='} {weights.show(right)}"
                    raise Rejected(f"from state {i} at {names[t]} to state {j} at {names[t + 1]}, {claim} is false")


def check(certificate: Any, problems: list[Any] | None = None) -> None:
    """Raise Rejected unless every case is proved, and, if `problems` are given, is about the matching one."""
    require(isinstance(certificate, dict) and set(certificate) == {"schema", "cases"}, "expected 'schema' and 'cases'")
    require(type(certificate["schema"]) is int and certificate["schema"] == 1, "this checker reads only schema 1")
    cases = listed(certificate["cases"], None, "cases")
    require(problems is None or len(problems) == len(cases), "it has a different number of cases than the problem")
    for index, case in enumerate(cases):
        try:
            check_case(case, None if problems is None else problems[index])
        except Rejected as reason:
            raise Rejected(f"case {index + 1}: {reason}") from None


def parse(data: bytes) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        require(len(dict(pairs)) == len(pairs), "a key is repeated")
        return dict(pairs)

    try:
        return json.loads(data, object_pairs_hook=unique, parse_float=Decimal, parse_constant=Decimal)
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise Rejected(f"it is not readable JSON: {error}") from None


def main(arguments: list[str]) -> int:
    """Exit status: 0 verified, 1 rejected, 2 could not check."""
    try:
        if len(arguments) != 1:
            raise OSError("usage: python checker.py CERTIFICATE")
        with open(arguments[0], "rb") as file:
            check(parse(file.read()))
    except Rejected as reason:
        print(f"REJECTED: {reason}")
        return 1
    except (Exception, KeyboardInterrupt) as trouble:
        print(f"could not check: {str(trouble) or type(trouble).__name__}", file=sys.stderr)
        return 2
    print("VERIFIED: each path is optimal, and is the one that its tie rule picks")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
