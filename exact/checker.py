"""Checks an hmm-verify certificate:  python checker.py CERTIFICATE

This file stands alone. It uses the standard library, no floats, and nothing of the solver.

THE CLAIM. A problem is a graph. A path leads from its source to its sink, and weighs the product of its edges' weights.
Every weight is exactly ratio * e^exponent, for two fractions with ratio >= 0. Each case holds a problem, a tie rule and
a path p. It claims that no path weighs more than p, and that of those that weigh as much, the rule picks p.

WHAT IS CHECKED. The case gives each node a bound U >= 0, and the sink's is 1.

    (1) For each edge v -> n of p:  weight * U[n] = U[v] > 0.
    (2) For every edge v -> n:      weight * U[n] <= U[v].
    (3) Where v is on p and the rule prefers that edge to p's own, the inequality is strict.

WHY THAT PROVES THE CLAIM. By (2) and induction from the sink, no way on from a node weighs more than its bound. By (1),
p weighs U[source]. A path that the rule prefers first leaves p by an edge that it prefers, and so by (3) weighs less.
If U[source] is 0, no path is possible. For a rule that compares paths from their ends, each edge is first turned round.

A CHAIN has a node for each step and state, in layers between the source and the sink. An edge weighs its start,
transition or end weight, times the likelihood of the state that it enters, and rules compare those states. To keep the
numbers short, its bounds are given as u = U / (the weight of p from that layer on). So (1) and (2) become:

    (1) p's move out of each layer has a weight w > 0, and u is 1 on p.
    (2) For every move i -> j out of that layer:  weight * u[j] <= w * u[i].

A chain with no bounds claims that every path has weight 0, and that is checked directly.
"""

import functools
import json
import operator
import re
import sys
from collections.abc import Iterable, Sequence
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from typing import Any, NamedTuple

WeightId = int  # an index into `Weights.values`. Equal weights have the same id
ZERO, ONE = 0, 1  # the ids of the weights 0 and 1
Row = tuple[WeightId, ...]
Edge = tuple[int, int, WeightId]  # from, to, weight
MOST_DIGITS = 1000  # the format's limit on "digits"


class Rejected(ValueError):
    """The certificate is damaged, or what it claims is not proved."""


def require(holds: bool, reason: str) -> None:
    if not holds:
        raise Rejected(reason)


class Rule(NamedTuple):
    """A tie rule compares two paths step by step, and chooses by the first states, or edges' numbers, that differ."""

    from_last_step: bool
    greater_at_first: bool  # whether it prefers the greater at the first step that it compares
    greater_later: bool  # and at every other step

    def prefers(self, other: int, own: int, is_first: bool) -> bool:
        return other > own if (self.greater_at_first if is_first else self.greater_later) else other < own


RULES = {
    "lex-min": Rule(from_last_step=False, greater_at_first=False, greater_later=False),
    "lex-max": Rule(from_last_step=False, greater_at_first=True, greater_later=True),
    "colex-min": Rule(from_last_step=True, greater_at_first=False, greater_later=False),
    "colex-max": Rule(from_last_step=True, greater_at_first=True, greater_later=True),
    "hmmlearn": Rule(from_last_step=True, greater_at_first=False, greater_later=True),
}


class Graph(NamedTuple):
    edges: list[Edge]
    source: int
    sink: int


class Exits(NamedTuple):
    """The moves out of one state whose weights are not 0."""

    targets: Sequence[int]  # ascending; a range just if that is every state of the next layer
    weights: Row


Matrix = tuple[Exits, ...]  # by state


class Chain(NamedTuple):
    """T + 2 layers. The first is the source and the last is the sink, each with one state of likelihood 1."""

    moves: list[Matrix]  # moves[t] leads from layer t to layer t + 1
    likelihoods: list[Row]  # by layer and state


class Layer(NamedTuple):
    name: str  # for messages
    likelihoods: Row
    path_state: int
    bounds: Row  # u


# ---- The proof ----


def check(certificate: Any, problems: list[Any] | None = None) -> None:
    """Raise Rejected unless every case is proved, and, if `problems` are given, is about the matching one.

    The certificate is a JSON value, as `parse` returns it. Each of `problems` is written as a case's "problem" is.
    """
    require(isinstance(certificate, dict) and set(certificate) == {"schema", "cases"}, "expected 'schema' and 'cases'")
    require(is_integer(certificate["schema"], 1, 3), "this checker reads only schemas 1 and 2")
    cases = read_list(certificate["cases"], None, "cases")
    require(problems is None or len(problems) == len(cases), "it has a different number of cases than the problem")
    for index, case in enumerate(cases):
        try:
            check_case(case, None if problems is None else problems[index])
        except Rejected as reason:
            raise Rejected(f"case {index + 1}: {reason}") from None


def check_case(case: Any, expected_problem: Any) -> None:
    allowed_keys = [{"tie", "path", "problem"}, {"tie", "path", "problem", "digits", "bounds"}]
    require(isinstance(case, dict) and set(case) in allowed_keys, "a key is missing or unknown")
    require(isinstance(case["tie"], str) and case["tie"] in RULES, "the tie rule is unknown")
    require(is_integer(case.get("digits", 0), 0, MOST_DIGITS + 1), "digits is out of range")
    weights = Weights(case.get("digits", 0))
    problem = read_problem(case["problem"], weights)
    if expected_problem is not None:
        require(read_problem(expected_problem, weights) == problem, "it is about a different problem")
    if isinstance(problem, Graph):
        check_graph(problem, RULES[case["tie"]], case, weights)
    else:
        check_chain(problem, RULES[case["tie"]], case, weights)


def check_graph(graph: Graph, rule: Rule, case: Any, weights: "Weights") -> None:
    edges, first, last = graph
    bounds = read_bounds(case.get("bounds"), 1 + max(first, last, *(max(edge[:2]) for edge in edges)), weights)
    path = [] if case["path"] in (None, []) else read_indices(case["path"], None, len(edges), "the path")
    if rule.from_last_step:
        edges, first, last, path = [(n, v, weight) for v, n, weight in edges], last, first, path[::-1]
    require(bounds[last] == ONE, f"the bound on node {last} is not 1")
    require((bounds[first] == ZERO) == (case["path"] is None), f"the path must be null just if U[{first}] is 0")

    node, own_edges = first, {}
    for number in path:
        source, target, weight = edges[number]
        require(source == node and node not in own_edges, f"edge {number} does not continue the path")
        is_tight = weights.compare((weight, bounds[target]), (ONE, bounds[source])) == 0
        require(is_tight, f"edge {number} of the path does not make up the bound on node {source}")
        own_edges[node], node = number, target
    require(node == last or case["path"] is None, f"the path does not reach node {last}")

    logs = RoundedLogs(weights)
    for number, (source, target, weight) in enumerate(edges):
        left, right = (weight, bounds[target]), (ONE, bounds[source])
        if logs.of(left) > logs.highest_safe(right):
            is_strict = source in own_edges and rule.prefers(number, own_edges[source], source == first)
            if not weights.is_below(left, right, is_strict):
                raise Rejected(f"at edge {number}, {weights.show(left, right, is_strict)} is false")


def check_chain(chain: Chain, rule: Rule, case: Any, weights: "Weights") -> None:
    steps, moves = chain.likelihoods[1:-1], chain.moves
    n_steps, n_states = len(steps), len(steps[0])
    path = read_indices(case["path"], n_steps, n_states, "the path")
    if "bounds" not in case:
        reached = {0}
        for matrix, likelihoods in zip(moves, chain.likelihoods[1:], strict=True):
            reached = {j for i in reached for j in matrix[i].targets if likelihoods[j] != ZERO}
        require(not reached, "there are no bounds, yet some path is possible")
        for t, state in enumerate(path[::-1] if rule.from_last_step else path):
            is_first = not any(rule.prefers(other, state, t == 0) for other in (0, n_states - 1))
            require(is_first, "all paths tie, and the rule picks another")
        return

    layers = [Layer("the start", (ONE,), 0, (ONE,))]
    for step, bounds in enumerate(read_list(case["bounds"], n_steps, "bounds")):
        layers.append(Layer(f"step {step}", steps[step], path[step], read_bounds(bounds, n_states, weights)))
    layers.append(Layer("the end", (ONE,), 0, (ONE,)))
    if rule.from_last_step:
        turn = functools.cache(turned)  # most problems have one matrix for all steps
        moves = [turn(matrix, len(layer.bounds)) for matrix, layer in zip(moves, layers[1:], strict=True)]
        layers, moves = layers[::-1], moves[::-1]
    logs = RoundedLogs(weights)
    for t, matrix in enumerate(moves):
        check_moves(layers[t], matrix, layers[t + 1], rule, t == 0, weights, logs)


def check_moves(
    here: Layer, matrix: Matrix, there: Layer, rule: Rule, is_first: bool, weights: "Weights", logs: "RoundedLogs"
) -> None:
    """Conditions (1), (2) and (3), for the moves from one layer to the next."""
    path_move = dict(zip(*matrix[here.path_state], strict=True)).get(there.path_state, ZERO)
    path_likelihood = there.likelihoods[there.path_state]
    require(ZERO not in (path_move, path_likelihood), f"between {here.name} and {there.name} the path has weight 0")
    require(here.bounds[here.path_state] == ONE, f"at {here.name} the bound on the path's own state is not 1")

    target_logs = list(map(operator.add, logs.each(there.likelihoods), logs.each(there.bounds)))
    # States off the path with the same moves and bound have the same inequalities, so one of each kind will do.
    for i in {(exits, here.bounds[i], i == here.path_state): i for i, exits in enumerate(matrix)}.values():
        right = (path_move, path_likelihood, here.bounds[i])
        for j, weight in logs.doubtful_moves(matrix[i], target_logs, right):
            left = (weight, there.likelihoods[j], there.bounds[j])
            is_strict = i == here.path_state and rule.prefers(j, there.path_state, is_first)
            if not weights.is_below(left, right, is_strict):
                inequality = weights.show(left, right, is_strict)
                raise Rejected(f"from state {i} at {here.name} to state {j} at {there.name}, {inequality} is false")


class RoundedLogs:
    """A short cut: sums of integer logs pass the inequalities that hold by a wide margin. They reject nothing."""

    # Each side of (2) has at most three weights, and each log is within 1, so the difference of the sides is within 6.
    # If the right side leads by 7 it is strictly greater, which satisfies (3) as well.
    SAFE_LEAD = 7

    def __init__(self, weights: "Weights") -> None:
        # Any number of digits is sound. With two more than the bounds have, rounding hides little of their margin.
        nonzero_logs = [scaled_log(ratio, exponent, weights.digits + 2) for ratio, exponent in weights.values[ONE:]]
        largest = max(abs(log) for log in nonzero_logs)
        # The weight 0 has no log, so it gets a stand-in. A side with no 0 sums to at least -3 * largest, which is
        # above `zero_level`. A side with a 0 sums to at most the stand-in + 2 * largest, which is `zero_level`.
        self.zero_level = -3 * largest - 1
        self.logs = [self.zero_level - 2 * largest, *nonzero_logs]  # by id
        self.of_moves = functools.cache(self.each)

    def each(self, row: Row) -> list[int]:
        return [self.logs[weight] for weight in row]

    def of(self, product: Row) -> int:
        return sum(map(self.logs.__getitem__, product))

    def highest_safe(self, right: Row) -> int:
        """A left side of 0 always passes: no right side is negative, and where (3) applies, (1) makes it positive."""
        return max(self.of(right) - self.SAFE_LEAD, self.zero_level)

    def doubtful_moves(self, exits: Exits, target_logs: list[int], right: Row) -> Iterable[tuple[int, WeightId]]:
        """Those that the logs do not pass. `target_logs` has, for each state, all of the left side but the move."""
        onward = target_logs if isinstance(exits.targets, range) else [target_logs[j] for j in exits.targets]
        move_logs, safe = self.of_moves(exits.weights), self.highest_safe(right)
        if not onward or max(map(operator.add, move_logs, onward)) <= safe:  # the usual case, in one quick pass
            return []
        return [(j, weight) for j, weight, log in zip(*exits, move_logs, strict=True) if log + target_logs[j] > safe]


def matrix_of(moves: Iterable[Edge], n_states: int) -> Matrix:
    rows: list[dict[int, WeightId]] = [{} for _ in range(n_states)]
    for i, j, weight in sorted(moves):
        require(j not in rows[i], "a move is repeated")
        rows[i][j] = weight
    return tuple(exits_of(row.items(), n_states) for row in rows)


def exits_of(moves: Iterable[tuple[int, WeightId]], n_targets: int) -> Exits:
    possible = {j: weight for j, weight in moves if weight != ZERO}
    return Exits(range(n_targets) if len(possible) == n_targets else tuple(possible), tuple(possible.values()))


def turned(matrix: Matrix, n_targets: int) -> Matrix:
    columns: list[dict[int, WeightId]] = [{} for _ in range(n_targets)]
    for i, exits in enumerate(matrix):
        for j, weight in zip(*exits, strict=True):
            columns[j][i] = weight
    return tuple(exits_of(column.items(), len(matrix)) for column in columns)


# ---- Reading ----


def parse(data: bytes) -> Any:
    """The JSON value in `data`. What JSON would read as a float becomes a Decimal, which `check` then rejects."""
    try:
        return json.loads(data, object_pairs_hook=without_repeated_keys, parse_float=Decimal, parse_constant=Decimal)
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise Rejected(f"it is not readable JSON: {error}") from None


def without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    require(len(dict(pairs)) == len(pairs), "a key is repeated")
    return dict(pairs)


def is_integer(value: Any, least: int, stop: int) -> bool:
    return type(value) is int and least <= value < stop  # isinstance would let True and False through


def read_list(value: Any, length: int | None, what: str) -> list[Any]:
    """A list that is not empty, and has the given length unless that is None."""
    if not isinstance(value, list) or not value or (length is not None and len(value) != length):
        raise Rejected(f"{what} is no list of the right size")
    return value


def read_indices(value: Any, length: int | None, limit: int, what: str) -> list[int]:
    indices = read_list(value, length, what)
    require(all(is_integer(index, 0, limit) for index in indices), f"{what} is out of range")
    return indices


def read_edges(value: Any, n_nodes: int, weights: "Weights") -> list[Edge]:
    edges = []
    for row in [] if value == [] else read_list(value, None, "the edges"):
        *ends, ratio, exponent = read_list(row, 4, "an edge")
        source, target = read_indices(ends, 2, n_nodes, "an edge")
        edges.append((source, target, weights.read(ratio, exponent)))
    return edges


def read_problem(problem: Any, weights: "Weights") -> Graph | Chain:
    require(isinstance(problem, dict), "the problem is not an object")
    if set(problem) == {"edges", "source", "sink"}:
        source, sink = read_indices([problem["source"], problem["sink"]], 2, sys.maxsize, "the source or the sink")
        return Graph(read_edges(problem["edges"], sys.maxsize, weights), source, sink)
    unread = dict(problem)

    def take(name: str, shape: list[int | None]) -> Any:
        """The key NAME holds plain weights, and log_NAME holds their natural logs instead."""
        is_log = name not in unread
        return read_table(unread.pop("log_" + name if is_log else name, None), shape, is_log, name, weights)

    start = take("start", [None])
    n_states = len(start)
    n_columns = None if "columns" in unread else n_states
    if "observations" in unread:
        by_symbol = list(zip(*take("emission", [n_columns, None]), strict=True))
        observations = read_indices(unread.pop("observations"), None, len(by_symbol), "observations")
        likelihoods = [by_symbol[symbol] for symbol in observations]
    else:
        likelihoods = take("likelihoods", [None, n_columns])
    if "columns" in unread:
        columns = read_indices(unread.pop("columns"), n_states, len(likelihoods[0]), "columns")
        likelihoods = [tuple(row[column] for column in columns) for row in likelihoods]

    def matrix(rows: Iterable[Row]) -> Matrix:
        return tuple(exits_of(enumerate(row), len(row)) for row in rows)

    n_moves = len(likelihoods) - 1
    if "arcs" in unread:
        moves = [matrix_of(read_edges(unread.pop("arcs"), n_states, weights), n_states)] * n_moves
    elif count_axes(unread.get("transition", unread.get("log_transition"))) == 3:
        moves = list(map(matrix, take("transition", [n_moves, n_states, n_states])))
    else:
        moves = [matrix(take("transition", [n_states, n_states]))] * n_moves
    end = take("end", [n_states]) if unread.keys() & {"end", "log_end"} else [ONE] * n_states
    require(not unread, "the problem has an unknown or doubled key")
    return Chain([matrix([start]), *moves, matrix((weight,) for weight in end)], [(ONE,), *likelihoods, (ONE,)])


def count_axes(value: Any) -> int:
    count = 0
    while isinstance(value, list) and value:
        count, value = count + 1, value[0]
    return count


def read_table(value: Any, shape: list[int | None], is_log: bool, name: str, weights: "Weights") -> Any:
    """Nested tuples of ids. `shape` has the length of each axis, or None where any will do."""
    items = read_list(value, shape[0], name)
    if len(shape) == 1:
        return tuple(map(weights.read_log if is_log else weights.read, items))
    rows = tuple(read_table(item, shape[1:], is_log, name, weights) for item in items)
    require(len(set(map(len, rows))) == 1, f"the rows of {name} differ in length")
    return rows


def read_bounds(value: Any, length: int, weights: "Weights") -> Row:
    """A bound is a pair [ratio, exponent], or a single number n that stands for e^(n / 10^digits)."""
    scale = 10**weights.digits
    return tuple(
        weights.read(*read_list(bound, 2, "a bound")) if isinstance(bound, list) else weights.read("1", bound, scale)
        for bound in read_list(value, length, "a row of bounds")
    )


NUMBER = re.compile(r"(-?[0-9]+)(?:/([1-9][0-9]*))?")


@functools.lru_cache(maxsize=4)  # half of all calls are for the ratio "1" or the exponent "0"
def read_fraction(text: str, divisor: int) -> Fraction:
    """The number in `text`, divided by `divisor`."""
    match = NUMBER.fullmatch(text)
    if match is None:
        raise Rejected(f"{text[:40]!a} is not a number such as '-3/10'")
    exact = int if len(text) < 640 else Decimal  # Python may be set to refuse an int() of a longer text
    return Fraction(int(exact(match[1])), int(exact(match[2] or 1)) * divisor)


# ---- Exact arithmetic ----


class Weights:
    """Gives each distinct weight an id, and compares products of weights exactly.

    One fact is used twice: e^q is irrational for every fraction q but 0. So a weight other than 0 can be written as
    ratio * e^exponent in only one way, and it is 1 only if the ratio is 1 and the exponent is 0.
    """

    def __init__(self, digits: int) -> None:
        self.digits = digits  # those of the case's bounds
        self.values = [(Fraction(0), Fraction(0)), (Fraction(1), Fraction(0))]  # (ratio, exponent), by id
        self.ids = {(1, 1, 0, 1): ONE}  # by the lowest terms of ratio and exponent, which hash faster than Fractions
        self.id_of = functools.cache(self._id_of)
        self.compare = functools.cache(self._compare)

    def read(self, ratio: Any, exponent: Any = "0", scale: int = 1) -> WeightId:
        """The id of ratio * e^(exponent / scale), where the ratio and the exponent are JSON values."""
        require(isinstance(ratio, str) and isinstance(exponent, str), "numbers must be strings such as '-3/10'")
        return self.id_of(ratio, exponent, scale)

    def read_log(self, text: Any) -> WeightId:
        return ZERO if text == "-inf" else self.read("1", text)

    def _id_of(self, ratio_text: str, exponent_text: str, scale: int) -> WeightId:
        ratio, exponent = read_fraction(ratio_text, 1), read_fraction(exponent_text, scale)
        numerator, denominator = ratio.as_integer_ratio()
        require(numerator >= 0, "a weight is negative")
        if numerator == 0:
            return ZERO
        terms = (numerator, denominator, *exponent.as_integer_ratio())
        if terms not in self.ids:
            self.ids[terms] = len(self.values)
            self.values.append((ratio, exponent))
        return self.ids[terms]

    def is_below(self, left: Row, right: Row, is_strict: bool) -> bool:
        return self.compare(left, right) < 0 if is_strict else self.compare(left, right) <= 0

    def _compare(self, left: Row, right: Row) -> int:
        """-1, 0 or 1, as the product of `left` is less than, equal to or greater than the product of `right`."""
        if ZERO in left:
            return 0 if ZERO in right else -1
        if ZERO in right:
            return 1
        ratio, exponent = Fraction(1), Fraction(0)  # of left / right
        for left_id, right_id in zip(left, right, strict=True):
            left_ratio, left_exponent = self.values[left_id]
            right_ratio, right_exponent = self.values[right_id]
            ratio *= left_ratio / right_ratio
            exponent += left_exponent - right_exponent
        return compare_with_one(ratio, exponent)

    def show(self, left: Row, right: Row, is_strict: bool) -> str:
        sides = (" * ".join(show_weight(*self.values[weight]) for weight in side) for side in (left, right))
        return (" < " if is_strict else " <= ").join(sides)


def show_weight(ratio: Fraction, exponent: Fraction) -> str:
    texts = [str(part) if max(map(abs, part.as_integer_ratio())) < 10**99 else "(long)" for part in (ratio, exponent)]
    return f"{texts[0]}*e^({texts[1]})" if exponent else texts[0]


def compare_with_one(ratio: Fraction, exponent: Fraction) -> int:
    """-1, 0 or 1, as ratio * e^exponent is less than, equal to or greater than 1. The ratio is positive."""
    if exponent == 0:
        return sign(ratio - 1)
    if ratio == 1:
        return sign(exponent)
    # The weight is not 1 (see `Weights`), so its log is not 0, and with enough digits the loop ends.
    digits = 20  # any start would do
    while True:
        log = scaled_log(ratio, exponent, digits)
        if abs(log) > 1:  # more than its error, so its sign is the true one
            return sign(log)
        digits *= 2


def sign(number: Fraction | int) -> int:
    return int(number > 0) - int(number < 0)


def scaled_log(ratio: Fraction, exponent: Fraction, digits: int) -> int:
    """An integer within 1 of 10^digits * (ln(ratio) + exponent). The ratio is positive."""
    log = exponent if ratio == 1 else exponent + rounded_ln(ratio, digits)
    numerator, denominator = log.as_integer_ratio()
    # The nearest integer to x is floor(x + 1/2). That is off by at most 1/2, and `rounded_ln` adds 1/100.
    return int((2 * 10**digits * numerator + denominator) // (2 * denominator))


def rounded_ln(ratio: Fraction, digits: int) -> Fraction:
    """ln(ratio), within 10^-digits / 100."""
    # |ln(ratio)| is less than the number of bits in the ratio, so it has at most `whole_digits` before the point.
    bits = ratio.numerator.bit_length() + ratio.denominator.bit_length()
    whole_digits = len(str(bits))
    # `decimal` rounds both division and ln correctly, to `precision` significant digits. Let E be 10^-(digits + 3).
    # Rounding the quotient changes it by at most E / 2 of itself, as whole_digits >= 1, and so moves its ln by less
    # than E. Rounding the ln moves it by at most E / 2. Together that is less than 10 * E, as promised.
    precision = whole_digits + digits + 3
    # Each setting that matters is given, so that nothing depends on the defaults of a program that imports this file.
    context = Context(prec=precision, rounding=ROUND_HALF_EVEN, Emin=MIN_EMIN, Emax=MAX_EMAX, clamp=0, traps=[])
    quotient = context.divide(ratio.numerator, ratio.denominator)
    return Fraction(context.ln(quotient))


# ---- The command ----


def main(arguments: list[str]) -> int:
    """Exit status: 0 verified, 1 rejected, 2 could not check."""
    if len(arguments) != 1:
        print("could not check: usage: python checker.py CERTIFICATE", file=sys.stderr)
        return 2
    try:
        with open(arguments[0], "rb") as file:
            check(parse(file.read()))
    except Rejected as reason:
        print(f"REJECTED: {reason}")
        return 1
    except (Exception, KeyboardInterrupt) as trouble:  # Python's own status for an error is 1, which means rejected
        print(f"could not check: {str(trouble) or type(trouble).__name__}", file=sys.stderr)
        return 2
    print("VERIFIED: each path is optimal, and is the one that its tie rule picks")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
