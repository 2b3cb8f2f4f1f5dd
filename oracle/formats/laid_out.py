"""Reads and writes the files that a layout describes."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.base.arrays import Ints

from ..base import limits
from ..model.building.problem import build_problem
from ..model.checked import CheckedProblem
from .decimal_model import DecimalModel, Matrix
from .format import Document, Format
from .layout import LINE_BREAK, SIZES, Layout
from .source import Source
from .tokens import Tokens

_TABLES = ("start", "transition", "emission", "likelihoods", "end")
_OBSERVATIONS = ("observations", "observation-line")


class LaidOut(Format):
    is_for_scanf = True
    can_write = True

    def __init__(
        self, layout: Layout, name: str = "", between_written_cases: str = "", between_cases: str = "", **promises: Any
    ) -> None:
        """`promises` are rules that no layout can state."""
        self.layout = layout
        self.name = name or layout.text
        self.base = layout.base
        self.rules = replace(layout.rules, **promises)
        self.between_written_cases, self.between_cases = between_written_cases, between_cases

    @property
    def short_name(self) -> str:
        return "layout" if self.name == self.layout.text else self.name

    def read(self, source: Source) -> Document:
        return self.read_tokens(Tokens(source.words))

    def read_tokens(self, tokens: Tokens) -> Document:
        layout = self.layout
        problems: list[CheckedProblem] = []
        if layout.is_counted:
            problems = [_CaseReader(layout, tokens).read() for _ in range(tokens.integer("the number of cases"))]
            tokens.finish("the last case")
        while not problems or (tokens.left and not (layout.final_zeros and tokens.next == "0")):
            problems.append(_CaseReader(layout, tokens).read())
        marker = "the final" + " 0" * layout.final_zeros
        for _ in range(layout.final_zeros if tokens.left or tokens.words.strict else 0):
            if tokens.next not in ("0", ""):
                raise tokens.unexpected(marker)
            tokens.integer(marker, least=0)
        tokens.finish(marker)
        return Document(self, problems, tokens.case_lines)

    def write(self, models: list[DecimalModel]) -> str:
        text = self.between_written_cases.join(_case_text(self.layout, model) for model in models)
        if self.layout.is_counted:
            return f"{len(models)}\n{text}"
        if self.layout.final_zeros:
            return text + " ".join(["0"] * self.layout.final_zeros) + "\n"
        return text


class _CaseReader:
    def __init__(self, layout: Layout, tokens: Tokens) -> None:
        self.layout, self.tokens = layout, tokens
        self.sizes: dict[str, int] = {}
        self.keywords: dict[str, Any] = {}
        self.unchecked_at: int | None = None  # where the observations are, if they come before the number of symbols

    @property
    def n_symbols(self) -> int | None:
        return self.sizes.get("K" if self.layout.rules.square_emission else "M")

    def read(self) -> CheckedProblem:
        self.tokens.begin_case()
        for field in self.layout.fields:
            if field in SIZES:
                self._size(field)
            elif field in _TABLES:
                self.keywords[field] = self._table(field)
            elif field in _OBSERVATIONS:
                self.keywords["observations"] = self._observations(field)
            elif field != LINE_BREAK:
                self.tokens.expect(field, f"the number {field}")
        if self.unchecked_at is not None:
            stop, self.tokens.position = self.tokens.position, self.unchecked_at
            self._observations("observations")
            self.tokens.position = stop
        if "start" not in self.keywords:
            self.keywords["start"] = self._implied_start()
        problem = build_problem(**self.keywords, **self.layout.judging)
        return problem.held_to(replace(problem.policy, no_path=self.layout.rules.no_path))

    def _size(self, size: str) -> None:
        earlier = self.sizes.get(size)
        if earlier is None:
            self.sizes[size] = self.tokens.integer(SIZES[size], limit=limits.STATES if size == "K" else None)
        else:
            self.tokens.expect(str(earlier), f"{SIZES[size]} again ({earlier})")

    def _check_cells(self) -> None:
        self.tokens.within(limits.CELLS, self.sizes.get("T", 0) * self.sizes.get("K", 0))

    def _table(self, field: str) -> Table:
        self._check_cells()
        n_states, rules = self.sizes["K"], self.layout.rules
        read = partial(self.tokens.table, percents=rules.in_percent, whole=rules.written_digits == 0)
        if field in ("start", "end"):
            return read(f"the {field} {'percents' if rules.in_percent else 'probabilities'}", n_states)
        if field == "likelihoods":
            return read("the likelihoods", self.sizes["T"], n_states)
        n_columns = self.n_symbols if field == "emission" else n_states
        assert n_columns is not None
        return read(f"the {field} matrix", n_states, n_columns)

    def _observations(self, field: str) -> Ints:
        tokens = self.tokens
        if field == "observation-line":
            self.sizes["T"] = tokens.whole_line("the observations")
        self._check_cells()
        if self.n_symbols is None:
            self.unchecked_at = tokens.position
        return tokens.observations(self.sizes["T"], self.n_symbols, self.layout.base)

    def _implied_start(self) -> Table:
        if self.layout.rules.start == "first row":
            transition: Table = self.keywords["transition"]
            return transition.rearranged(transition.keys[0])
        n_states = self.sizes["K"]
        return Table(np.zeros(n_states, np.intp), False, (Fraction(1, n_states),))


def _case_text(layout: Layout, model: DecimalModel) -> str:
    """Lines end where the layout says. If it does not, each row has its own, and so has each run of sizes."""
    sizes = {"T": model.n_steps, "K": model.n_states, "M": model.n_symbols}
    has_breaks = LINE_BREAK in layout.fields
    lines: list[list[str]] = [[]]
    previous = ""
    for field in layout.fields:
        if field == LINE_BREAK:
            lines.append([])
        elif field not in _TABLES and field not in _OBSERVATIONS:
            lines[-1].append(str(sizes.get(field, field)))
        else:
            follows_its_count = field == "observations" and previous == "T" and len(lines[-1]) == 1
            for row in _row_texts(layout, model, field):
                if field != "observation-line" and has_breaks:
                    lines[-1] += row
                elif follows_its_count:
                    lines[-1] += row
                    lines.append([])
                else:
                    lines += [row, []]
        previous = field
    return "".join(" ".join(line) + "\n" for line in lines if line)


def _row_texts(layout: Layout, model: DecimalModel, field: str) -> list[list[str]]:
    if field in _OBSERVATIONS:
        return [[str(symbol + layout.base) for symbol in model.observations]]
    factor = 100 if layout.rules.in_percent else 1
    return [model.numerals(tuple(weight * factor for weight in row)) for row in _rows(model, field)]


def _rows(model: DecimalModel, table: str) -> Matrix:
    if table == "likelihoods":
        by_symbol = list(zip(*model.emission, strict=True))
        return tuple(by_symbol[symbol] for symbol in model.observations)
    if table == "end":
        return (model.end or (model.scale,) * model.n_states,)
    return {"start": (model.start,), "transition": model.transition, "emission": model.emission}[table]
