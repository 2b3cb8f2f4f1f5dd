"""What `solve` prints, whatever the question."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic

from ..formats.format import Format
from ..judging.question import Question, Solved
from .json_output import json_pieces


@dataclass
class Printout(ABC, Generic[Solved]):
    """A file's problems, solved. Text and JSON come in pieces, as a listing may be larger than memory."""

    question: Question[Solved, Any]
    format: Format
    cases: list[Solved]
    limit: int | None = None  # list up to this many optimal paths for each case
    as_bed: bool = False

    is_of_best_paths: ClassVar[bool] = False  # only then may `limit` and `as_bed` be set

    @abstractmethod
    def text(self) -> Iterable[str]:
        """The answers, as the format's judge expects them."""

    @abstractmethod
    def case_members(self, solved: Solved) -> dict[str, Any]:
        """A case in JSON."""

    @abstractmethod
    def case_remarks(self, solved: Solved) -> list[str]:
        """What a person is told about a case, on standard error."""

    def json(self) -> Iterable[str]:
        members: dict[str, Any] = {"format": self.format.name}
        if not self.is_of_best_paths:
            members["task"] = self.question.name
        cases = [self.case_members(solved) for solved in self.cases]
        if self.question.has_ties:  # a case names its rule only if it is not the first one's
            members["tie"] = cases[0]["tie"]
            for case in cases:
                if case["tie"] == members["tie"]:
                    del case["tie"]
        return json_pieces({**members, "cases": cases})
