"""Counts as people know them: an array for each table of the problem, by the name and in the shape that it was given.

The engines lay them out as their lattices are. Arrays of floats, Decimals and Fractions are all rearranged alike.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.base.arrays import Array, Ints
from hmm_verify.exact.lattice.trellis import Moves

from ..base.errors import InputError
from .checked import CheckedProblem
from .placement import Placement, Reads, Slot, TableForm
from .views.chain import Chain
from .views.empty import EmptySequence
from .views.graph import GraphProblem

Tables = dict[str, Array]


@dataclass(frozen=True, eq=False)
class CountedTables(ABC):
    problem: CheckedProblem
    is_empty = False  # whether no path uses any entry

    @property
    def model(self) -> "TrellisTables | None":
        """The tables that Baum-Welch would re-estimate."""
        return None

    @property
    def n_pairs(self) -> int:
        """How many pair posteriors it has: a move's at each step."""
        return 0

    @property
    def padded_steps(self) -> Slot | None:
        """Where its steps lie in a padded batch."""
        return next((slot for slot in self.problem.slots.values() if slot.batch_axis is not None), None)

    @property
    @abstractmethod
    def forms(self) -> dict[str, TableForm]: ...

    @abstractmethod
    def as_given(self, counts: Tables) -> Tables:
        """From the engine's counts."""

    def uses(self, path: Ints) -> Tables:
        """How often a path uses each entry, laid out as the engine's counts are."""
        raise NotImplementedError

    def placements(self) -> dict[str, Placement]:
        """By the keywords that gradients go under."""
        own = {f"log_{name}": Placement(name, Slot(form.shape)) for name, form in self.forms.items()}
        if "likelihoods" in self.forms:
            logits = None if self.is_empty else self.problem.before_unrolling().trellis.likelihood
            own["logits"] = replace(own["log_likelihoods"], logits=logits)
        return self._in_slots(own)

    def _in_slots(self, own: dict[str, Placement]) -> dict[str, Placement]:
        slots = {"logits": self.problem.slots.get("log_likelihoods"), **self.problem.slots}
        return {key: replace(placement, slot=slots.get(key) or placement.slot) for key, placement in own.items()}


class TrellisTables(CountedTables):
    """Of a chain, or of an alignment, whose only table is its likelihoods."""

    @property
    def model(self) -> "TrellisTables | None":
        return self if self.problem.has_move_weights else None

    @property
    def n_pairs(self) -> int:
        return self.problem.n_steps * max(self.problem.trellis.arcs.count, 1)

    @cached_property
    def forms(self) -> dict[str, TableForm]:
        problem, trellis = self.problem, self.problem.trellis
        states = problem.states
        if not problem.has_move_weights:
            return {"likelihoods": TableForm(trellis.likelihood.keys.shape, (states,))}
        forms = {"start": TableForm((problem.n_states,), (states,))}
        columns = states if trellis.columns is None else None
        if self._matrix_shape is None:
            forms["arcs"] = TableForm((trellis.arcs.count,))
        else:
            forms["transition"] = TableForm(self._matrix_shape, (states, states))
        if trellis.observations is None:
            forms["likelihoods"] = TableForm(trellis.likelihood.keys.shape, (columns,))
        else:
            forms["emission"] = TableForm(problem.by_symbol.keys.shape[::-1], (columns, problem.symbols))
        if trellis.end:
            forms["end"] = forms["start"]
        return forms

    def as_given(self, counts: Tables) -> Tables:
        return {name: self.one_as_given(name, counts) for name in self.forms}

    def one_as_given(self, name: str, tables: Tables, absent: object = 0) -> Array:
        """`absent` is for the moves of a matrix that are not among the arcs."""
        arcs, shape = self.problem.trellis.arcs, self.forms[name].shape
        if name == "arcs":
            return tables["transition"].take(self._places)
        if name == "transition":
            return arcs.as_matrices(tables[name], absent)[: shape[0] if len(shape) == 3 else 1].reshape(shape)
        if name == "emission":
            return tables["likelihood"][: shape[1]].T
        return tables["likelihood" if name == "likelihoods" else name]

    def uses(self, path: Ints) -> Tables:
        start, transition, likelihood, end = (
            np.bincount(cells.indices, minlength=cells.table.keys.size).reshape(cells.table.keys.shape)
            for cells in self.problem.trellis.cells(Moves.along(path))
        )
        if self._by_arc(transition).sum() < len(path) - 1:
            raise InputError("it makes a move that is not among the arcs, so its log weight has no gradient")
        return {"start": start, "transition": self._by_arc(transition), "likelihood": likelihood, "end": end}

    def weights(self, name: str) -> Table:
        """The table itself."""
        start, transition, likelihood, _ = self.problem.trellis.tables
        keys = {"start": start.keys, "transition": self._by_arc(transition.keys), "likelihood": likelihood.keys}
        table = {"start": start, "emission": likelihood}.get(name, transition)
        return table.rearranged(self.one_as_given(name, keys, absent=transition.keys.ravel()[-1:]))

    @property
    def arc_ends(self) -> Ints:
        """The sources and the targets, in the order given."""
        arcs = self.problem.trellis.arcs
        return np.stack([arcs.sources, arcs.targets])[:, self._places]

    @property
    def _matrix_shape(self) -> tuple[int, ...] | None:
        assert isinstance(self.problem, Chain)
        trellis = self.problem.trellis
        return self.problem.matrix_shape or (None if trellis.listed else trellis.transition.keys.shape)

    @cached_property
    def _places(self) -> Ints:
        """Where each arc that was given stands among the sorted ones."""
        given_places = self.problem.trellis.arcs.given_places
        assert given_places is not None
        return np.argsort(given_places)

    def _by_arc(self, transitions: Array) -> Array:
        arcs = self.problem.trellis.arcs
        return transitions.reshape(-1, arcs.count) if arcs.is_complete else transitions[None, :-1]


class EmptyTables(CountedTables):
    problem: EmptySequence
    is_empty = True

    @property
    def model(self) -> TrellisTables | None:
        return tables_of(self.problem.sample).model

    @cached_property
    def forms(self) -> dict[str, TableForm]:
        forms = dict(tables_of(self.problem.sample).forms)
        if form := forms.get("likelihoods"):
            forms["likelihoods"] = form._replace(shape=(0, form.shape[1]))
        return forms

    def as_given(self, counts: Tables) -> Tables:
        return {name: np.zeros(form.shape, counts["start"].dtype) for name, form in self.forms.items()}


class GraphTables(CountedTables):
    """The edges, and the arrays of a builder. An HMM with silent states has the tables of any other HMM."""

    problem: GraphProblem
    padded_steps = None

    @cached_property
    def forms(self) -> dict[str, TableForm]:
        if self.problem.chain:
            return TrellisTables(self.problem.chain).forms
        forms = {"edges": TableForm((self.problem.lattice.n_edges,))}
        for name, reads in self._reads.items():
            spelling = self.problem.spelling
            pieces = tuple(str(spelling.values[code]) for code in range(reads.shape[0])) if name == "scores" else None
            forms[name] = TableForm(reads.shape, (pieces,))
        return forms

    def as_given(self, counts: Tables) -> Tables:
        found = {name: reads.gathered(counts["edges"]) for name, reads in self._reads.items()}
        if not self.problem.chain:
            return counts | found
        moves = found["arcs" if "arcs" in found else "transition"].reshape(1, -1)
        likelihood = found["emission"].T if "emission" in found else found["likelihoods"]
        return TrellisTables(self.problem.chain).as_given({**found, "transition": moves, "likelihood": likelihood})

    def uses(self, path: Ints) -> Tables:
        return {"edges": np.bincount(path, minlength=self.problem.lattice.n_edges)}

    def placements(self) -> dict[str, Placement]:
        problem, n_edges = self.problem, self.problem.lattice.n_edges
        if problem.chain:
            return super().placements()
        own = {"log_edges": Placement("edges", Slot((n_edges,)))}
        if problem.in_costs and not problem.origins:
            own["cost_edges"] = replace(own["log_edges"], reads=Reads((n_edges,), 0, np.arange(n_edges), -1.0))
        for key, reads, logits in problem.origins:
            scores = None if logits is None else Table(logits, is_log=True)
            own[key] = Placement("edges", Slot(reads.shape), reads, scores)
        return self._in_slots(own)

    @property
    def _reads(self) -> dict[str, Reads]:
        """A transducer's logits are left out: nearly all of so large an array would be 0."""
        origins = (origin for origin in self.problem.origins if origin.key != "logits")
        return {each.key.removeprefix("log_"): each.reads._replace(factors=1.0) for each in origins}


def tables_of(problem: CheckedProblem) -> CountedTables:
    by_kind: dict[str, type[CountedTables]] = {"empty": EmptyTables, "graph": GraphTables}
    return by_kind.get(problem.kind, TrellisTables)(problem)
