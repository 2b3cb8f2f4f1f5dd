"""Two faults and one limit of AllenNLP's CRF."""

import math

import torch
from allennlp_light.modules.conditional_random_field import ConditionalRandomField
from allennlp_light.nn.util import viterbi_decode


def crf_with(start: list[float]) -> ConditionalRandomField:
    crf = ConditionalRandomField(len(start))
    for table in crf.transitions, crf.end_transitions:
        table.data.zero_()
    crf.start_transitions.data = torch.tensor(start)
    return crf


scores, moves = torch.tensor([[0, 0.9], [0, 0]]), torch.tensor([[0.0, 0], [2, 0]])
for name, options in [("no start weights", {}), ("start weights of 0", {"allowed_start_transitions": torch.zeros(2)})]:
    paths = torch.tensor(viterbi_decode(scores, moves, top_k=3, **options)[0]).tolist()
    worth = [round((scores[0, first] + moves[first, last] + scores[1, last]).item(), 1) for first, last in paths]
    print(f"viterbi_decode, {name}: {paths}, whose scores are {worth}")

log_likelihood = crf_with([-math.inf, 0.0])(torch.zeros(1, 2, 2), torch.tensor([[1, 1]]))
print(f"one of two equal paths, with a start weight of -inf: {log_likelihood.item()}, not {math.log(0.5):.3f}")

print("viterbi_tags, on the only tag with a score of -1e6:", crf_with([0.0]).viterbi_tags(torch.tensor([[[-1e6]]])))
