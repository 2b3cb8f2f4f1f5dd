"""What `solve` prints for counts, pair posteriors and Baum-Welch. Without a path, nothing is printed."""

from collections.abc import Iterable, Iterator
from typing import Any

from ...judging.counts.question import CountsQuestion
from ...judging.counts.solving import Truth
from ...model.placement import TableForm
from ..printout import Printout
from ..sums.printout import between_cases, total_remarks
from ..sums.values import header_of, json_rows, table_lines


class TablesPrintout(Printout[Truth]):
    question: CountsQuestion

    def text(self) -> Iterable[str]:
        return between_cases([self._pieces(solved) for solved in self.cases if not solved.is_void])

    def case_members(self, solved: Truth) -> dict[str, Any]:
        return {"tables": None if solved.is_void else {name: own.tolist() for name, own in solved.tables().items()}}

    def _pieces(self, solved: Truth) -> Iterator[str]:
        """The matrices of a table with three axes follow one another."""
        names, tables = self.question.printed_tables(solved, self.format), solved.tables()
        for place, name in enumerate(names):
            if self.format.between_tables and names == ["transition", "emission"]:
                yield f"{self.format.between_tables}\n" if place else ""
            elif len(solved.forms) > 1:
                yield f"{name}:\n"
            yield from table_lines(tables[name].reshape(-1, tables[name].shape[-1]), *labels_of(solved.forms[name]))

    def case_remarks(self, solved: Truth) -> list[str]:
        return total_remarks(solved.members[0].sums)


class PairsPrintout(TablesPrintout):
    def case_members(self, solved: Truth) -> dict[str, Any]:
        (table,) = [None] if solved.is_void else solved.tables().values()
        return {"table": None if table is None else json_rows(table)}


def labels_of(form: TableForm) -> tuple[list[str] | None, list[str] | None]:
    """Of the columns and of the rows."""
    *outer, header = map(header_of, form.axis_names)
    return header, outer[0] if len(outer) == 1 else None
