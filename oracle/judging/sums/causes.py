"""What a wrong total or table would be right as, and which known faults give it. These are hints, never verdicts.

A cause is listed only if its prediction is close to the answer, and far closer than the truth is.
"""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from hmm_verify.exact.arithmetic.weight import Weight
from hmm_verify.exact.base.arrays import Floats, quiet_floats
from hmm_verify.exact.lattice.ties import TIE_RULES
from hmm_verify.exact.sums import floats

from ...base.number_text import as_float
from ...formats.path.answer import PathAnswer
from ...formats.sums.answers import TableAnswer, TotalAnswer
from ..faults.catalogue import CLIP
from ..path.solving import solve_path
from .replays import SMALLEST, StepReplays, normalised, replays_of, softmax
from .solving import SolvedSums

_CLOSER = 20  # a prediction must be this many times closer than the truth
_CLOSE = 1e-4  # enough for float32 over a few hundred steps
_LOG_SMALLEST_NORMAL = {"float64": -708, "float32": -87}
_LOG_LARGEST = {"float64": 709, "float32": 88}


def _wide_type(solved: SolvedSums, answer_types: frozenset[str]) -> str:
    return "float64" if solved.problem.precision == "float64" and "float32" not in answer_types else "float32"


@quiet_floats
def total_causes(solved: SolvedSums, answer: TotalAnswer, is_log: bool, error: Fraction | None) -> list[str]:
    """`error` is that of the answer's log, if it has one."""
    value, float_type = answer.value, _wide_type(solved, answer.float_types)
    if isinstance(value, float) and math.isnan(value):
        return _nan_causes(solved, float_type)
    if not solved.possible or value is None:
        return []
    true_log = as_float(solved.all_paths.log)
    if value == (-math.inf if is_log else 0):
        return ["underflow"] if _may_underflow(solved, float_type) else []
    if isinstance(value, float):
        return ["overflow"] if value > 0 and true_log > _LOG_LARGEST[float_type] else []

    number, cut = as_float(value), as_float(answer.cut)
    if is_log and math.isinf(number):  # beyond the floats, it would seem close to everything
        return []
    miss = math.inf if error is None else abs(as_float(error))
    causes = []
    for name, reading in _other_readings(solved, true_log, is_log):
        is_close = abs(number - reading) <= cut + _CLOSE * abs(reading) and number != 0
        if is_close and (not is_log or abs(number - reading) * _CLOSER < miss):
            causes.append(name)
    if error is not None:
        log = number if is_log else as_float(Weight(value).log())
        reach = (cut if is_log else as_float(answer.cut / value)) + _CLOSE + 1e-6 * abs(log)
        for name, predicted in _predicted_logs(solved, float_type):
            if abs(log - predicted) <= min(reach, miss / _CLOSER):
                causes.append(name)
        if true_log < log < _LOG_SMALLEST_NORMAL[float_type] and log > math.log(SMALLEST[float_type]) - 1:
            causes.append("underflow")
    return list(dict.fromkeys(causes))


def _other_readings(solved: SolvedSums, log: float, is_log: bool) -> Iterator[tuple[str, float]]:
    yield ("plain-for-log", float(np.exp(log))) if is_log else ("log-for-plain", log)
    yield "base-2", log / math.log(2)
    yield "base-10", log / math.log(10)
    yield "negated", -log
    if is_log:
        for count in solved.problem.lengths - {0, 1}:
            yield "averaged", log / count
    else:
        yield "negated", -float(np.exp(log))


def _predicted_logs(solved: SolvedSums, float_type: str) -> Iterator[tuple[str, float]]:
    if solved.problem.lengths != {0}:  # or else no fault has anything to work on
        yield "best-path", solve_path(solved.problem).log_probability
        yield from replays_of(solved.problem).log_totals(float_type)


def _may_underflow(solved: SolvedSums, float_type: str) -> bool:
    """Whether plain products do, or a rescaled algorithm loses every state."""
    is_too_small = solved.all_paths.log < _LOG_SMALLEST_NORMAL[float_type]
    return is_too_small or replays_of(solved.problem).loses_every_state(float_type)


def _nan_causes(solved: SolvedSums, float_type: str) -> list[str]:
    causes = [] if replays_of(solved.problem).reaches_every_state(solved) else ["zero-over-zero"]
    if solved.possible and _may_underflow(solved, float_type):
        causes.append("underflow")
    if solved.possible and solved.all_paths.log > _LOG_LARGEST[float_type]:
        causes.append("overflow")
    return causes


@quiet_floats
def table_causes(solved: SolvedSums, answer: TableAnswer, smoothed: bool, noise: float) -> list[str]:
    """`noise` is how far rounding may put a faulty solver's cells from their prediction."""
    truth, values = solved.table(smoothed), answer.values
    float_type = _wide_type(solved, answer.float_types)
    miss = _distance(values, truth)
    reach = min(max(_CLOSE, noise) + float(np.max(answer.cut)) * len(truth.T), miss / _CLOSER)

    def fits(table: Floats) -> bool:
        return _distance(table, truth) <= reach

    causes = ["table-transposed"] if fits(values.T) else []
    if values.shape != truth.shape:
        return causes
    if np.isnan(values).any():
        return _nan_causes(solved, float_type)
    if not values.any(axis=1).all():
        return ["underflow" if _may_underflow(solved, float_type) else "zero-rows"]
    readings = {
        "log-for-plain": np.exp(values),
        "base-2": np.exp2(values),
        "base-10": 10**values,
        "negated": np.exp(-values),
    }
    causes += [name for name, table in readings.items() if fits(table)]
    if fits(normalised(values)):
        causes.append("unnormalised")
    elif not causes and fits(softmax(values)):
        causes += ["log-for-plain", "unnormalised"]
    for name, table in _predicted_tables(solved, smoothed, float_type):
        # Where the two passes disagree, α × β / total has rows that do not sum to 1.
        if any(_is_like(own, table, truth, reach) for own in (values, normalised(values))):
            causes.append(name)
    return list(dict.fromkeys(causes))


def _is_like(table: Floats, predicted: Floats, truth: Floats, reach: float) -> bool:
    miss = _distance(table, truth)
    return miss > reach and _distance(table, predicted) <= min(reach, miss / _CLOSER)


def _distance(table: Floats, other: Floats) -> float:
    distance = float(np.abs(table - other).max()) if table.shape == other.shape else math.inf
    return 1.0 if math.isnan(distance) else min(distance, 1.0)


def _predicted_tables(solved: SolvedSums, smoothed: bool, float_type: str) -> Iterator[tuple[str, Floats]]:
    other, replays = solved.table(not smoothed), StepReplays(solved.problem)
    yield "filtering" if smoothed else "smoothing", other
    one_hot = np.zeros(other.shape)
    one_hot[np.arange(len(other)), solve_path(solved.problem, "lex-min").labels] = 1
    yield "best-path", one_hot
    yield from _misread_tables(solved, smoothed)
    if solved.problem.labels_are_states and (looped := replays.looped):
        yield "viterbi-columns", looped.viterbi_columns()
        lossy, clipped = looped.rescaled(smallest=SMALLEST[float_type]), looped.rescaled(clip=CLIP)
        for name, replay in ("underflow", lossy), ("clipped", clipped), *replays.misread_backward():
            yield name, replay.posteriors if smoothed else replay.filtering


def _misread_tables(solved: SolvedSums, smoothed: bool) -> Iterator[tuple[str, Floats]]:
    for name, changed in StepReplays(solved.problem).misread():
        if marginals := floats.marginals(changed, smoothed, solved.sums.groups, solved.sums.width):
            yield name, marginals.table


@quiet_floats
def path_causes(solved: SolvedSums, answer: PathAnswer) -> list[str]:
    """For a wrong posterior path."""
    assert answer.states is not None and solved.leaders is not None
    problem, states = solved.problem, answer.states
    recounted = states + 2 * answer.base - 1  # as if it counted from the other of 0 and 1
    causes = []
    if not (answer.named or PathAnswer(recounted).flaw(problem) or len(solved.leaders.misses(recounted))):
        causes.append("off-by-one")
    if answer.flaw(problem):
        return causes
    optima = solve_path(problem).optima
    if any(np.array_equal(problem.labels_of(optima.path(rule)), states) for rule in TIE_RULES.values()):
        causes.append("best-path")
    if np.array_equal(solved.table(smoothed=False).argmax(axis=1), states):
        causes.append("filtering")
    if not causes:  # a short path fits many misreadings by chance
        causes = [name for name, table in _misread_tables(solved, True) if np.array_equal(table.argmax(axis=1), states)]
    return list(dict.fromkeys(causes))
