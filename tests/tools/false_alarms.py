"""Runs every correct way of summing on problems of every kind and size, and counts the answers that `auto` fails.

    python tests/tools/false_alarms.py [--precision TYPE] [--seed N] [--graphs | --speech]

It uses torch and JAX if they are installed. --speech prints the allowance over torch's error at the sizes of speech.
"""

import argparse
import collections
import itertools
import sys
import warnings
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

import narrow_graphs
import narrow_sums

from hmm_verify import oracle
from hmm_verify.oracle.api.problem import unwrap
from hmm_verify.oracle.judging.sums.allowance import Rounding
from hmm_verify.oracle.judging.sums.solving import solve_sums

SIZES = [(2, 1), (1000, 1), (3, 10), (1000, 10), (8, 100), (256, 100), (2, 1000), (32, 1000), (2, 10_000), (8, 10_000)]
SPARSE_SIZES = [(1000, 2000), (64, 10_000)]
HALF_SIZES = [(2, 1), (3, 10), (64, 10), (8, 100), (32, 100), (4, 1000)]
GRAPH_SIZES = [2, 20, 300]
SPEECH = [(500, 100, 1024), (1500, 300, 1024), (1500, 300, 5000), (5000, 1000, 32)]  # frames, tokens, labels


def estimate(problem, precision):
    return Rounding(solve_sums(unwrap(problem)).all_paths, precision, is_auto=True).full_estimate


def chains(precision, seed):
    """For each problem: what it is, the problem, and each way's answers by task."""
    sizes = SIZES if precision == "float32" else HALF_SIZES
    problems = list(itertools.product(narrow_sums.KINDS, sizes))
    if precision == "float32":
        problems += itertools.product(["sparse", "ctc", "peaky-ctc"], SPARSE_SIZES)
    ways = narrow_sums.ways(precision, with_libraries=True)
    for kind, size in problems:
        case = narrow_sums.example(kind, *size, seed, precision)
        answers = {name: narrow_sums.answers(case, way, precision) for name, way in ways.items()}
        yield f"{kind}, {size[0]} states, {size[1]} steps", case.problem, answers


def graphs(precision, seed):
    for kind, size in itertools.product(narrow_graphs.KINDS, GRAPH_SIZES[: 3 if precision == "float32" else 2]):
        problem, *case = narrow_graphs.example(kind, size, seed, precision)
        answers = {name: narrow_graphs.answers(*case, add, precision) for name, add in narrow_graphs.ADDS.items()}
        yield f"{kind}, size {size}", problem, answers


def false_alarms(problems, precision):
    tally, most_used, n_problems = collections.Counter(), collections.defaultdict(float), 0
    for what, problem, answers in problems:
        allowed = estimate(problem, precision).total
        n_problems += 1
        for name, by_task in answers.items():
            for task, answer in by_task.items():
                report = oracle.diff(problem, answer, task=task)
                tally[report.accepted] += 1
                if not report.accepted:
                    print(f"{what}, {name}, {task}: {report}", flush=True)
                elif task == "log-total":
                    most_used[name] = max(most_used[name], report.gap / allowed)
    for name, used in most_used.items():
        print(f"{name}: its totals used up to {used:.0%} of the allowance")
    print(f"{tally[False]} false alarms in {tally.total():,} answers, on {n_problems} problems")
    return tally[False]


def speech(seed):
    for n_frames, n_tokens, n_labels in SPEECH:
        totals, rows = [], []
        for own_seed in range(seed, seed + 5):
            case = narrow_sums.example("ctc", 2 * n_tokens, n_frames, own_seed, n_labels=n_labels)
            (total, posteriors), truth = narrow_sums.by_torch_ctc_loss(case, "float32"), oracle.sum_paths(case.problem)
            allowance, row_error = (
                estimate(case.problem, "float32"),
                np.abs(posteriors - truth.posteriors).sum(axis=1).max(),
            )
            totals.append([float(allowance.total), abs(float(total) - truth.log_total)])
            rows.append([np.expm1(allowance.factor) + allowance.row, row_error])
        means = [np.mean(totals, axis=0), np.mean(rows, axis=0)]
        total, row = (f"{allowed:.2g} / {lost:.2g} = {allowed / lost:.0f}" for allowed, lost in means)
        print(f"{n_frames} frames, {n_tokens} tokens, {n_labels} labels: total {total}, worst row {row}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--precision", default="float32", choices=["float32", "float16", "bfloat16"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--graphs", action="store_true")
    parser.add_argument("--speech", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", oracle.ProblemWarning)
    if arguments.speech:
        speech(arguments.seed)
    else:
        problems = (graphs if arguments.graphs else chains)(arguments.precision, arguments.seed)
        sys.exit(bool(false_alarms(problems, arguments.precision)))
