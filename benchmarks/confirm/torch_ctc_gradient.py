"""ctc_loss's gradient by log_probs has the probabilities added to it, and a score of -inf makes it NaN."""

import math

import torch


def loss_of(log_probs: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.ctc_loss(log_probs, torch.tensor([[1]]), [1], [1])


log_probs = torch.tensor([[[0.5, 0.5]]]).log().requires_grad_()
loss_of(log_probs).backward()
print("with one frame and the transcript [1], the loss is -log_probs[1], so its gradient is [0, -1]")
print("ctc_loss:", log_probs.grad.flatten().tolist())

for barred in -1e30, -math.inf:
    logits = torch.tensor([[[barred, 0.0]]], requires_grad=True)
    loss_of(logits.log_softmax(dim=2)).backward()
    print(f"by the logits [{barred}, 0], through a log-softmax:", logits.grad.flatten().tolist())
