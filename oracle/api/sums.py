"""The public Sums, and `sum_paths`."""

import math
from fractions import Fraction
from functools import cached_property
from numbers import Integral
from typing import Any

from hmm_verify.exact.base.arrays import Floats
from hmm_verify.exact.lattice.ties import TIE_NAMES

from ..base.cautions import caution
from ..base.errors import InputError
from ..base.limits import Limit
from ..base.number_text import as_float
from ..base.wording import described
from ..judging.sums.solving import NO_POSTERIORS, solve_sums
from ..model.policy import read_choice
from .problem import Problem, unwrap

_DIGITS = Limit("digits of a log total", 10_000)


class Sums:
    """The sums over all of a problem's paths. `sum_paths` makes one, and describes its arguments.

    Each part is worked out when it is first read. For a CTC problem, tables and paths are in labels.

    >>> from hmm_verify import oracle
    >>> problem = oracle.Problem(start=["0.6", "0.4"], transition=[[1, 0], [0, 1]], likelihoods=[[1, 1], [1, 3]])
    >>> oracle.sum_paths(problem)
    <Sums: log total 0.587786664902>
    """

    def __init__(self, problem: Problem, tie: str = "lex-min", engine: str = "filtered") -> None:
        self._solved = solve_sums(unwrap(problem), read_choice("tie", tie, TIE_NAMES), engine)
        self._sums = self._solved.all_paths

    @property
    def total(self) -> Fraction:
        """The exact sum of all paths' weights. Its length grows with the steps, and its time with their square.

        Raises:
            InputError: Unless every weight is rational, as those of plain tables are. `log_bounds` serves the rest.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(start=["0.6", "0.4"], transition=[[1, 0], [0, 1]], likelihoods=[[1, 1], [1, 3]])
        >>> oracle.sum_paths(problem).total
        Fraction(9, 5)
        """
        if not (self._sums.is_rational or self._sums.is_zero):
            raise InputError("with log tables the total is not rational: use .log_bounds(digits) or .log_total")
        return self._sums.weight.ratio

    @property
    def log_total(self) -> float:
        """The natural log of the total, to about 12 digits; -inf if no path is possible.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(start=["0.6", "0.4"], transition=[[1, 0], [0, 1]], likelihoods=[[1, 1], [1, 3]])
        >>> round(oracle.sum_paths(problem).log_total, 6)
        0.587787
        """
        return -math.inf if self._sums.is_zero else as_float(self._sums.log)

    def log_bounds(self, digits: int) -> tuple[Fraction, Fraction]:
        """Enclose the natural log of the total, with proof.

        Args:
            digits: A whole number from 0 to 10,000.

        Returns:
            Fractions `low` and `high`, at most 10^-digits apart, with the log between them.

        Raises:
            InputError: If `digits` is anything else, or if no path is possible.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(start=[1, 1], transition=[[1, 0], [0, 1]], log_likelihoods=[[-1, -1]])
        >>> low, high = oracle.sum_paths(problem).log_bounds(30)
        >>> int((low + 1) * 10**25), int((high + 1) * 10**25)  # ln 2
        (6931471805599453094172321, 6931471805599453094172321)
        """
        if isinstance(digits, bool) or not isinstance(digits, Integral) or digits < 0:
            raise InputError(f"digits must be a whole number, at least 0, not {described(digits)}")
        _DIGITS.check(int(digits))
        if self._sums.is_zero:
            raise InputError("no path is possible, so the log total is -inf, and no Fractions enclose it")
        enclosure = self._sums.log_within(int(digits))
        return enclosure.low, enclosure.high

    @cached_property
    def posteriors(self) -> Floats:
        """Each state's probability at each step, given all the steps, as a read-only array of steps × states.

        Raises:
            InputError: If no path is possible.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(start=["0.6", "0.4"], transition=[[1, 0], [0, 1]], likelihoods=[[1, 1], [1, 3]])
        >>> oracle.sum_paths(problem).posteriors.round(3).tolist()
        [[0.333, 0.667], [0.333, 0.667]]
        """
        return self._table(smoothed=True)

    @cached_property
    def filtering(self) -> Floats:
        """As `posteriors`, but given only the steps so far, and without the end weights.

        Raises:
            InputError: If no path is possible.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(start=["0.6", "0.4"], transition=[[1, 0], [0, 1]], likelihoods=[[1, 1], [1, 3]])
        >>> oracle.sum_paths(problem).filtering.round(3).tolist()
        [[0.6, 0.4], [0.333, 0.667]]
        """
        return self._table(smoothed=False)

    @cached_property
    def counts(self) -> dict[str, Floats]:
        """How often a path uses each entry, averaged by the paths' weights: a read-only array for each table.

        Tables are named without `log_`, and shaped as they were given. Arcs and edges have a number each, in order.
        A count is also the derivative of the log total by the entry's log.

        Raises:
            InputError: If no path is possible.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(start=["0.6", "0.4"], transition=[[1, 0], [0, 1]], likelihoods=[[1, 1], [1, 3]])
        >>> oracle.sum_paths(problem).counts["transition"].round(3).tolist()
        [[0.333, 0.0], [0.0, 0.667]]
        """
        from ..judging.counts.gradients import CountTables
        from ..judging.counts.solving import Counts

        if self._sums.is_zero:
            raise InputError(NO_POSTERIORS)
        return CountTables([Counts(self._solved.problem, self._sums)]).tables()

    @cached_property
    def pair_posteriors(self) -> Floats:
        """The probability of each move, as a read-only array of (steps - 1) × from × to.

        An alignment's are between the states of its lattice, where token n is state 2n + 1.

        Raises:
            InputError: If no path is possible, or the array would be too large.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(start=["0.6", "0.4"], transition=[[1, 0], [0, 1]], likelihoods=[[1, 1], [1, 3]])
        >>> oracle.sum_paths(problem).pair_posteriors.round(3).tolist()
        [[[0.333, 0.0], [0.0, 0.667]]]
        """
        from ..tasks import question_for

        engine = "fraction" if self._sums.reference else "filtered"
        solved = question_for("pair-posteriors").solve(self._solved.problem, engine=engine)
        if solved.is_void:
            raise InputError(NO_POSTERIORS)
        table: Floats = solved.tables()["pair-posteriors"]
        return table

    @cached_property
    def posterior_path(self) -> list[int]:
        """Each step's most probable state, from 0. Taken together, they may be an impossible path.

        Raises:
            InputError: If no path is possible.

        Warns:
            ProblemWarning: If states count as tied only because their posteriors agree to 300 places.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(start=["0.6", "0.4"], transition=[[1, 0], [0, 1]], likelihoods=[[1, 1], [1, 3]])
        >>> oracle.sum_paths(problem).posterior_path
        [1, 1]
        """
        if self._solved.posterior_path is None:
            raise InputError(NO_POSTERIORS)
        if self._solved.tie_warning:
            caution(self._solved.tie_warning)
        path: list[int] = self._solved.posterior_path.tolist()
        return path

    def to_sympy(self) -> Any:
        """The exact total as a sympy expression: a fraction, or with log tables a sum of powers of e.

        Raises:
            InputError: If it has too many terms.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(start=["1/3", "2/3"], transition=[[1, 0], [0, 1]], log_likelihoods=[[0, -2]])
        >>> oracle.sum_paths(problem).to_sympy()
        2*exp(-2)/3 + 1/3
        """
        from ..render.probability import sum_expression

        terms = self._sums.exact_total()
        if terms is None:
            raise InputError("this total has too many terms to write out: use .log_bounds(digits) or .log_total")
        return sum_expression(terms.weights())

    def __repr__(self) -> str:
        return f"<Sums: log total {self.log_total:.12g}>"

    def _repr_svg_(self) -> str | None:
        from ..judging.sums.explanation import SumsExplanation
        from ..judging.window import Display
        from ..render.sums.svg import draw

        try:
            self._solved.problem.require_steps("a picture of the posteriors")
        except InputError:
            return None
        return draw(SumsExplanation(self._solved, "posteriors", None, Display()))

    def _table(self, smoothed: bool) -> Floats:
        table = self._solved.table(smoothed)
        table.flags.writeable = False  # the posterior path is decided from this very array
        return table


def sum_paths(problem: Problem, tie: str = "lex-min", engine: str = "filtered") -> Sums:
    """Sum over all paths, as the forward and backward algorithms do.

    Args:
        problem: The problem.
        tie: Picks among equally probable states in the posterior path: "lex-min", "lex-max", "colex-min", "colex-max"
            or "hmmlearn".
        engine: "filtered", or "fraction" for the textbook algorithm, which uses no floats and is far slower.

    Returns:
        The total, the posteriors and the rest, each worked out when it is first read.

    Raises:
        InputError: If an argument cannot be used, or if log tables give the fraction engine too many terms.

    >>> from hmm_verify import oracle
    >>> problem = oracle.Problem(start=["0.6", "0.4"], transition=[[1, 0], [0, 1]], likelihoods=[[1, 1], [1, 3]])
    >>> sums = oracle.sum_paths(problem)
    >>> sums.total, sums.posterior_path
    (Fraction(9, 5), [1, 1])
    """
    return Sums(problem, tie, engine)
