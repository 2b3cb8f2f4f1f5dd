"""The public hunts."""

import numbers
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from hmm_verify.exact.lattice.ties import TieName

from ..base import limits
from ..base.cautions import caution
from ..base.errors import InputError
from ..base.wording import described
from ..formats.rules import Rules
from ..hunting import summary
from ..hunting.case import Case
from ..hunting.decoders import MOST_DIGITS, Decoder, DecoderTarget, read_dtype
from ..hunting.families.catalogue import chosen_families
from ..hunting.infer import rule_followed
from ..hunting.models import MODELS, PADDINGS
from ..hunting.search import DEFAULT_CASES, DEFAULT_SECONDS, Search
from ..hunting.space import Space
from ..judging.counts.question import GRADIENTS
from ..judging.question import AnyQuestion
from ..model.policy import read_choice
from ..tasks import TASKS, question_for
from .hunt_results import HuntResult, result_of, result_of_case
from .problem import unwrap


def hunt(
    decode: Decoder,
    seed: int = 0,
    *,
    cases: int = DEFAULT_CASES,
    tie: str | None = None,
    tolerance: Any = None,
    dtype: Any = "float64",
    zeros: bool = True,
    end: bool = False,
    normalized: bool = True,
    seconds: float = DEFAULT_SECONDS,
    model: str = "hmm",
    task: str = "path",
    top: int | None = None,
    batch: str | None = None,
    states: int | None = None,
    families: str | Iterable[str] | None = None,
    exclude: str | Iterable[str] | None = None,
    ragged: bool = False,
    case: Case | None = None,
) -> HuntResult:
    """Try a decoder on seeded problems, and shrink one failure of each verdict.

    Some path is always possible, except in some rows with `ragged`. If the decoder raises, it has `crashed`.

    Args:
        decode: takes a `Case`, and returns a path of states from 0, or `(path, log_probability)`.
        seed: the same seed gives the same problems.
        cases: how many problems to try. Fewer than 20 are all small.
        tie: "lex-min", "lex-max", "colex-min", "colex-max" or "hmmlearn". The rule is demanded on ties that floats
            cannot split, and with `tolerance=0` on all ties. By default any best path passes.
        tolerance: a number of nats, or a float type's name. By default, what rounding in `dtype` can explain; in a
            float64 hunt, sums and posteriors that come back as float32 are held to float32.
        dtype: "float64", "float32", "float16" or "bfloat16", or that type of NumPy, torch or JAX. The case's arrays
            have it; for "bfloat16" they are float32 arrays of such numbers.
        zeros: False leaves out weights of 0, which are -inf as logs.
        end: True gives an HMM end weights.
        normalized: False gives rows that do not sum to 1, and weights above 1.
        seconds: no attempt starts after this. The result is then not `complete`, and a ProblemWarning says so.
        model: "hmm"; "crf", for log scores of any sign and size, with start and end; "ctc", for a forced alignment;
            "rnnt", "dtw", "segments" or "pieces", for the problems of `from_rnnt` and the like; or "graph".
        task: what the decoder returns: "path", "log-total" or any other task of `diff`; or "gradients", for a mapping
            with the keywords of `assert_gradients`.
        top: the decoder returns this many best paths, best first, or `(paths, log_probabilities)`.
        batch: "right", "left" or "holes", for padded batches with the padding there. The decoder returns an answer
            for each row, of its unmasked steps only. "rnnt" and "segments" have only "right".
        states: every problem has exactly this many states (for "ctc" and "rnnt", labels).
        families: the names of the only families to draw from. docs/reference/hunting.md lists them.
        exclude: the names of families to leave out, to accept a known limit.
        ragged: True gives each row of a "ctc" or "rnnt" batch its own transcript. Some are empty, and some too long.
        case: the only one to try, as a failure prints it.

    Returns:
        A `HuntResult`, which is true if nothing failed.

    Raises:
        InputError: if an argument is wrong, or a family that was asked for cannot be drawn under the others.

    >>> from hmm_verify import oracle
    >>> def in_one_step(case):
    ...     return [(case.log_start + case.log_likelihoods[0]).argmax()]
    >>> print(oracle.hunt(in_one_step, families=["one-step"], cases=20))
    20 problems tried: no failure
    >>> oracle.hunt(in_one_step, cases=20).failures[0].report
    <Report: malformed>
    """
    _require_decoder(decode)
    _require(isinstance(seed, numbers.Integral), "seed must be a whole number", seed)
    _require_count("cases", cases)
    _require(isinstance(seconds, int | float) and seconds > 0, "seconds must be a number above 0", seconds)
    question = _question(task, tie, top)
    space = replace(_space(model, dtype, zeros, end, normalized, batch, states, ragged), scaled=question.has_scales)
    target = DecoderTarget(question, space, tie, tolerance, decode)
    policy = target.policy  # which checks the tie rule and the tolerance
    if case is not None:
        _require(isinstance(case, Case), "case must be an oracle.Case, such as a failure has", case)
        return result_of_case(case, target.attempt_case(case))
    only, excluded = _names("families", families), _names("exclude", exclude)

    outcome = Search(target, chosen_families(space, only, excluded or []), int(seed), seconds).run(int(cases))
    if warning := summary.unfinished_warning(outcome, "seconds"):
        caution(warning)
    allowed = None if tolerance is None else policy.tolerance
    keywords = {"seed": seed, "model": model, "task": task, "top": top, "dtype": space.float_type, "tie": tie}
    keywords |= {"tolerance": allowed, "batch": batch, "ragged": ragged, "zeros": zeros, "end": end, "states": states}
    keywords |= {"normalized": normalized, "cases": cases, "families": only, "exclude": excluded}
    defaults = {"seed": 0, **(hunt.__kwdefaults__ or {})}
    return result_of(outcome, space, {key: value for key, value in keywords.items() if value != defaults[key]})


def assert_decoder(decode: Decoder, seed: int = 0, **keywords: Any) -> None:
    """Hunt a decoder, as a test.

    Args:
        decode: takes a `Case`, and returns a path.
        seed: the same seed gives the same problems.
        keywords: those of `hunt`, such as `model`, `task`, `dtype`, `tie` and `exclude`.

    Raises:
        AssertionError: if a problem fails. It has the worst, shrunk, with its report and a call that you can paste.
        InputError: as for `hunt`.

    >>> from hmm_verify import oracle
    >>> oracle.assert_decoder(lambda case: [0] * len(case.observations), states=1, cases=20)
    """
    __tracebackhide__ = True
    result = hunt(decode, seed, **keywords)
    if result.failures:
        worst = result.failures[0]
        families = f"\nfamilies that failed: {', '.join(result.families)}" if result.families else ""
        raise AssertionError(f"{result}. The worst has {unwrap(worst.problem).size_text}:\n{worst}{families}")


def infer_tie_rule(decode: Decoder, seed: int = 0, *, dtype: Any = "float64") -> TieName | None:
    """Find out which of several best paths an HMM decoder picks.

    In each probe the best paths have the same factors in the same order, so rounding cannot split the tie.

    Args:
        decode: takes a `Case`, and returns a path or `(path, log_probability)`. What it raises is not caught.
        seed: the same seed gives the same probes.
        dtype: "float64", "float32", "float16" or "bfloat16", for the case's arrays.

    Returns:
        "lex-min", "lex-max", "colex-min", "colex-max" or "hmmlearn"; or None if no rule explains all of its choices.

    Raises:
        InputError: if an argument is wrong.

    >>> from hmm_verify import oracle
    >>> def decode(case):
    ...     problem = oracle.Problem(start=case.start, transition=case.transition, likelihoods=case.likelihoods)
    ...     return oracle.solve(problem, tie="colex-max").path
    >>> oracle.infer_tie_rule(decode)
    'colex-max'
    """
    _require_decoder(decode)
    return rule_followed(decode, seed, read_dtype(dtype))


def _question(task: Any, tie: Any, top: Any) -> AnyQuestion:
    """Gradients are asked for only in Python, so they are no task of the commands."""
    if read_choice("task", task, [*TASKS, GRADIENTS.name]) != GRADIENTS.name:
        return question_for(task, tie, top)
    if tie not in (None, "any") or top is not None:
        raise InputError("tie and top are about paths, so they do not go with the task gradients")
    return GRADIENTS


def _space(
    model: Any, dtype: Any, zeros: bool, end: bool, normalized: bool, batch: Any, states: Any, ragged: Any = False
) -> Space:
    model = read_choice("model", model, list(MODELS))
    hunted, float_type = MODELS[model], read_dtype(dtype)
    if batch is not None and read_choice("batch", batch, PADDINGS) not in hunted.paddings:
        has = 'only batch="right"' if hunted.paddings else "no batches"
        raise InputError(f"the model {model} has {has}")
    if ragged and not (batch and hunted.has_targets):
        raise InputError(
            'ragged gives each row its own transcript, so it needs batch="right", and the model ctc or rnnt'
        )
    if states is not None:
        if not hunted.has_states:
            raise InputError(f"the model {model} has no states, so it does not go with states={described(states)}")
        _require_count("states", states)
        states = int(states)
        limits.STATES.check(states)
    if end and not hunted.has_ends:
        raise InputError(f"the model {model} has no end weights, so it does not go with end=True")
    if hunted.has_free_scores:
        end, normalized = True, False
    rules = Rules(most_digits=MOST_DIGITS[float_type], positive=not zeros)
    return Space(rules, end, normalized, model, states, float_type, batch, ragged=bool(ragged))


def _names(keyword: str, value: Any) -> list[str] | None:
    if value is None:
        return None
    if isinstance(value, str):
        return [value]
    _require(isinstance(value, Iterable), f"{keyword} must be a list of the names of families", value)
    return list(value)


def _require_decoder(decode: Any) -> None:
    if not callable(decode):
        raise InputError(f"expected a function from a case to a path, found {described(decode)}")


def _require_count(keyword: str, value: Any) -> None:
    is_count = isinstance(value, numbers.Integral) and int(value) >= 1
    _require(is_count, f"{keyword} must be a whole number, at least 1", value)


def _require(holds: bool, demand: str, value: Any) -> None:
    if not holds:
        raise InputError(f"{demand}, not {described(value)}")
