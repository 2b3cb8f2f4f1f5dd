"""Gathers a problem, tables and observations from their several files, and keeps a record of how each was read."""

import contextlib
from dataclasses import replace
from fractions import Fraction
from typing import Any

from ..base import limits
from ..base.errors import InputError, located
from ..base.files import display_name, read_bytes, read_counted, unpacked
from ..base.wording import counted, listed
from ..model.building.model import Model
from ..model.building.names import Names
from ..model.checked import CheckedProblem
from ..model.keywords import IN_PLACE_OF_MOVES
from .cells import cell_counter
from .foreign import named_for_what_it_is
from .json_values import cases_in, check_nesting
from .keys import build_case, canonical_keys
from .loading import read_document
from .members import plain_members
from .readings import Reading
from .sequences.reading import observed
from .source import Source
from .tables.assembly import ROLES, Assembly

_NO_START = (
    "there are no start weights: give --start FILE or --start uniform, or add a row labelled <start> to the transitions"
)
# What a table from a file takes the place of, besides its own key.
_REPLACED = {
    "transition": ["arcs"],
    "emission": ["likelihoods"],
    "likelihoods": ["emission", "observations", "symbols"],
}


class Gathering:
    """Add what there is in the order of these methods. Each step leaves its result in `cases`."""

    def __init__(self, base: int | None, missing: tuple[str, ...]) -> None:
        self.base, self.missing = base, missing
        self.cases: list[Any] = []  # problems, or one model
        self.readings: list[str] = []
        self.warnings: list[str] = []
        self._problem_name = ""
        self._transcript: dict[str, Any] = {}  # the keys of an alignment whose scores are yet to come

    def add_problem(self, path: str, format_name: str | None, scores_follow: bool = False) -> None:
        name = self._problem_name = display_name(path)
        data = read_bytes(path)
        with located(name):
            self._transcript = _bare_transcript(unpacked(data)) if scores_follow else {}
            if self._transcript:
                self.readings.append(f"{name}: json, the targets of an alignment")
                return
            document = read_document(data, format_name)
            if document.model:
                sample = self._as_asked(document.model.sample, document.format.base)
                self.cases = [replace(document.model, sample=sample)]
            else:
                if document.format.can_save:
                    self._refuse_unclear_base(document.problems)
                self.cases = [self._as_asked(problem, document.format.base) for problem in document.problems]
        what = "a model" if document.model else counted(len(self.cases), "case")
        self.readings.append(f"{name}: {document.format.name}, {what}")
        self.warnings += [f"{name}: {note}" for note in document.notes]

    def _refuse_unclear_base(self, problems: list[CheckedProblem]) -> None:
        sequences = [problem.trellis.observations for problem in problems if problem.base is None]
        if self.base == 1 and sequences and all(each is not None and each.all() for each in sequences):
            raise InputError('it does not say what its own observations count from; add "base": 0 or "base": 1 to it')

    def _as_asked(self, problem: CheckedProblem, format_base: int) -> CheckedProblem:
        base = self.base if self.base is not None else format_base or problem.base
        if not self.missing and base == problem.base:
            return problem
        members = plain_members(problem)
        if problem.symbols is None and "observations" in members:
            shift = (base or 0) - (problem.base or 0)
            if shift and any(map(str.isdigit, problem.missing)):
                raise InputError("its `missing` lists numbers, which another base would turn into symbols")
            members["observations"] = [None if each is None else each + shift for each in members["observations"]]
        case = build_case({**members, "base": base, "missing": [*problem.missing, *self.missing] or None})
        assert isinstance(case, CheckedProblem)
        return case

    def add_tables(self, files: dict[str, str], is_log: bool, has_uniform_start: bool) -> None:
        if not files and not has_uniform_start:
            return
        keywords: dict[str, Any] = {"base": self.base, "missing": self.missing or None} | self._transcript
        assembly = Assembly(is_log)
        if names := Names.of("state", keywords.get("states"), None).names:
            assembly.states.begin_with(self._problem_name, names, len(names))
        if self.cases:
            case = self._only_case("tables")
            own = case.sample if isinstance(case, Model) else case
            keywords = plain_members(case)
            if own.trellis.columns is not None and keywords.keys().isdisjoint(IN_PLACE_OF_MOVES):
                raise InputError(f"{self._problem_name}: table files cannot be added to one with columns")
            assembly.states.begin_with(self._problem_name, own.states, own.n_labels)
        for role in filter(files.__contains__, ROLES):
            self._add_table(assembly, role, files[role])

        has_sequence = "observations" in keywords
        tables = assembly.keywords(tuple(keywords.get("symbols", ())) if has_sequence else None)
        if has_sequence and tables.get("symbols") and "symbols" not in keywords:
            raise InputError(f"{self._problem_name} numbers its observations, but the emission table names the symbols")
        if has_uniform_start:
            if "start" in assembly.grids:
                raise InputError("the transition table has start weights, so --start uniform would replace them")
            n_states = assembly.states.count or 1
            tables["start"] = [Fraction(1, n_states)] * n_states
        for key in tables.keys() - {"states", "symbols"}:
            role = key.removeprefix("log_")
            for old in role, *_REPLACED.get(role, []):
                keywords.pop(old, None)
                keywords.pop(f"log_{old}", None)
        keywords |= tables
        if keywords.keys().isdisjoint(IN_PLACE_OF_MOVES):
            _require_tables({key.removeprefix("log_") for key in keywords})
        self.cases = [build_case(keywords)]
        for kind in "states", "symbols":
            if keywords.get(kind):
                self.readings.append(f"{kind}: {listed(tuple(keywords[kind]))}")

    def _add_table(self, assembly: Assembly, role: str, path: str) -> None:
        name, source = display_name(path), Source(read_counted(path, limits.TABLE_CELLS, cell_counter))
        with located(name):
            try:
                self._record(name, role, assembly.add(role, name, source))
            except InputError as error:
                raise named_for_what_it_is(source, "table", error) from None

    def add_observations(self, path: str) -> None:
        case, name = self._only_case("observations"), display_name(path)
        with located(self._problem_name or "the model"):
            model = case if isinstance(case, Model) else Model.of(case)
        self.cases, reading = observed(model, path)
        if reading.value.may_count_from_one and model.sample.base is None:
            raise InputError(
                f"{name}: no observation is 0, so they may count from 0 or from 1; add --base 0 or --base 1"
            )
        steps = counted(sum(map(len, reading.value.indices)), "step")
        self._record(name, f"{counted(len(self.cases), 'sequence')} and {steps}", reading)

    def _record(self, name: str, what: str, reading: Reading[object]) -> None:
        self.readings.append(f"{name}: {what}, from {reading.form}")
        self.warnings += [f"{name}: {note}" for note in reading.notes]

    def _only_case(self, what: str) -> CheckedProblem | Model:
        if len(self.cases) > 1:
            raise InputError(f"{self._problem_name} has {len(self.cases):,} cases; {what} can be added to only one")
        case: CheckedProblem | Model = self.cases[0]
        return case


def _bare_transcript(data: bytes) -> dict[str, Any]:
    """The keys of a JSON object that has targets and no table. For any other file, none."""
    with contextlib.suppress(InputError):
        check_nesting(text := Source(data).text)
        cases = [case for _, case in cases_in(text)]
        keys = canonical_keys(cases[0]) if len(cases) == 1 and isinstance(cases[0], dict) else {}
        if keys.keys() & IN_PLACE_OF_MOVES and not keys.keys() & {"likelihoods", "log_likelihoods"}:
            return {key: cases[0][written] for key, written in keys.items()}
    return {}


def _require_tables(given: set[str]) -> None:
    if not given & {"transition", "arcs"}:
        raise InputError("there are no transitions: give --transition FILE")
    if "start" not in given:
        raise InputError(_NO_START)
    if not given & {"emission", "likelihoods"}:
        raise InputError("there are no emissions: give --emission FILE, or --likelihoods FILE")
