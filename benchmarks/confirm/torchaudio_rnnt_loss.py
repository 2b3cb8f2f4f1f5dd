"""rnnt_loss is NaN if logits of -inf leave a node with no way on, and its gradient if one has no way in."""

import math

import torch
from torchaudio.functional import rnnt_loss

BLANK, TOKEN = 0, 1
targets = torch.tensor([[TOKEN]], dtype=torch.int32)
lengths = torch.tensor([3], dtype=torch.int32), torch.tensor([1], dtype=torch.int32)

for mask in -1e30, -math.inf:
    logits = torch.zeros(1, 3, 2, 3)  # frames × (tokens + 1) × labels
    logits[0, 1, 0, [BLANK, TOKEN]] = mask  # so the token must come in frame 0
    loss = rnnt_loss(logits, targets, *lengths, blank=BLANK)
    print(f"masked with {mask}: {loss.item():.3f}; the one path has a loss of 4 log 3 = {4 * math.log(3):.3f}")

    logits = torch.zeros(1, 3, 2, 2)
    logits[0, :2, 0, TOKEN] = mask  # so the token must come in frame 2
    rnnt_loss(logits.requires_grad_(), targets, *lengths, blank=BLANK).backward()
    print("  the gradient at a node that cannot be reached:", logits.grad[0, 1, 1].tolist())
