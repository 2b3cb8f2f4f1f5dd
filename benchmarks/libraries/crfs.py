"""Linear-chain and semi-Markov CRFs."""

from typing import Any

import numpy as np

from hmm_verify.oracle import Case

from .target import TOP, for_each_task, target


def pytorch_crf(case: Case, task: str) -> Any:
    """Its log likelihood is a path's score less the normaliser, so it has no value where that path is impossible."""
    import torch
    from torchcrf import CRF

    crf = _with_scores(CRF(len(case.log_start), batch_first=True), case)
    scores, mask = torch.tensor(case.log_likelihoods, requires_grad=True), torch.tensor(case.mask)
    if task == "path":
        return crf.decode(scores, mask)
    return _totals_or_gradients(crf._compute_normalizer(scores.transpose(0, 1), mask.T), crf, scores, case)


def allennlp(case: Case, task: str) -> Any:
    import torch
    from allennlp_light.modules.conditional_random_field import ConditionalRandomField

    crf = _with_scores(ConditionalRandomField(len(case.log_start)), case)
    scores, mask = torch.tensor(case.log_likelihoods, requires_grad=True), torch.tensor(case.mask)
    if task == "path":
        return crf.viterbi_tags(scores, mask)
    return _totals_or_gradients(crf._input_likelihood(scores, crf.transitions, mask), crf, scores, case)


def allennlp_top(case: Case) -> Any:
    import torch
    from allennlp_light.nn.util import viterbi_decode

    rows, moves, start, end = map(
        torch.tensor, (case.log_likelihoods, case.log_transition, case.log_start, case.log_end)
    )
    paths, _ = viterbi_decode(rows, moves, allowed_start_transitions=start, allowed_end_transitions=end, top_k=TOP)
    return paths


def _with_scores(crf: Any, case: Case) -> Any:
    import torch

    crf.start_transitions.data = torch.tensor(case.log_start)
    crf.transitions.data = torch.tensor(case.log_transition)
    crf.end_transitions.data = torch.tensor(case.log_end)
    return crf


def _totals_or_gradients(log_totals: Any, crf: Any, scores: Any, case: Case) -> Any:
    import torch

    if case.scales is None:
        return log_totals.detach()
    tables = {
        "log_likelihoods": scores,
        "log_start": crf.start_transitions,
        "log_transition": crf.transitions,
        "log_end": crf.end_transitions,
    }
    gradients = torch.autograd.grad(log_totals, [*tables.values()], torch.tensor(case.scales), materialize_grads=True)
    return dict(zip(tables, gradients, strict=True))


def linear_chain(case: Case, task: str) -> Any:
    """It scores only moves, as [to][from]. So each step's move carries the step before, and one more move is added."""
    import torch
    from torch_struct import LinearChain, LogSemiring, MaxSemiring

    n_steps, n_states = case.log_likelihoods.shape
    moves = np.tile(case.log_transition.T, (n_steps, 1, 1))
    moves[-1] = case.log_end
    moves += case.log_likelihoods[:, None, :]
    moves[0] += case.log_start
    potentials = torch.tensor(moves)[None]
    if task == "log-total":
        return LinearChain(LogSemiring).sum(potentials)[0].detach() - np.log(n_states)
    marginals = LinearChain(MaxSemiring if task == "path" else LogSemiring).marginals(potentials)[0].sum(dim=1).detach()
    return marginals.argmax(dim=1) if task == "path" else marginals


def semi_markov(case: Case, task: str) -> Any:
    """It scores a segment with the move into it, as [first step][length][state][state before].

    So the first segment follows any state, which counts each path once for each state. Its lengths count the places
    between steps, of which there is one more, and some row must fill the table.
    """
    import torch
    from torch_struct import LogSemiring, MaxSemiring, SemiMarkov

    is_batch = case.mask is not None
    segments = case.log_segments[:, : case.lengths.max()] if is_batch else case.log_segments[None]
    lengths = case.lengths if is_batch else np.array([len(case.log_segments)])
    n_rows, n_steps, longest, n_states = segments.shape

    potentials = np.zeros((n_rows, n_steps, longest + 1, n_states, n_states), segments.dtype)
    potentials[:, :, 1:] = segments[..., None]
    potentials[:, 0] += case.log_start[:, None]
    potentials[:, 1:] += case.log_transition.T
    is_last = np.arange(n_steps)[:, None] + np.arange(longest + 1) == lengths[:, None, None]
    potentials[is_last] += case.log_end[:, None]

    arguments = torch.tensor(potentials), torch.tensor(lengths + 1)
    if task == "log-total":
        answers = SemiMarkov(LogSemiring).sum(*arguments).detach() - np.log(n_states)
    else:
        chosen = [row.nonzero().tolist() for row in SemiMarkov(MaxSemiring).marginals(*arguments)]
        answers = [[(first, first + length, state) for first, length, state, _ in row] for row in chosen]
    return answers if is_batch else answers[0]


CRF = {"model": "crf", "dtype": "float32"}
SEGMENTS = {"model": "segments", "states": 2, "exclude": ["long-segment"]}  # its memory is cubic in states × lengths

TARGETS = [
    *for_each_task("pytorch-crf", "decode", pytorch_crf, ["path"], **CRF, batch="right"),
    *for_each_task("pytorch-crf", "normaliser", pytorch_crf, ["log-total", "gradients"], **CRF, batch="right"),
    *for_each_task("allennlp-light", "viterbi_tags", allennlp, ["path"], **CRF, batch="right"),
    *for_each_task("allennlp-light", "normaliser", allennlp, ["log-total", "gradients"], **CRF, batch="right"),
    target("allennlp-light", "viterbi_decode", allennlp_top, **CRF, top=TOP),
    *for_each_task("torch-struct", "LinearChain", linear_chain, ["path", "log-total", "posteriors"], **CRF, states=3),
    *for_each_task("torch-struct", "SemiMarkov", semi_markov, ["path", "log-total"], **SEGMENTS),
    *for_each_task("torch-struct", "SemiMarkov", semi_markov, ["path", "log-total"], **SEGMENTS, batch="right"),
]
