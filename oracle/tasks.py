"""The tasks, by the names that `--task` and `task=` give them. Commands, juries and hunts find their parts here."""

import functools
import importlib
from typing import TYPE_CHECKING, Any, NamedTuple

from .base.errors import InputError
from .judging.question import AnyQuestion
from .model.checked import CheckedProblem
from .model.policy import read_choice
from .render.printout import Printout

if TYPE_CHECKING:
    from .render.explainer import Explainer


class Task(NamedTuple):
    """Where a task's parts are, as `module.name`. Each is imported when needed, so that commands start quickly."""

    question: str  # in judging/: a Question
    printout: str  # in render/: the Printout of `solve`
    explainer: str  # in render/: the Explainer of `explain`
    worked: tuple[str, ...] = ()  # the sections of a worked solution, in render/worked/solution.py


def _cells_task(*worked: str) -> Task:
    return Task("cells.question.CellsQuestion", "cells.printout.CellsPrintout", "cells.explanation.EXPLAINER", worked)


_VITERBI, _FORWARD, _FILTERING = ("viterbi", "path"), ("forward", "total"), ("forward", "filtering")
_POSTERIORS = (*_FORWARD, "backward", "posteriors")

_PATH, _SUMS, _COUNTS = "path.explanation.EXPLAINER", "sums.explanation.EXPLAINER", "counts.explanation.EXPLAINER"
TASKS = {
    "path": Task("path.question.BestPath", "path.printout.BestPrintout", _PATH, _VITERBI),
    "total": Task("sums.question.TotalQuestion", "sums.printout.TotalPrintout", _SUMS, _FORWARD),
    "log-total": Task("sums.question.LogTotalQuestion", "sums.printout.TotalPrintout", _SUMS, _FORWARD),
    "posteriors": Task("sums.question.PosteriorsQuestion", "sums.printout.TablePrintout", _SUMS, _POSTERIORS),
    "filtering": Task("sums.question.FilteringQuestion", "sums.printout.TablePrintout", _SUMS, _FILTERING),
    "posterior-path": Task(
        "sums.question.PosteriorPath", "sums.printout.PosteriorPathPrintout", _SUMS, (*_POSTERIORS, "posterior_path")
    ),
    "counts": Task("counts.question.CountsQuestion", "counts.printout.TablesPrintout", _COUNTS),
    "pair-posteriors": Task("counts.question.PairPosteriorsQuestion", "counts.printout.PairsPrintout", _COUNTS),
    "baum-welch": Task("counts.question.BaumWelchQuestion", "counts.printout.TablesPrintout", _COUNTS),
    "viterbi": _cells_task(*_VITERBI),
    "forward": _cells_task(*_FORWARD),
    "backward": _cells_task("backward"),
    "log-viterbi": _cells_task(*_VITERBI),
    "log-forward": _cells_task(*_FORWARD),
    "log-backward": _cells_task("backward"),
}
_TOP = Task("ranking.question.TopPaths", "ranking.printout.TopPrintout", _PATH)

# A kind of problem that is no trellis has one Explainer for all of its tasks.
_EXPLAINERS = {"graph": "graph.explanation.EXPLAINER"}


def question_for(task: Any, tie: Any = None, top: Any = None) -> AnyQuestion:
    """`tie` is the rule that the caller asks for, and `top` how many best paths, if it does."""
    name = read_choice("task", task, [*TASKS])
    question: AnyQuestion = _part("judging", TASKS[name].question)(name)
    if tie not in (None, "any") and not question.has_ties:
        raise InputError(f"a tie rule chooses between paths, so it does not go with the task {name}")
    if top is not None:
        if name != "path":
            raise InputError(f"top lists the best paths, so it does not go with the task {name}")
        question = _part("judging", _TOP.question)(name, top)
    return question


def printout_for(task: str, top: int | None) -> type[Printout[Any]]:
    printout: type[Printout[Any]] = _part("render", (TASKS[task] if top is None else _TOP).printout)
    return printout


def explainer_for(task: str, problem: CheckedProblem) -> "Explainer":
    explainer: Explainer = _part("render", _EXPLAINERS.get(problem.kind, TASKS[task].explainer))
    return explainer


@functools.cache
def _part(folder: str, place: str) -> Any:
    module, _, name = place.rpartition(".")
    return getattr(importlib.import_module(f".{folder}.{module}", __package__), name)
