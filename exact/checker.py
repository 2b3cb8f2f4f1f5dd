"""Checks an hmm-verify certificate. Standard library only, no floats:  python checker.py CERTIFICATE

A source and a sink make start and end weights ordinary moves; a move's weight w includes its target's likelihood.
For the claimed path p, the certificate gives a bound u[t][i] for each step and state, with u[t][p[t]] = 1.
We confirm, for every move i -> j,

    w(i -> j) * u[t+1][j]  <=  w(p[t] -> p[t+1]) * u[t][i].

Multiplied along any path, the bounds cancel and leave: that path's weight <= p's. Where i = p[t] and the tie rule
prefers j to p[t+1] we demand <, so a path that the rule would prefer to p is strictly worse.
"""

import decimal
import functools
import json
import re
import sys
from fractions import Fraction
from operator import add
from typing import Any, NamedTuple

# For each rule: compare from the last step? prefer the greater state at the first step compared? and at the others?
RULES = {
    "lex-min": (False, False, False),
    "lex-max": (False, True, True),
    "colex-min": (True, False, False),
    "colex-max": (True, True, True),
    "hmmlearn": (True, False, True),
}
ZERO, ONE = 0, 1  # the first two of `Weights.values`
Matrix = list[list[int]]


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


def rational(text: Any) -> Fraction:
    match = isinstance(text, str) and re.fullmatch(r"(-?[0-9]+)(?:/([1-9][0-9]*))?", text)
    if not match:
        raise Rejected(f"{ascii(text)[:40] if isinstance(text, str) else 'an entry'} is not a number such as '-3/10'")
    return Fraction(int(decimal.Decimal(match[1])), int(decimal.Decimal(match[2] or 1)))  # int(text) has a size limit


def scaled_log(ratio: Fraction, exponent: Fraction, digits: int) -> int:
    """An integer within 1 of 10^digits * (ln(ratio) + exponent). decimal's division and ln are correctly rounded."""
    if ratio != 1:
        precision = digits + len(str(ratio.numerator.bit_length() + ratio.denominator.bit_length())) + 3
        context = decimal.Context(precision, decimal.ROUND_HALF_EVEN, decimal.MIN_EMIN, decimal.MAX_EMAX, 1, 0, [], [])
        exponent += Fraction(context.ln(context.divide(ratio.numerator, ratio.denominator)))
    return int(round(exponent * 10**digits))  # noqa: RUF046


class Weights:
    """Numbers each distinct weight, ratio * e^exponent. Everything else handles only these numbers."""

    def __init__(self) -> None:
        self.values = [(Fraction(0), Fraction(0)), (Fraction(1), Fraction(0))]
        self.numbers = {value: number for number, value in enumerate(self.values)}
        self.parse, self.compare = functools.cache(self._parse), functools.cache(self._compare)

    def read(self, ratio: Any, exponent: Any, digits: int = 0) -> int:
        require(isinstance(ratio, str) and isinstance(exponent, str), "numbers must be strings such as '-3/10'")
        return self.parse(ratio, exponent, digits)

    def _parse(self, ratio: str, exponent: str, digits: int) -> int:
        value = rational(ratio), rational(exponent) / 10**digits
        require(value[0] >= 0, f"the weight {ratio[:40]} is negative")
        number = self.numbers.setdefault(value, len(self.values)) if value[0] else ZERO
        if number == len(self.values):
            self.values.append(value)
        return number

    def _compare(self, left: tuple[int, ...], right: tuple[int, ...]) -> int:
        """The sign of product(left) - product(right), exactly."""
        if ZERO in left or ZERO in right:
            return (ZERO in right) - (ZERO in left)
        ratio, exponent = Fraction(1), Fraction(0)
        for (above, plus), (below, minus) in (
            (self.values[a], self.values[b]) for a, b in zip(left, right, strict=True)
        ):
            ratio, exponent = ratio * above / below, exponent + plus - minus
        if ratio == 1 or exponent == 0:
            return (ratio > 1 or exponent > 0) - (ratio < 1 or exponent < 0)
        digits = 20  # e^exponent is irrational here, so the log is not 0, and enough digits show its sign
        while abs(log := scaled_log(ratio, exponent, digits)) < 2:
            digits *= 2
        return 1 if log > 0 else -1

    def show(self, numbers: tuple[int, ...]) -> str:
        def brief(value: Fraction) -> str:
            return str(value) if value.numerator.bit_length() + value.denominator.bit_length() < 400 else "(long)"

        values = (self.values[number] for number in numbers)
        return " * ".join(f"{brief(ratio)}*e^({brief(power)})" if power else brief(ratio) for ratio, power in values)


class Problem(NamedTuple):
    moves: list[Matrix]  # T+1 matrices by [source][target]: start, the transitions, end
    likelihoods: Matrix  # T rows


def read_problem(problem: Any, weights: Weights) -> Problem:
    require(isinstance(problem, dict), "the problem is not an object")
    unread = dict(problem)

    def table(name: str, *shape: int | None) -> Any:
        def read(value: Any, shape: tuple[int | None, ...]) -> Any:
            if shape:
                return [read(item, shape[1:]) for item in listed(value, shape[0], name)]
            return (
                weights.read(value, "0") if name in problem else ZERO if value == "-inf" else weights.read("1", value)
            )

        return read(unread.pop(name if name in problem else "log_" + name, None), shape)

    start = table("start", None)
    n_states = len(start)
    if "observations" in problem:
        emission = table("emission", n_states, None)
        require(len(set(map(len, emission))) == 1, "the rows of emission differ in length")
        columns = [list(column) for column in zip(*emission, strict=True)]
        likelihoods = [columns[i] for i in indices(unread.pop("observations"), None, len(columns), "observations")]
    else:
        likelihoods = table("likelihoods", None, n_states)
    n_moves = len(likelihoods) - 1
    match problem.get("transition", problem.get("log_transition")):
        case [] if n_moves == 0:
            transitions = unread.pop("transition" if "transition" in problem else "log_transition")
        case [[list(), *_], *_]:
            transitions = table("transition", n_moves, n_states, n_states)
        case _:
            transitions = [table("transition", n_states, n_states)] * n_moves
    end = table("end", n_states) if {"end", "log_end"} & problem.keys() else [ONE] * n_states
    require(not unread, f"the problem has an unknown or doubled key, {ascii(next(iter(unread), ''))[:40]}")
    return Problem([[start], *transitions, [[weight] for weight in end]], likelihoods)


def check_case(case: Any, expected: Any) -> None:
    keys = {"tie", "path", "problem"}
    require(isinstance(case, dict) and set(case) in (keys, keys | {"digits", "bounds"}), "a key is missing or unknown")
    require(isinstance(case["tie"], str) and case["tie"] in RULES, "the tie rule is unknown")
    weights = Weights()
    moves, likelihoods = problem = read_problem(case["problem"], weights)
    require(expected is None or read_problem(expected, weights) == problem, "it is about a different problem")
    n_steps, n_states = len(likelihoods), len(likelihoods[0])
    path = indices(case["path"], n_steps, n_states, "the path")
    from_end, greatest_first, greatest_later = RULES[case["tie"]]
    greatest = [greatest_first] + [greatest_later] * n_steps
    order = -1 if from_end else 1
    if "bounds" not in case:
        reached = {0}
        for matrix, row in zip(moves, [*likelihoods, [ONE]], strict=True):
            reached = {j for j, weight in enumerate(row) if weight != ZERO and any(matrix[i][j] for i in reached)}
        require(not reached, "there are no bounds, yet some path is possible")
        require(path[::order] == [(n_states - 1) * high for high in greatest[:-1]], "the rule picks another path")
        return
    digits = indices([case["digits"]], 1, 1001, "digits")[0]
    bounds = [
        [weights.read(*listed(u, 2, "a bound")) if isinstance(u, list) else weights.read("1", u, digits) for u in row]
        for row in (listed(row, n_states, "a row of bounds") for row in listed(case["bounds"], n_steps, "bounds"))
    ]
    if from_end:
        distinct = {id(matrix): matrix for matrix in moves}
        flipped = {key: [list(column) for column in zip(*matrix, strict=True)] for key, matrix in distinct.items()}
        problem = Problem([flipped[id(matrix)] for matrix in moves[::-1]], likelihoods[::-1])
    steps = [f"step {step}" for step in range(n_steps)]
    names = ["the start", *steps, "the end"][::order]
    check_bounds(weights, problem, [0, *path[::order], 0], [[ONE], *bounds[::order], [ONE]], greatest, digits, names)


def check_bounds(
    weights: Weights, problem: Problem, p: list[int], u: Matrix, greatest: list[bool], digits: int, names: list[str]
) -> None:
    # Integer logs pass the clear cases. Each is within 1, so a lead of 7 is safe. Zero gets a log below all others.
    logs = [0] + [scaled_log(ratio, exponent, digits + 2) for ratio, exponent in weights.values[1:]]
    lowest = -4 * (max(map(abs, logs)) + 7)
    logs[ZERO] = 2 * lowest
    matrix_logs: dict[int, Matrix] = {}
    for t, (matrix, likelihood) in enumerate(zip(problem.moves, [*problem.likelihoods, [ONE]], strict=True)):
        own = matrix[p[t]][p[t + 1]], likelihood[p[t + 1]]
        require(ZERO not in own, f"between {names[t]} and {names[t + 1]} the path has weight 0")
        require(u[t][p[t]] == ONE, f"at {names[t]} the bound on the path's own state is not 1")
        if id(matrix) not in matrix_logs:
            matrix_logs = {id(matrix): [[logs[weight] for weight in row] for row in matrix]}
        onward = [logs[weight] + logs[bound] for weight, bound in zip(likelihood, u[t + 1], strict=True)]
        rivals = range(p[t + 1] + 1, len(onward)) if greatest[t] else range(p[t + 1])
        for i, row_logs in enumerate(matrix_logs[id(matrix)]):
            right = (*own, u[t][i])
            clear = max(sum(logs[weight] for weight in right) - 7, lowest)
            if max(map(add, row_logs, onward)) <= clear:
                continue
            lefts = list(zip(matrix[i], likelihood, u[t + 1], strict=True))
            close = {lefts[j]: j for j, log in enumerate(map(add, row_logs, onward)) if log > clear}
            strict = {lefts[j]: j for j in (rivals if i == p[t] else ()) if lefts[j] in close}
            for claims, sign, most in (close, "<=", 0), (strict, "<", -1):
                for left, j in claims.items():
                    if weights.compare(left, right) > most:
                        raise Rejected(
                            f"from state {i} at {names[t]} to state {j} at {names[t + 1]}, "
                            f"{weights.show(left)} {sign} {weights.show(right)} is false"
                        )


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
        return json.loads(data, object_pairs_hook=unique, parse_float=decimal.Decimal, parse_constant=decimal.Decimal)
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise Rejected(f"it is not readable JSON: {error}") from None


def main(arguments: list[str]) -> int:
    """Exit status: 0 verified, 1 rejected, 2 could not check."""
    try:
        if len(arguments) != 1:
            raise OSError("usage: python checker.py CERTIFICATE")
        with open(arguments[0], "rb") as file:
            certificate = parse(file.read())
        check(certificate)
    except Rejected as reason:
        print(f"REJECTED: {reason}")
        return 1
    except (Exception, KeyboardInterrupt) as trouble:
        print(f"could not check: {trouble or type(trouble).__name__}", file=sys.stderr)
        return 2
    print(f"VERIFIED: in {len(certificate['cases'])} case(s), the path is optimal and is the one its tie rule picks")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
