"""Expected counts against hmmlearn, and checking a CTC gradient against torch, which needs the `peers` extra."""

import importlib.util
import tracemalloc
from collections.abc import Iterator

import numpy as np
import workloads
from hmmlearn import _hmmc
from measure import Row, best_times, ratio_row

from hmm_verify import oracle


def _against_hmmlearn(arrays: workloads.Arrays) -> Row:
    """Our time includes building the problem, and hmmlearn's starts from its log likelihoods."""
    start, transition = arrays["start"], arrays["transition"]
    logs = np.log(arrays["emission"].T[arrays["observations"]])

    def theirs() -> np.ndarray:
        alpha, beta = _hmmc.forward_log(start, transition, logs)[1], _hmmc.backward_log(start, transition, logs)
        return np.exp(_hmmc.compute_log_xi_sum(alpha, transition, beta, logs))

    def ours() -> np.ndarray:
        return oracle.sum_paths(oracle.Problem(**arrays)).counts["transition"]

    assert np.allclose(ours(), theirs(), rtol=1e-8, atol=1e-12)
    yardstick = "hmmlearn's forward, backward and ξ sum"
    return ratio_row("`counts`, 100 × 1,000", *best_times(ours, theirs, rounds=3), yardstick, 0.1)


def _memory(n_states: int, n_steps: int) -> Row:
    problem = oracle.Problem(**workloads.categorical(n_states, n_steps))
    tracemalloc.start()
    counts = oracle.sum_paths(problem).counts
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert abs(counts["transition"].sum() - (n_steps - 1)) < 1e-6
    pairs = 8 * n_steps * n_states**2
    what = f"peak memory of `counts`, {n_states} × {n_steps:,}"
    return Row(what, f"{peak / 1e6:.0f} MB", f"its pair posteriors: {pairs / 1e6:,.0f} MB", peak / pairs, 0.05)


def _against_torch(n_rows: int, n_frames: int, n_labels: int, n_tokens: int) -> Row:
    import torch

    torch.manual_seed(0)
    torch.set_num_threads(1)
    logits = torch.randn(n_rows, n_frames, n_labels, requires_grad=True)
    targets = torch.randint(1, n_labels, (n_rows, n_tokens))
    lengths = torch.full((n_rows,), n_frames), torch.full((n_rows,), n_tokens)
    log_probs = logits.detach().log_softmax(dim=2)

    def theirs() -> None:
        logits.grad = None
        torch.nn.functional.ctc_loss(
            logits.log_softmax(2).transpose(0, 1), targets, *lengths, reduction="sum"
        ).backward()

    def ours() -> None:
        oracle.assert_gradients(oracle.from_ctc(log_probs, targets, *lengths), scales=-1, logits=logits.grad)

    their_time, our_time = best_times(theirs, ours, rounds=3)
    what = f"checking a CTC gradient, {n_rows} × {n_frames} frames × {n_labels:,} labels, {n_tokens} tokens"
    return ratio_row(what, our_time, their_time, "torch's forward and backward", 5)


def counts() -> Iterator[Row]:
    yield _against_hmmlearn(workloads.categorical(100, 1000))
    yield _memory(360, 5000)
    if importlib.util.find_spec("torch"):
        yield _against_torch(16, 500, 1024, 100)
        yield _against_torch(16, 500, 1024, 20)
