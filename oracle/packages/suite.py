"""A package's tests: small samples, and then a file or a few from every family that the format has room for."""

from dataclasses import dataclass, field, replace
from fractions import Fraction

from hmm_verify.exact.base.progress import advance

from ..base.errors import InputError
from ..formats.decimal_model import DecimalModel
from ..formats.path.writing import write_answers
from ..formats.rules import Rules
from ..formats.source import Source
from ..hunting.families import products
from ..hunting.families.hmm import FAMILIES, NEAR_PRODUCTS, generated
from ..hunting.families.sweeps import SWEEPS
from ..hunting.instances.hmm import Hmm
from ..hunting.plan import Plan
from ..hunting.space import Space
from ..judging.path.solving import SolvedPath, solve_as_judged
from ..judging.ranking.margin import margin_of
from ..model.policy import UNIT_ROUNDOFF
from .contest import Contest

_CASES = 10  # from a family of small problems
_LARGE_DRAWS = 5  # in search of one large problem that is fair
_LENGTHS = 4, 6, 9, 14, 20, 30, 45, 70, 100  # of near-products with wider gaps
_HEIGHTS = 0.25, 0.5, 0.75, 1  # on each ladder of a graded family


@dataclass(frozen=True)
class Test:
    name: str  # as in data/, with no suffix
    input: str
    answer: str
    cases: list[SolvedPath]


@dataclass
class Suite:
    contest: Contest
    seed: int
    tests: list[Test] = field(default_factory=list)
    unfit: list[str] = field(default_factory=list)  # families that the format has no room for
    unfair: list[str] = field(default_factory=list)  # and those of which `_fair` leaves nothing
    closest_gap: Fraction | None = None  # in near-products

    @classmethod
    def of(cls, contest: Contest, seed: int) -> "Suite":
        suite = cls(contest, seed)
        suite._add_samples()
        names = [*FAMILIES, *SWEEPS]
        for done, name in enumerate(names):
            advance("writing tests", done, len(names))
            try:
                suite._add_family(name)
            except InputError:
                suite.unfit.append(name)
        return suite

    @property
    def _rules(self) -> Rules:
        return self.contest.format.rules.for_generating()

    def _add_samples(self) -> None:
        """A plain case, and one for each special thing that the statement says."""
        few_digits = replace(self._rules, most_digits=min(2, self._rules.most_digits or 2))
        steps = min(3, self._rules.most_steps or 3)
        for family in "unique", "ties", "no-path":
            if not FAMILIES[family].obstacle(few_digits):
                for model in self._fair(self._drawn(family, few_digits, _CASES, 2, steps))[:1]:
                    self._add(f"sample/{len(self.tests) + 1}", [model])

    def _add_family(self, name: str) -> None:
        if name in SWEEPS:
            models = self._fair(self._graded(name))
        elif name == NEAR_PRODUCTS:
            models = self._fair(self._near_products())
            self.closest_gap = min(map(products.gap_of, models), default=None)
        elif FAMILIES[name].large:
            draws = (self._drawn(name, self._rules, 1, attempt=attempt) for attempt in range(_LARGE_DRAWS))
            models = next(filter(None, map(self._fair, draws)), [])
        else:
            models = self._fair(self._drawn(name, self._rules, _CASES))
        if not models:
            self.unfair.append(name)
            return
        in_a_file = self._rules.most_cases or len(models)
        for number, first in enumerate(range(0, len(models), in_a_file), 1):
            ending = f"-{number:02}" if len(models) > in_a_file else ""
            self._add(f"secret/{name}{ending}", models[first : first + in_a_file])

    def _drawn(
        self, name: str, rules: Rules, cases: int, states: int | None = None, steps: int | None = None, attempt: int = 0
    ) -> list[DecimalModel]:
        return generated(name, replace(rules, most_cases=None), self.seed + attempt, cases, states, steps)

    def _near_products(self) -> list[DecimalModel]:
        """The closest that there can be, and wider gaps too: one just past a tolerance is the hardest to get right."""
        rules = self._rules
        closest = self._drawn(NEAR_PRODUCTS, rules, 3)
        few_digits = replace(rules, most_digits=min(2, rules.most_digits or 2))
        lengths = [steps for steps in _LENGTHS if products.fewest_steps(rules) <= steps < closest[0].n_steps]
        wider = [self._drawn(NEAR_PRODUCTS, few_digits, 1, steps=steps)[0] for steps in lengths]
        return [each for model in [*wider, *closest] for each in (model, products.with_other_winner(model))]

    def _graded(self, name: str) -> list[DecimalModel]:
        if reason := SWEEPS[name].obstacle(self._rules):
            raise InputError(reason)
        plan = Plan(Space(self._rules), {name: SWEEPS[name]}, self.seed, suits=lambda _: True)
        instances = [plan.rung(ladder, height).instance for ladder in plan.ladders() for height in _HEIGHTS]
        return [instance.model for instance in instances if isinstance(instance, Hmm)]

    def _fair(self, models: list[DecimalModel]) -> list[DecimalModel]:
        """Each just once, and only those on which the checker gives every path the verdict that `judge` does."""
        models = list(dict.fromkeys(models))
        if not self.contest.allows_rounding:
            return models
        return [model for model in models if _is_clear_of_rounding(self._test("", [model]).cases[0])]

    def _add(self, name: str, models: list[DecimalModel]) -> None:
        test = self._test(name, models)
        if all(test.input != other.input for other in self.tests):
            self.tests.append(test)

    def _test(self, name: str, models: list[DecimalModel]) -> Test:
        """The answers are for the very text that contestants get."""
        format = self.contest.format
        text = format.write(models)
        policy = replace(self.contest.policy, no_path=format.rules.no_path)
        problems = [problem.held_to(policy) for problem in format.read(Source(text.encode())).problems]
        cases = [solve_as_judged(problem) for problem in problems]
        paths = [[solved.path[:0] if solved.needs_no_path_word else solved.path] for solved in cases]
        return Test(name, text, write_answers(format, problems, paths), cases)


def _is_clear_of_rounding(solved: SolvedPath) -> bool:
    """Whether it is proved that rounding in float64 explains no path but the optimal ones."""
    margin = margin_of(solved)
    if margin is None or margin.nats is None:
        return True
    if not margin.is_tied:
        return "float64" not in margin.unsafe_types
    # With n moves and no |log| over L, docs/rounding.md allows a move under 16u(L + 1)(n + 1). There are two paths.
    logs = [table.logs for table in solved.problem.trellis.tables]
    largest = max(abs(each[each > -float("inf")]).max(initial=0) for each in logs)
    moves = solved.problem.n_steps + 1
    return margin.nats > 2 * moves * 16 * UNIT_ROUNDOFF["float64"] * (Fraction(largest) + 1) * (moves + 1)
