"""The sections of a worked solution: the model, each table with every cell written out, and what is read from them."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property

from hmm_verify.exact.arithmetic.digits import context, decimal_of
from hmm_verify.exact.arithmetic.weight import ONE, ZERO, Weight
from hmm_verify.exact.sums.recurrences import Algorithm

from ...base.limits import Limit
from ...judging.cells.solving import DIGITS, SolvedCells, WayIn, Working, best_ways
from ...judging.path.solving import solve_as_judged
from ...judging.sums.solving import solve_sums
from ...judging.window import Display, observed_texts, row_titles
from ...model.checked import CheckedProblem, label_texts
from ..cells.arithmetic import Arithmetic
from ..notation import Notation
from .markup import Block, Heading, Items, Line, Math, Paragraph, Part, Tabular

WORKED_TERMS = Limit("steps × moves in a worked solution", 5000)
WORKED_STATES = Limit("states in a worked solution", 30)

_LETTERS = {"viterbi": "v", "forward": r"\alpha", "backward": r"\beta"}
_RULES = {
    "viterbi": r"v_0(j) = \pi_j \, b_0(j)",
    "forward": r"\alpha_0(j) = \pi_j \, b_0(j)",
    "backward": r"\beta_{LAST}(i) = e_i",
}
_RECURRENCES = {
    "viterbi": r"v_t(j) = \max_i (v_{t-1}(i) \, a_{ij}) \, b_t(j)",
    "forward": r"\alpha_t(j) = (\sum_i \alpha_{t-1}(i) \, a_{ij}) \, b_t(j)",
    "backward": r"\beta_t(i) = \sum_j \beta_{t+1}(j) \, a_{ij} \, b_{t+1}(j)",
}


def worked_solution(problem: CheckedProblem, sections: Sequence[str], display: Display) -> list[Block]:
    """`sections` are names of the methods of `_Solution`."""
    trellis = problem.trellis
    WORKED_STATES.check(trellis.n_states)
    WORKED_TERMS.check(trellis.n_steps * trellis.arcs.count)
    solution = _Solution(problem, display)
    return [block for name in ["model", *sections] for block in getattr(solution, name)()]


@dataclass(frozen=True, eq=False)
class _Solution:
    problem: CheckedProblem
    display: Display

    def model(self) -> Iterator[Block]:
        trellis, states, noun = self.problem.trellis, self._states, self.problem.step_noun
        yield Heading("The model")
        if self.display.logs:
            yield Paragraph(["Every number is a natural log, so the products in the formulas are worked as sums."])
        columns = [("start", [trellis.factors(0, 0, state)[0] for state in states])]
        line: list[Part] = ["Row ", Math("i"), " has the start weight ", Math(r"\pi_i")]
        if not trellis.per_move and trellis.n_steps > 1:
            line += [", and the weight ", Math("a_{ij}"), " of a move to each state ", Math("j")]
            for target in states:
                columns.append((f"to {self._titles[target]}", [trellis.factors(1, at, target)[0] for at in states]))
        if trellis.end:
            line += [", and the end weight ", Math("e_i")]
            columns.append(("end", [trellis.factors(trellis.n_steps, state, 0)[0] for state in states]))
        yield Paragraph([*line, "."])
        yield self._tabular("", columns)
        yield Paragraph([Math("b_t(j)"), " is the likelihood of state ", Math("j"), f" at {noun} ", Math("t"), "."])
        yield self._grid(lambda step, state: trellis.factors(step, 0, state)[1])

    def viterbi(self) -> Iterator[Block]:
        return self._table("viterbi")

    def forward(self) -> Iterator[Block]:
        return self._table("forward")

    def backward(self) -> Iterator[Block]:
        return self._table("backward")

    def path(self) -> Iterator[Block]:
        yield Heading("The best path")
        solved, working = solve_as_judged(self.problem), self._ending("viterbi")
        yield Paragraph(
            [f"Its {'log ' if self.display.logs else ''}probability is ", self._equation(working, is_maximum=True), "."]
        )
        if not solved.possible:
            yield Paragraph(["No path is possible."])
            return
        path = ", ".join(self._titles[state] for state in solved.path.tolist())
        yield Paragraph(
            [f"Follow the back-pointers from {self._titles[solved.path[-1]]} at the end. The path is: {path}."]
        )
        if solved.count > 1:
            yield Paragraph([f"It is one of {solved.count:,} that tie, and the rule {solved.tie} picks it."])

    def total(self) -> Iterator[Block]:
        yield Heading("The total")
        yield Paragraph(["The sum over all paths is ", self._equation(self._ending("forward"), False, "P"), "."])

    def posteriors(self) -> Iterator[Block]:
        yield Heading("The posteriors")
        formula = Math(r"\gamma_t(j) = \alpha_t(j) \, \beta_t(j) / P")
        yield Paragraph([formula, " is the probability of a state, given all the steps."])
        total, tables = self._ending("forward").value, (self._solved("forward"), self._solved("backward"))
        yield from self._shares(
            r"\gamma", lambda step, state: [table.weight(step, state) for table in tables], lambda _: total
        )

    def filtering(self) -> Iterator[Block]:
        yield Heading("Filtering")
        formula = Math(r"f_t(j) = \alpha_t(j) / \sum_i \alpha_t(i)")
        yield Paragraph([formula, " is the probability of a state, given the steps so far."])
        forward = self._solved("forward")
        yield from self._shares(
            "f",
            lambda step, state: [forward.weight(step, state)],
            lambda step: _sum([forward.weight(step, state) for state in self._states]),
        )

    def posterior_path(self) -> Iterator[Block]:
        if (path := solve_sums(self.problem).posterior_path) is not None:
            labels = label_texts(self.problem, self.display.state_base)
            noun = self.problem.label_noun
            yield Paragraph([f"The most probable {noun} at each step is: {', '.join(labels[each] for each in path)}."])

    def _table(self, algorithm: Algorithm) -> Iterator[Block]:
        solved, is_viterbi = self._solved(algorithm), algorithm == "viterbi"
        first = _RULES[algorithm].replace("LAST", str(self.problem.n_steps - 1))
        yield Heading(f"The {'Viterbi' if is_viterbi else algorithm} table")
        first = first if self.problem.trellis.end else first.replace("e_i", "1")
        yield Paragraph(["Begin with ", Math(first), ", and go on with ", Math(_RECURRENCES[algorithm]), "."])

        def line(step: int, state: int) -> Line:
            working = solved.working(step, state)
            equation = self._equation(working, is_viterbi, f"{_LETTERS[algorithm]}_{{{step}}}")
            sources = [self._titles[source] for source in best_ways(working)] if is_viterbi else []
            return [equation, f", from {' or '.join(sources)}"] if sources else [equation]

        yield from self._cell_by_cell(solved.recurrence.steps, line, solved.weight)

    def _shares(
        self, letter: str, parts: Callable[[int, int], list[Weight]], whole: Callable[[int], Weight]
    ) -> Iterator[Block]:
        if not self._ending("forward").value:
            yield Paragraph(["No path is possible, so no state has a probability."])
            return

        def share(step: int, state: int) -> Weight:
            return math.prod(parts(step, state), start=ONE) / whole(step)

        def line(step: int, state: int) -> Line:
            name = f"{letter}_{{{step}}}"
            return [Math(self._arithmetic.quotient(parts(step, state), whole(step), share(step, state), name))]

        yield from self._cell_by_cell(range(self.problem.n_steps), line, share)

    def _ending(self, algorithm: Algorithm) -> Working:
        """The maximum or the sum of the last step's cells, each with its end weight."""
        trellis, last = self.problem.trellis, self.problem.n_steps - 1
        ways = []
        for state in self._states:
            factors = trellis.factors(last + 1, state, 0)[:1] if trellis.end else ()
            ways.append(WayIn(state, self._solved(algorithm).weight(last, state), factors))
        weights = [way.weight for way in ways]
        return Working(ways, (), max(weights) if algorithm == "viterbi" else _sum(weights))

    def _cell_by_cell(
        self, steps: Iterable[int], line: Callable[[int, int], Line], weight: Callable[[int, int], Weight]
    ) -> Iterator[Block]:
        for step in steps:
            title = f"{self.problem.step_noun.capitalize()} {step}"
            yield Heading(f"{title}, observing {self._observed[step]}" if self._observed else title, 2)
            yield Items([[f"For {self._titles[state]}, ", *line(step, state), "."] for state in self._states])
        yield Heading("The whole table", 2)
        yield self._grid(weight)

    def _grid(self, weight: Callable[[int, int], Weight]) -> Tabular:
        columns = []
        for step in range(self.problem.n_steps):
            heading = f"{step}: {self._observed[step]}" if self._observed else str(step)
            columns.append((heading, [weight(step, state) for state in self._states]))
        return self._tabular(self.problem.step_noun, columns)

    def _tabular(self, corner: str, columns: list[tuple[str, list[Weight]]]) -> Tabular:
        """Each column has a heading, and a weight for each state."""
        rows: list[list[Part]] = [[corner, *(heading for heading, _ in columns)]]
        for state, title in enumerate(self._titles):
            rows.append([title, *(Math(self._arithmetic.alone(weights[state])) for _, weights in columns)])
        return Tabular(rows)

    def _equation(self, working: Working, is_maximum: bool, name: str = "") -> Math:
        return Math(self._arithmetic.equation(working, is_maximum, name))

    @cached_property
    def _solved(self) -> Callable[[Algorithm], SolvedCells]:
        return cache(lambda algorithm: SolvedCells(self.problem, algorithm))

    @cached_property
    def _arithmetic(self) -> Arithmetic:
        return Arithmetic(Notation.of(self.problem, self.display.logs), as_latex=True)

    @property
    def _states(self) -> range:
        return range(self.problem.n_states)

    @cached_property
    def _titles(self) -> list[str]:
        titles = row_titles(self.problem, self.display.state_base)
        return [f"state {title}" if title.isdigit() else title for title in titles]

    @cached_property
    def _observed(self) -> list[str]:
        return observed_texts(self.problem, self.display.symbol_base)


def _sum(weights: list[Weight]) -> Weight:
    """Exact if they have the same power of e, as with plain tables. Otherwise it is a long exponent, shown rounded."""
    weights = [weight for weight in weights if weight]
    if len({weight.exponent for weight in weights}) <= 1:
        return Weight(sum((each.ratio for each in weights), Fraction(0)), weights[0].exponent) if weights else ZERO
    largest, rounded = max(weights), context(DIGITS)
    shares = sum(
        Fraction(rounded.exp(decimal_of(max((each / largest).log(), Fraction(-200)), rounded))) for each in weights
    )
    return largest * Weight(ONE.ratio, Weight(Fraction(shares)).log())
