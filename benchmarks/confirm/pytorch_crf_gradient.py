"""pytorch-crf's gradients are NaN if scores of -inf leave a state unreachable, although its loss is right."""

import math

import torch
from torchcrf import CRF

for barred in -1e30, -math.inf:
    crf = CRF(2, batch_first=True)
    crf.start_transitions.data, crf.end_transitions.data = torch.zeros(2), torch.zeros(2)
    crf.transitions.data = torch.tensor([[0, barred], [0, barred]])
    loss = -crf(torch.zeros(1, 2, 2), torch.tensor([[0, 0]]))
    loss.backward()
    print(f"barred with {barred}: loss {loss.item():.3f}, gradient by the start {crf.start_transitions.grad.tolist()}")
