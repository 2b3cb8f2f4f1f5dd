"""Graphs, against librosa's time warping, OpenFst's shortest path and torchaudio's transducer loss."""

import math
import sys
from collections.abc import Iterator

import numpy as np
from measure import Row, best_times, peak_bytes, ratio_row

from hmm_verify import oracle

_WARP = """
import sys, numpy
from hmm_verify import oracle
oracle.solve(oracle.from_dtw(numpy.random.default_rng(0).random((int(sys.argv[1]), 1500)))).path
"""


def _warping(costs: np.ndarray) -> list[tuple[int, int]]:
    return oracle.solve(oracle.from_dtw(costs)).path


def _against_librosa(costs: np.ndarray) -> Row:
    from librosa.sequence import dtw

    assert np.array_equal(dtw(C=costs)[1][::-1], _warping(costs))
    times = best_times(lambda: _warping(costs), lambda: dtw(C=costs))
    return ratio_row("DTW, 448 × 1,500, from the costs to the path", *times, "librosa", 3)


def _against_openfst(costs: np.ndarray) -> Iterator[Row]:
    """Each side already holds the graph in its own form."""
    import pywrapfst

    cells = np.arange(costs.size).reshape(costs.shape)
    sources = np.concatenate([cells[:-1, :-1], cells[:-1], cells[:, :-1]], axis=None)
    targets = np.concatenate([cells[1:, 1:], cells[1:], cells[:, 1:]], axis=None)
    rows = np.column_stack([sources, targets, costs.ravel()[targets]])[sources.argsort(kind="stable")]
    compiler = pywrapfst.Compiler(acceptor=True, keep_state_numbering=True)
    compiler.write("".join(f"{a:.0f} {b:.0f} 1 {cost!r}\n" for a, b, cost in rows.tolist()) + f"{costs.size - 1}\n")
    fst, problem = compiler.compile(), oracle.Problem(cost_edges=rows)

    distance = pywrapfst.shortestdistance(fst)[-1]
    assert math.isclose(float(distance), -oracle.solve(problem).log_probability, rel_tol=1e-5)
    theirs, solving, building = best_times(
        lambda: pywrapfst.shortestpath(fst), lambda: oracle.solve(problem).path, lambda: oracle.Problem(cost_edges=rows)
    )
    yield ratio_row("the best path of 2 million edges", solving, theirs, "OpenFst's `shortestpath`", 1)
    yield ratio_row("that, with making the problem from an array", solving + building, theirs, "the same", 2)


def _against_torchaudio() -> Iterator[Row]:
    import torch
    from torchaudio.functional import rnnt_loss

    torch.manual_seed(0)
    logits, targets = torch.randn(1, 500, 101, 1024), torch.randint(1023, (1, 100), dtype=torch.int32)
    lengths = torch.tensor([500], dtype=torch.int32), torch.tensor([100], dtype=torch.int32)

    def theirs() -> tuple[float, torch.Tensor]:
        scores = logits.detach().requires_grad_()
        loss = rnnt_loss(scores, targets, *lengths)
        loss.backward()
        return loss.item(), scores.grad

    loss, gradient = theirs()

    def summed() -> None:
        sums = oracle.sum_paths(*oracle.from_rnnt(logits, targets, *lengths))
        assert math.isclose(sums.log_total, -loss, rel_tol=1e-5) and math.isclose(sums.counts["edges"].sum(), 600)

    def checked() -> None:
        oracle.assert_gradients(oracle.from_rnnt(logits, targets, *lengths), scales=-1, logits=gradient)

    summing, checking, yardstick = best_times(summed, checked, theirs, rounds=2)
    yield ratio_row(
        "RNN-T, 500 × 100 × 1,024: the total, and its gradient by each edge", summing, yardstick, "torchaudio", 0.5
    )
    yield ratio_row("that, with torchaudio's gradient by each logit checked", checking, yardstick, "torchaudio", 0.5)


def _ties(dice: np.random.Generator) -> Iterator[Row]:
    tables = dice.random((1000, 1000)), dice.integers(0, 4, (1000, 1000)), np.zeros((1000, 1000))
    random, whole, equal = best_times(*(lambda costs=costs: _warping(costs) for costs in tables), rounds=3)
    yield ratio_row("DTW, 1,000 × 1,000, whole costs from 0 to 3", whole, random, "random costs", 5)
    yield ratio_row("DTW, 1,000 × 1,000, where every path ties", equal, random, "random costs", 20)


def _growth(dice: np.random.Generator) -> Iterator[Row]:
    small, large = dice.random((1000, 1500)), dice.random((10_000, 1500))
    times = best_times(lambda: _warping(large), lambda: _warping(small), rounds=3)
    yield ratio_row("DTW, 45 million edges", *times, "a tenth as many", 13)
    idle, less, more = (peak_bytes([sys.executable, "-c", _WARP, str(rows)]) / 1e6 for rows in (1, 1000, 10_000))
    yield Row(
        "its peak memory, above an idle run's",
        f"{more - idle:.0f} MB",
        f"{less - idle:.0f} MB",
        (more - idle) / (less - idle),
        13,
    )


def graphs() -> Iterator[Row]:
    dice = np.random.default_rng(0)
    costs = dice.random((448, 1500))
    yield _against_librosa(costs)
    yield from _against_openfst(costs)
    yield from _ties(dice)
    yield from _growth(dice)
    yield from _against_torchaudio()
