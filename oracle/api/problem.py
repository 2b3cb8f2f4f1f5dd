"""The public Problem: checked tables, names, and how answers to it are judged by default."""

from typing import Any

from hmm_verify.exact.lattice.trellis import Trellis

from ..base.errors import InputError
from ..base.wording import described
from ..model.building.problem import build_problem
from ..model.checked import CheckedProblem
from ..model.keywords import KEYS
from ..model.policy import DemandedTie, Tolerance


class Problem:
    """An HMM or linear-chain CRF with one sequence (K states, T steps), or a graph. It keeps a copy of its inputs.

    A path's probability is the product of its weights, which need not sum to 1. A table is a nested list, or an array
    of NumPy, torch, JAX, pandas or polars. A float means the value it holds, and text what it says: "0.1" is 1/10.
    The labels of pandas and polars tables are matched to `states` and `symbols`, or else to each other.

    Args:
        start: K weights of the first state.
        transition: K × K as [from][to], or (T-1) × K × K with a matrix for each move.
        emission: K × symbols. It goes with `observations`.
        observations: The symbol at each step, as a number from 0 or a name.
        likelihoods: T × K, in place of `emission` and `observations`.
        end: K weights of the last state. By default, all 1.
        log_start, log_transition, log_emission, log_likelihoods, log_end, log_arcs: Any table may be given in natural
            logs instead, with -inf for what is impossible.
        arcs: In place of `transition`: rows of [from, to, weight], or a sparse matrix. Other moves are impossible.
        columns: For each state, the column of `likelihoods` or row of `emission` that it reads, if they are shared.
        targets: The labels of a transcript, for a CTC forced alignment. Its only table is `likelihoods` or its log,
            as frames × labels, and a path is a label for each frame.
        blank: The label of an alignment that stands for no token. By default, 0.
        silent: The states that emit nothing. A path includes them, so it may be longer than T.
        edges, log_edges, cost_edges: An acyclic graph, in place of all other tables: rows of [from, to, weight] or
            [from, to, weight, label]. A cost is a negated log. A path is its labels, or its nodes if no edge has one.
        source, sink: Where a graph's paths begin and end. By default, the only node with no edge in, and the only one
            with none out.
        states: A name for each state, or for each label of an alignment.
        symbols: A name for each symbol.
        base: 0 (the default) or 1: what numbered observations count from. Paths in Python always count from 0.
        missing: Symbols that mean "not observed". Those, and None, have weight 1 in every state.
        note: Ignored, so that a JSON file's keys can be passed as they are.
        tie: What `diff` demands by default: "any" (the default), "lex-min", "lex-max", "colex-min", "colex-max" or
            "hmmlearn".
        tolerance: What `diff` allows by default: "auto" (the default), a number of nats, or a float type.
        precision: The float type that "auto" takes a decoder to work in: "float64", "float32", "float16" or "bfloat16".
            By default float32 if any table came in that type or a coarser one, and otherwise float64.

    Raises:
        InputError: If a table is missing, the shapes do not fit, or an entry is no weight. The message says where.

    >>> from hmm_verify import oracle
    >>> problem = oracle.Problem(
    ...     states=["dry", "wet"],
    ...     symbols=["hat", "umbrella"],
    ...     start=["0.6", "0.4"],
    ...     transition=[["0.7", "0.3"], ["0.4", "0.6"]],
    ...     emission=[["0.9", "0.1"], ["0.2", "0.8"]],
    ...     observations=["hat", "umbrella"],
    ... )
    >>> solution = oracle.solve(problem)
    >>> solution.path, solution.probability
    ([0, 1], Fraction(81, 625))
    """

    def __init__(
        self,
        *,
        start: Any = None,
        transition: Any = None,
        emission: Any = None,
        observations: Any = None,
        likelihoods: Any = None,
        end: Any = None,
        log_start: Any = None,
        log_transition: Any = None,
        log_emission: Any = None,
        log_likelihoods: Any = None,
        log_end: Any = None,
        arcs: Any = None,
        log_arcs: Any = None,
        columns: Any = None,
        targets: Any = None,
        blank: Any = None,
        silent: Any = None,
        edges: Any = None,
        log_edges: Any = None,
        cost_edges: Any = None,
        source: Any = None,
        sink: Any = None,
        base: int | None = None,
        missing: Any = None,
        states: Any = None,
        symbols: Any = None,
        note: Any = None,
        tie: str | None = None,
        tolerance: Any = None,
        precision: str | None = None,
    ) -> None:
        arguments = locals()
        self._checked = build_problem(**{key: arguments[key] for key in KEYS if arguments[key] is not None})

    @property
    def n_states(self) -> int:
        """K. An alignment has 2L+1 states for its L tokens: those, and the blanks round them.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(start=[1, 1], transition=[[1, 0], [0, 1]], likelihoods=[[1, 2]] * 3)
        >>> problem.n_states
        2
        """
        return self._checked.n_states

    @property
    def n_steps(self) -> int:
        """T, the length of a path: the observations, or the frames of an alignment.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(start=[1, 1], transition=[[1, 0], [0, 1]], likelihoods=[[1, 2]] * 3)
        >>> problem.n_steps
        3
        """
        return self._checked.n_steps

    @property
    def states(self) -> list[str] | None:
        """The states' names, in the order in which paths number them; None if they have none.

        >>> from hmm_verify import oracle
        >>> oracle.Problem(start=[1], transition=[[1]], likelihoods=[[1]], states=["on"]).states
        ['on']
        """
        return None if self._checked.states is None else list(self._checked.states)

    @property
    def symbols(self) -> list[str] | None:
        """The symbols' names, in the order of the columns of `emission`; None if they have none.

        >>> from hmm_verify import oracle
        >>> oracle.Problem(start=[1], transition=[[1]], emission=[[1, 1]], observations=[0], symbols=["H", "T"]).symbols
        ['H', 'T']
        """
        return None if self._checked.symbols is None else list(self._checked.symbols)

    @property
    def tie(self) -> DemandedTie:
        """The rule that `diff` demands by default, or "any". `solve` and `certify` do not use it unless told to.

        >>> from hmm_verify import oracle
        >>> oracle.Problem(start=[1], transition=[[1]], likelihoods=[[1]]).tie
        'any'
        """
        return self._checked.policy.tie

    @property
    def tolerance(self) -> Tolerance:
        """The loss that `diff` allows by default: a Fraction of nats, "auto", or a float type's name.

        >>> from hmm_verify import oracle
        >>> oracle.Problem(start=[1], transition=[[1]], likelihoods=[[1]], tolerance="0.01").tolerance
        Fraction(1, 100)
        """
        return self._checked.policy.tolerance

    @property
    def precision(self) -> str:
        """The float type that the tolerance "auto" takes a decoder to work in.

        >>> import numpy as np
        >>> from hmm_verify import oracle
        >>> oracle.Problem(start=[1], transition=[[1]], likelihoods=np.ones((3, 1), np.float32)).precision
        'float32'
        """
        return self._checked.precision

    def __repr__(self) -> str:
        return f"<Problem: {self._checked.size_text}>"

    @property
    def _trellis(self) -> Trellis:
        return self._checked.trellis


def wrap(checked: CheckedProblem) -> Problem:
    """A Problem around tables that need no second check."""
    problem = Problem.__new__(Problem)
    problem._checked = checked
    return problem


def unwrap(value: Any) -> CheckedProblem:
    if not isinstance(value, Problem):
        hint = "; load, from_hmmlearn, from_batch and from_ctc return a list of them" if isinstance(value, list) else ""
        raise InputError(f"expected a Problem, found {described(value)}{hint}")
    return value._checked


def unwrap_all(value: Any) -> list[CheckedProblem]:
    """One Problem, or several."""
    problems = list(value) if hasattr(value, "__iter__") and not isinstance(value, str | dict) else [value]
    if not problems:
        raise InputError("expected at least one Problem")
    return [unwrap(problem) for problem in problems]
