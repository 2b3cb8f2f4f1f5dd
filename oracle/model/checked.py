"""A problem as inner code passes it around."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.base.arrays import Ints, n_shared
from hmm_verify.exact.lattice.trellis import Trellis

from ..base import limits
from ..base.errors import NO_PATH
from ..base.wording import printable
from .placement import Slot
from .policy import UNIT_ROUNDOFF, Policy

if TYPE_CHECKING:
    from hmm_verify.exact.graphs.graph import Graph

Lattice: TypeAlias = "Trellis | Graph"


@dataclass(frozen=True, eq=False)
class CheckedProblem(ABC):
    """Tables that have passed every check, with their names and what an answer is held to.

    Inside, a *path* is as the engines have it. People give and get *labels*. Each kind of problem has a subclass in
    `views/`, which maps the one to the other and has the nouns for reports. No other code asks which kind it has.
    """

    kind: ClassVar[str]  # only for looking up in tables, such as that of the faults
    path_noun, step_noun = "path", "step"
    state_noun, states_noun = "state", "states"
    numbered_nouns = "steps"  # what a report counts from 0
    labels_are_states = True  # if not, some strings of labels are no path at all
    has_move_weights = True  # if not, every start, move and end that is allowed has weight 1

    lattice: Lattice
    states: tuple[str, ...] | None  # the names of the labels
    symbols: tuple[str, ...] | None
    policy: Policy
    precision: str  # the float type that a solver is taken to work in
    float_types: frozenset[str]  # those that the tables came in
    base: int | None = None  # what the commands count symbols and states from, if the problem says
    missing: tuple[str, ...] = ()  # the symbols that mean "not observed"
    silent: tuple[int, ...] = ()  # states that emit nothing. Such a chain is only ever solved as a graph
    has_unobserved: bool = False  # if so, the trellis has one more symbol for such steps, after the real ones
    in_costs: bool = False  # whether the user gave costs, which are negated logs
    name: str | None = None  # of its sequence, such as a FASTA record's
    slots: Mapping[str, Slot] = field(default_factory=dict)  # by keyword, where its tables lie in a padded batch

    @property
    def trellis(self) -> Trellis:
        self.require_steps("this")
        assert isinstance(self.lattice, Trellis)
        return self.lattice

    def require_paths(self) -> None:
        """Raises InputError if it has sums, but no paths to pick or to score."""
        return

    def require_steps(self, what: str, advice: str = "") -> None:
        """Raises InputError unless every path has one state at each of the same steps, which `what` needs."""
        return

    def require_showable(self) -> None:
        """Raises InputError if it is too large to be shown whole."""
        limits.SHOWN_CELLS.check(self.n_steps * self.n_states)

    @property
    def label_noun(self) -> str:
        return "state"

    @property
    def n_states(self) -> int:
        return self.trellis.n_states

    @property
    def n_steps(self) -> int:
        return self.trellis.n_steps

    @property
    @abstractmethod
    def n_labels(self) -> int: ...

    @property
    @abstractmethod
    def size_text(self) -> str: ...

    @property
    def lengths(self) -> set[int]:
        """What a loss may be averaged over."""
        return {self.n_steps}

    @property
    def label_width(self) -> int | None:
        """How many parts a label has, if all are tuples of one length."""
        return None

    @property
    def longest_name(self) -> int:
        """Of a label, in characters."""
        return max(map(len, self.states or [""]))

    @property
    def no_path_text(self) -> str:
        return NO_PATH

    @property
    def score_type(self) -> str:
        """The float type that the tolerance names, or else the problem's precision."""
        named = self.policy.tolerance
        return named if isinstance(named, str) and named in UNIT_ROUNDOFF else self.precision

    @property
    def likely_types(self) -> list[str]:
        """The float types that a solver may have computed in. A half type is one only if a table came in it."""
        came_in = {*self.float_types, self.precision}
        return [*(name for name in ("bfloat16", "float16") if name in came_in), "float64", "float32"]

    @property
    def by_symbol(self) -> Table:
        """The trellis's likelihoods, without the row for unobserved steps."""
        table = self.trellis.likelihood
        return table.rearranged(table.keys[:-1]) if self.has_unobserved else table

    @abstractmethod
    def given_tables(self) -> dict[str, Table]:
        """By keyword, as a user gives them."""

    @abstractmethod
    def given_indices(self) -> dict[str, object]:
        """The other keywords that give its lattice, such as those that say how the tables are read."""

    @abstractmethod
    def labels_of(self, path: Ints) -> Ints: ...

    @abstractmethod
    def path_of(self, labels: Ints) -> Ints | None:
        """From valid labels. None if no path spells them."""

    def as_given(self, labels: Ints) -> list[Any]:
        """An answer, as Python and JSON have it."""
        if self.n_labels <= 256:  # Python makes a list of bytes twice as fast as NumPy one of integers
            return list(labels.astype(np.uint8).tobytes())
        return list(labels.tolist())

    def label_names(self, labels: Ints, base: int) -> list[str]:
        """Each by its name, or else by its number."""
        return [self.states[label] if self.states else str(label + base) for label in labels.tolist()]

    def edges_of(self, path: Ints) -> list[int] | None:
        """Their numbers, if the problem numbers its edges."""
        return None

    def first_difference(self, path: Ints, other: Ints) -> int:
        """The step at which two different paths part."""
        return n_shared(path, other)

    def misspelling(self, labels: Ints, base: int) -> str:
        """Why no path spells them."""
        return f"no {self.path_noun} has these {self.label_noun}s"

    def partial_paths(self, labels: Ints) -> list[Ints]:
        """Where in the lattice they lie, if they spell only the beginning or the end of what a path must."""
        return []

    def state_text(self, state: int, label: str) -> str:
        """How a state with this label is shown along a path."""
        return label

    def row_title(self, state: int, label: str) -> str:
        """How it is shown in a list of all the states."""
        return label

    def before_unrolling(self) -> "CheckedProblem":
        """As the user gave it: an HMM with silent states is a chain, though it is solved as a graph."""
        return self

    def held_to(self, policy: Policy) -> "CheckedProblem":
        return self if policy is self.policy else replace(self, policy=policy)

    def asked(self, tie: Any, tolerance: Any) -> "CheckedProblem":
        """With its policy changed by what a caller asks for. None asks for nothing."""
        return self.held_to(self.policy.asked(tie, tolerance))


def label_texts(problem: CheckedProblem, base: int = 0) -> list[str]:
    """How each label is written: by its name, or else by its number."""
    if problem.states:
        return [printable(name) for name in problem.states]
    return [str(base + label) for label in range(problem.n_labels)]


def short_labels(problem: CheckedProblem, base: int = 0) -> list[str]:
    """Each state's label, for tables and pictures. A name that is cut gets its number, so that it stays distinct."""
    texts = enumerate(label_texts(problem, base), base)
    short = [text if len(text) <= 32 else f"{text[:24]}… ({number})" for number, text in texts]
    return [short[label] for label in problem.labels_of(np.arange(problem.n_states)).tolist()]
