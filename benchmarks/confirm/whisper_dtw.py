"""Whisper's DTW takes the worst of three moves when the other two tie. transformers has the same loop."""

import numpy as np
import torch
from transformers.models.whisper.generation_whisper import _dynamic_time_warping
from whisper.timing import dtw

costs = np.array([[0.0, 0.0], [1.0, 0.0]])
print("costs:", costs.tolist(), "- the diagonal path costs 0")
for name, (rows, columns) in [("whisper", dtw(torch.tensor(costs))), ("transformers", _dynamic_time_warping(costs))]:
    print(f"{name}: the path {np.column_stack([rows, columns]).tolist()} costs {costs[rows, columns].sum()}")
