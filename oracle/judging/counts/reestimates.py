"""One round of Baum-Welch: the counts of some sequences are pooled, and each row is divided by its sum."""

import decimal
import functools
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property

import numpy as np

from hmm_verify.exact.arithmetic.digits import context
from hmm_verify.exact.arithmetic.table import Table, nearest_float
from hmm_verify.exact.base.arrays import Array, Floats, quiet_floats
from hmm_verify.exact.sums.floats import TINY, UNIT
from hmm_verify.exact.sums.lattice_sums import FLOAT_DIGITS, NEGLIGIBLE_COUNT

from ...base.errors import InputError
from ...base.wording import shortened
from ...model.checked import CheckedProblem
from ...model.counted import TrellisTables, tables_of
from ...model.placement import TableForm
from ..sums.rounding.profile import SMALLEST_CELL
from .solving import Counts, Part, Truth, as_fractions, shown

_LEAST_COUNT = decimal.Decimal("1e-1000000000000000")  # decimals drop what is far smaller, so less is taken for none
_TRAINED = ("start", "transition", "arcs", "emission")


def model_of(problem: CheckedProblem) -> TrellisTables:
    if model := tables_of(problem).model:
        return model
    raise InputError("Baum-Welch is for an HMM with one state for each step; for this problem, ask for its counts")


def _trained_forms(model: TrellisTables) -> dict[str, TableForm]:
    return {name: form for name, form in model.forms.items() if name in _TRAINED}


class Reestimates(Truth):
    """A row with no count keeps its old values, which are those of the first problem."""

    def __init__(self, members: list[Counts]) -> None:
        super().__init__(members)
        self._counted = [member for member in members if member.counts_anything]
        self._model = model_of(self.problem)
        for number, model in enumerate(model_of(member.problem) for member in members):
            is_alike = _trained_forms(model) == self.forms
            if is_alike and "arcs" in self.forms:
                is_alike = np.array_equal(model.arc_ends, self._model.arc_ends)
            if not is_alike:
                raise InputError(f"problem {number} differs from problem 0 in its tables' shapes, names or arcs")

    @property
    def is_void(self) -> bool:
        return not self._counted

    @property
    def warning(self) -> str | None:
        lost = ", ".join(str(number) for number, member in enumerate(self.members) if not member.possible)
        return f"these problems have no possible path, and so add no counts: {shortened(lost)}" if lost else None

    @cached_property
    def forms(self) -> dict[str, TableForm]:
        return _trained_forms(self._model)

    def parts(self, key: str, shape: tuple[int, ...]) -> Iterator[Part]:
        values, row_sums = self._floats(key)
        # A solver works with a rare state's counts further from 0 in logs, and loses them where its type underflows.
        rarity = np.log(np.clip(row_sums, NEGLIGIBLE_COUNT, 1)) / np.log(SMALLEST_CELL)
        leeway = np.where(row_sums > 0, 2 * (1 + rarity), np.inf)
        error = 3 * max(member.error for member in self._counted) + 4 * (len(self.members) + values.size) * UNIT

        def closely(digits: int | None) -> Array | None:
            if digits is None and not self.are_rational:
                return None
            return as_fractions(self._precise(key, digits)[0], digits)

        floor = 4 * values.shape[-1] * TINY
        yield Part(values, values, error, floor, self._counted, closely, leeway=leeway, divisors=row_sums)

    def tables(self) -> dict[str, Floats]:
        return {name: shown(self._floats(name)[0]) for name in self.forms}

    @property
    def are_rational(self) -> bool:
        return all(member.sums.has_one_term for member in self._counted)

    def exact_tables(self) -> dict[str, Array]:
        """Of Fractions."""
        if not self.are_rational:
            raise InputError("with log tables the counts are not rational: leave out exact=True")
        tables = {}
        for name in self.forms:
            table, row_sums = self._precise(name, None)
            old = self._model.weights(name)
            for cell in map(tuple, np.argwhere(row_sums == 0)):
                weight = old.weight(old.keys[cell].item())
                if weight.exponent:
                    raise InputError(f"a row of {name} has no count, and its old values, being logs, are not rational")
                table[cell] = weight.ratio
            tables[name] = table + Fraction(0)
        return tables

    @quiet_floats
    def _floats(self, name: str) -> tuple[Floats, Floats]:
        """The new table, and for each cell the sum of its row of counts."""
        table, row_sums = self._divided(name, (member.floats[name] for member in self._counted))
        if np.any((row_sums > 0) & (row_sums < NEGLIGIBLE_COUNT)):
            decimals, decimal_sums = self._precise(name, FLOAT_DIGITS)
            table, row_sums = decimals.astype(np.float64), np.where(decimal_sums > _LEAST_COUNT, row_sums, 0)
        if not row_sums.all():
            table = np.where(row_sums > 0, table, _as_weights(self._model.weights(name)))
        return table, row_sums

    def _precise(self, name: str, digits: int | None) -> tuple[Array, Array]:
        more = None if digits is None else digits + 12  # for the sums and the division
        with decimal.localcontext(context(more or 1)):
            return self._divided(name, (member.precise(more)[name] for member in self._counted))

    def _divided(self, name: str, tables: Iterator[Array]) -> tuple[Array, Array]:
        counts = functools.reduce(np.add, tables)
        if name == "arcs":
            sources = self._model.arc_ends[0]
            by_state = np.zeros(self._model.problem.n_states, counts.dtype)
            np.add.at(by_state, sources, counts)
            row_sums = by_state[sources]
        else:
            row_sums = np.broadcast_to(counts.sum(axis=-1, keepdims=True), counts.shape)
        has_count = row_sums != 0
        return np.divide(counts, row_sums, out=np.zeros_like(counts), where=has_count), row_sums


def _as_weights(table: Table) -> Floats:
    """The nearest floats, so that a plain table keeps its very values."""
    weights: Floats = np.exp(table.logs) if table.is_log else table.mapped(table.entry)
    return np.array(np.frompyfunc(nearest_float, 1, 1)(weights) if weights.dtype == object else weights, np.float64)
