"""forced_align stays where it is when advancing ties with skipping a blank, even if both are better."""

import torch
from torchaudio.functional import forced_align

probabilities = torch.tensor([[1 / 3] * 3, [0.498, 0.498, 0.004], [1 / 3] * 3])
(labels,), _ = forced_align(probabilities.log()[None], torch.tensor([[1, 2]]), blank=0)
for name, path in [("forced_align", labels.tolist()), ("a better alignment", [1, 1, 2])]:
    print(f"{name}: {path} has probability {probabilities[range(3), path].prod():.5f}")
