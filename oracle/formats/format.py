"""What a format must provide. To add one, subclass Format in a file of its own, and list it in registry.py."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..base.errors import InputError
from ..model.building.model import Model
from ..model.checked import CheckedProblem
from .decimal_model import DecimalModel
from .members import common_base
from .row_sums import row_sum_warning
from .rules import Rules
from .source import Source


class Format(ABC):
    name: str
    suffix = ".in"
    rules = Rules()
    is_for_scanf = False  # contestants read it, so `validate` also reads it from a strict Source
    can_write = False  # whether `write` works
    can_save = False  # whether `save` works

    # How its judge wants paths printed.
    base = 0  # the number of the first state
    between_states = " "
    between_cases = ""
    between_tables = ""  # if its judge wants Baum-Welch's transition and emission with this line and no names

    @property
    def short_name(self) -> str:
        """One word, for messages and the names of files."""
        return self.name

    def recognises(self, source: Source) -> bool:
        """Whether the content has a mark that only this format has. It may still be damaged."""
        return False

    @abstractmethod
    def read(self, source: Source) -> "Document":
        """Raises an InputError that says where the content stops making sense."""

    def write(self, models: list[DecimalModel]) -> str:
        """Generated problems, as a solver under test will read them."""
        raise NotImplementedError

    def save(self, problems: list[CheckedProblem]) -> bytes:
        """Any problems, so that they load again with exactly the same values and judging defaults."""
        raise NotImplementedError


@dataclass(frozen=True)
class Document:
    """A file's problems; or none, and a model. `loading.py` hands on only documents that have problems."""

    format: Format
    problems: list[CheckedProblem]
    case_lines: list[int] = field(default_factory=list)  # where each case starts, if known
    model: Model | None = None
    notes: tuple[str, ...] = ()  # what the user should know of how it was read

    @classmethod
    def of(cls, format: Format, cases: Sequence[CheckedProblem | Model], notes: Iterable[str] = ()) -> "Document":
        """If the cases say what they count from, the document's format counts from that."""
        for number, case in enumerate(cases, 1):
            if isinstance(case, Model) and len(cases) > 1:
                raise InputError(f"case {number}: observations are missing; a model must be alone in its file")
        base = common_base([case.sample if isinstance(case, Model) else case for case in cases])
        if base is not None and base != format.base:
            format = copy.copy(format)
            format.base = base
        problems = [case for case in cases if isinstance(case, CheckedProblem)]
        return cls(format, problems, model=cases[0] if isinstance(cases[0], Model) else None, notes=tuple(notes))

    @property
    def warning(self) -> str | None:
        if self.model:
            on_sums = row_sum_warning(self.model.sample)
        else:
            warnings = enumerate(map(row_sum_warning, self.problems), 1)
            on_sums = next((f"case {number}: {warning}" for number, warning in warnings if warning), None)
        return "; ".join(filter(None, [*self.notes, on_sums])) or None
