"""What `solve` prints for counts, pair posteriors and Baum-Welch. Without a path, nothing is printed."""

from collections.abc import Iterable, Iterator
from typing import Any

from hmm_verify.exact.base.arrays import Floats

from ...base.wording import printable
from ...formats.sums.numbers import is_number
from ...judging.counts.question import CountsQuestion
from ...judging.counts.solving import Truth
from ...judging.sums.solving import NO_POSTERIORS
from ...model.placement import TableForm
from ..printout import Printout
from ..sums.printout import between_cases
from ..sums.values import json_rows, table_lines, total_line


class TablesPrintout(Printout[Truth]):
    question: CountsQuestion

    def text(self) -> Iterable[str]:
        return between_cases([self._pieces(solved, solved.tables()) for solved in self.cases if not solved.is_void])

    def case_members(self, solved: Truth) -> dict[str, Any]:
        return {"tables": None if solved.is_void else {name: own.tolist() for name, own in solved.tables().items()}}

    def _pieces(self, solved: Truth, tables: dict[str, Floats]) -> Iterator[str]:
        """The matrices of a table with three axes follow one another."""
        names = self.question.printed_tables(solved, self.format)
        for place, name in enumerate(names):
            if self.format.between_tables and names == ["transition", "emission"]:
                yield f"{self.format.between_tables}\n" if place else ""
            elif len(solved.forms) > 1:
                yield f"{name}:\n"
            yield from table_lines(tables[name].reshape(-1, tables[name].shape[-1]), *labels_of(solved.forms[name]))

    def case_remarks(self, solved: Truth) -> list[str]:
        line = total_line(solved.members[0].sums, exactly=False)
        return [line, f"warning: {NO_POSTERIORS}"] if solved.is_void else [line]


class PairsPrintout(TablesPrintout):
    def case_members(self, solved: Truth) -> dict[str, Any]:
        (table,) = [None] if solved.is_void else solved.tables().values()
        return {"table": None if table is None else json_rows(table)}


def labels_of(form: TableForm) -> tuple[list[str] | None, list[str] | None]:
    """Of the columns and of the rows. Names that are all numbers would be taken for entries."""
    *outer, header = (
        list(map(printable, names)) if names and not all(map(is_number, names)) else None for names in form.axis_names
    )
    return header, outer[0] if len(outer) == 1 else None
