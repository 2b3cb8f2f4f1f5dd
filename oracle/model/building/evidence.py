"""How well each state fits each step: likelihoods, or an emission table with observations."""

from typing import NamedTuple

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.base.arrays import Ints

from ...base.errors import EntryError, InputError
from ..frames import is_pandas
from ..unobserved import with_row_for_unobserved
from .arranging import arrange
from .given import Given
from .indices import Axis, read_indices
from .names import Names
from .observations import read_base, read_missing, read_observations


class Evidence(NamedTuple):
    likelihood: Table  # a row for each symbol if there are observations, else for each step
    observations: Ints | None
    columns: Ints | None  # the column of `likelihood` that each state reads, if not its own
    has_unobserved: bool

    @property
    def n_steps(self) -> int:
        return len(self.likelihood.keys if self.observations is None else self.observations)


def require_evidence(given: Given) -> None:
    has_emission = "emission" in given.keys
    has_observations = "observations" in given.keywords
    if "likelihoods" in given.keys:
        if has_emission or has_observations:
            raise InputError("give likelihoods, or emission with observations, not both")
    elif not (has_emission and has_observations):
        missing = "observations are" if has_emission else "emission is"
        raise InputError(f"{missing} missing: give emission with observations, or else likelihoods")


def read_evidence(given: Given, n_states: int) -> Evidence:
    has_columns = "columns" in given.keywords
    names = None if has_columns else given.states
    width = "C" if has_columns else n_states
    has_unobserved = False
    if "likelihoods" in given.keys:
        likelihood, observations = given.table("likelihoods", [None, names], "T", width), None
    else:

        def by_symbol() -> Table:
            emission = given.table("emission", [names, given.symbols], width, "symbols")
            return emission.rearranged(emission.keys.T)

        likelihood = given.once("emission", "by symbol", by_symbol)
        base = read_base(given.keywords.get("base")) or 0
        symbols = Axis(given.symbols, len(likelihood.keys), "the columns of emission", base=base)
        missing = read_missing(given.keywords.get("missing"))
        observations = read_observations(given.keywords["observations"], symbols, missing)
        if not len(observations):
            raise EntryError(("observations",), "there must be at least one")
        given.symbols.check_count(symbols.size)
        likelihood, observations = with_row_for_unobserved(likelihood, observations)
        has_unobserved = len(likelihood.keys) > symbols.size
    columns = _read_columns(given, likelihood, n_states) if has_columns else None
    return Evidence(likelihood, observations, columns, has_unobserved)


def _read_columns(given: Given, likelihood: Table, n_states: int) -> Ints:
    meaning = "the columns of likelihoods" if "likelihoods" in given.keys else "the rows of emission"
    choices = Axis(Names("column", None), likelihood.keys.shape[1], meaning)
    listed = given.keywords["columns"]
    if is_pandas(listed):  # its labels are states, which may be in another order
        listed = arrange(("columns",), listed.squeeze(axis=1) if listed.ndim == 2 else listed, [given.states])
    columns = read_indices("columns", listed, choices)
    if len(columns) != n_states:
        raise EntryError(("columns",), f"expected one for each of the {n_states:,} states, found {len(columns):,}")
    return columns
