"""The gradients of a CRF loss and of a CTC loss, by hand, as people write them. Each can be given one fault.

The scores are float32, or bfloat16 numbers held in it. Every sum is in float32.
"""

import numpy as np

F = np.float32
CRF_FAULTS = {  # with the cause that a report must name, if any
    "pair-product": "pair-product",
    "last-move-left-out": "move-left-out",
    "first-move-left-out": "move-left-out",
    "xi-with-earlier-emission": "emission-late",
    "xi-without-emission": "emission-left-out",
    "transition-transposed": "axes-swapped",
    "beta-transposed": None,
    "beta-without-end": None,
    "filtering": "filtering",
    "padding-counted": "padding-counted",
    "negated": "negated",
    "mean-for-sum": "averaged",
    "scale-ignored": "not-scaled",
    "gold-left-out": "path-left-out",
    "gold-moves-overwritten": None,
    "end-at-padded-step": None,
    "best-path": "best-path",
    "three-percent": None,
}
CTC_FAULTS = {
    "label-overwritten": "overwritten",
    "softmax-left-out": "for-log-probabilities",
    "skips-between-repeats": "skips-between-repeats",
    "emission-counted-twice": None,
    "one-frame-late": "emission-late",
    "padding-counted": "padding-counted",
    "must-end-in-blank": None,
    "nan-without-a-path": "zero-over-zero",
    "divided-by-tokens": "averaged",
    "three-percent": None,
}


class bfloat16:
    """Stands for a tensor of that type, which NumPy lacks."""

    is_quantized, dtype = False, "torch.bfloat16"

    def __init__(self, values):
        bits = np.ascontiguousarray(values, F).view(np.uint32)
        self.values = ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).view(F)
        self.values[np.isnan(values)] = np.nan
        self.shape = self.values.shape

    def itself(self):
        return self

    detach = cpu = to_dense = double = resolve_conj = resolve_neg = itself

    def is_floating_point(self):
        return True

    def numpy(self):
        return self.values.astype(np.float64)


def drawn(dice, in_bfloat16, *shape, spread=1.0):
    values = (spread * dice.normal(size=shape)).astype(F)
    return bfloat16(values).values if in_bfloat16 else values


def crf_batch(seed, in_bfloat16):
    dice = np.random.default_rng(seed)
    n_rows, n_steps, n_states = dice.integers(3, 6), dice.integers(8, 30), dice.integers(3, 8)
    lengths = np.append([n_steps, 0], dice.integers(3, n_steps, n_rows - 2))
    tags = dice.integers(n_states, size=(n_rows, n_steps))
    tags[0, :3] = 0  # a move is repeated
    tags[2, -1] = (tags[2, lengths[2] - 1] + 1) % n_states  # padding is not the last real tag again
    tables = {"log_likelihoods": drawn(dice, in_bfloat16, n_rows, n_steps, n_states, spread=2)}
    tables["log_transition"] = drawn(dice, in_bfloat16, n_states, n_states)
    tables["log_start"], tables["log_end"] = drawn(dice, in_bfloat16, 2, n_states)
    return tables, lengths, tags, -dice.uniform(0.2, 0.8, n_rows).astype(F)


def crf_gradients(tables, lengths, tags, scales, fault=None):
    """Of Σ scale × (score of the tags - log total)."""
    moves, start, end = tables["log_transition"], tables["log_start"], tables["log_end"]
    found = {name: np.zeros_like(table) for name, table in tables.items()}
    add = np.maximum if fault == "best-path" else np.logaddexp
    for row, n_steps in enumerate(lengths):
        if not n_steps:
            continue
        n_steps = tags.shape[1] if fault == "padding-counted" else n_steps
        scores, gold = tables["log_likelihoods"][row, :n_steps], tags[row, :n_steps]
        alpha, beta = np.zeros((2, *scores.shape), F)
        alpha[0], beta[-1] = start + scores[0], 0 if fault == "beta-without-end" else end
        for step in range(1, n_steps):
            alpha[step] = add.reduce(alpha[step - 1][:, None] + moves, axis=0) + scores[step]
            onward = scores[-step] + beta[-step]
            beta[-step - 1] = add.reduce((moves.T if fault == "beta-transposed" else moves) + onward, axis=1)
        total = add.reduce(alpha[-1] + end)
        gamma = np.exp(alpha + beta - total)
        entered = {"xi-with-earlier-emission": scores[:-1], "xi-without-emission": 0}.get(fault, scores[1:])
        xi = np.exp(alpha[:-1, :, None] + moves + (entered + beta[1:])[:, None] - total)
        if fault == "best-path":
            gamma, xi = (gamma > 0.9999).astype(F), (xi > 0.9999).astype(F)
        if fault == "pair-product":
            xi = gamma[:-1, :, None] * gamma[1:, None]
        if fault == "filtering":
            gamma = np.exp(alpha - np.logaddexp.reduce(alpha, axis=1, keepdims=True))
        xi = {"last-move-left-out": xi[:-1], "first-move-left-out": xi[1:]}.get(fault, xi)

        used, used_moves = np.eye(len(start), dtype=F)[gold], np.zeros_like(moves)
        np.add.at(used_moves, (gold[:-1], gold[1:]), 1)
        if fault == "gold-moves-overwritten":
            used_moves = np.minimum(used_moves, 1)
        if fault == "gold-left-out":
            used, used_moves = 0 * used, 0 * used_moves
        scale = F(-1) if fault == "scale-ignored" else scales[row]
        found["log_likelihoods"][row, :n_steps] = scale * (used - gamma)
        found["log_transition"] += scale * (used_moves - xi.sum(axis=0))
        found["log_start"] += scale * (used[0] - gamma[0])
        last = np.eye(len(start), dtype=F)[tags[row, -1]] if fault == "end-at-padded-step" else used[-1]
        found["log_end"] += scale * (last - gamma[-1])
    if fault == "transition-transposed":
        found["log_transition"] = found["log_transition"].T
    factor = {"negated": -1, "mean-for-sum": 1 / len(lengths), "three-percent": 1.03}.get(fault, 1)
    return {name: table * F(factor) for name, table in found.items()}


def ctc_batch(seed, in_bfloat16):
    """One transcript has a repeat, one is empty, and one is too long for its frames."""
    dice = np.random.default_rng(seed)
    n_frames, n_labels = dice.integers(12, 40), dice.integers(4, 12)
    logits = drawn(dice, in_bfloat16, 4, n_frames, n_labels, spread=2)
    targets = dice.integers(1, n_labels, (4, 5))
    targets[0, 1] = targets[0, 0]
    return logits, targets, np.array([n_frames, n_frames - 3, 5, 3]), np.array([5, dice.integers(2, 6), 0, 5])


def log_softmax(logits):
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


@np.errstate(all="ignore")
def ctc_gradient(logits, targets, input_lengths, target_lengths, fault=None):
    """Of the summed loss, by the logits."""
    found = np.zeros_like(logits)
    for row, (n_frames, n_tokens) in enumerate(zip(input_lengths, target_lengths, strict=True)):
        log_probs, labels = log_softmax(logits[row, :n_frames]), np.zeros(2 * n_tokens + 1, int)
        labels[1::2] = targets[row, :n_tokens]
        states = np.arange(len(labels))
        jumps = states - states[:, None]
        may_skip = (states % 2 == 1) if fault == "skips-between-repeats" else labels != labels[:, None]
        moves = np.where((jumps == 0) | (jumps == 1) | ((jumps == 2) & may_skip), F(0), F(-np.inf))
        scores = log_probs[:, labels]
        alpha, beta = np.full((2, *scores.shape), -np.inf, F)
        alpha[0, :2], beta[-1, -1 if fault == "must-end-in-blank" else -2 :] = scores[0, :2], 0
        for frame in range(1, n_frames):
            alpha[frame] = np.logaddexp.reduce(alpha[frame - 1][:, None] + moves, axis=0) + scores[frame]
            beta[-frame - 1] = np.logaddexp.reduce(moves + scores[-frame] + beta[-frame], axis=1)
        total = np.logaddexp.reduce(alpha[-1] + beta[-1])
        if total == -np.inf and fault != "nan-without-a-path":
            continue
        gamma = np.exp(alpha + beta + (scores if fault == "emission-counted-twice" else 0) - total)
        counts = np.zeros_like(log_probs)
        if fault == "label-overwritten":
            counts[:, labels] = gamma
        else:
            np.add.at(counts.T, labels, gamma.T)
        if fault == "one-frame-late":
            counts = np.vstack([0 * counts[:1], counts[:-1]])
        found[row, :n_frames] = (0 if fault == "softmax-left-out" else np.exp(log_probs)) - counts
        if fault == "padding-counted":
            found[row, n_frames:] = np.exp(log_softmax(logits[row, n_frames:]))
        if fault == "divided-by-tokens":
            found[row] /= max(n_tokens, 1)
    return found * F(1.03 if fault == "three-percent" else 1)
