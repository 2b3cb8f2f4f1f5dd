"""A decoder with a common slip: it reads the transition matrix as [to][from]. It takes one JSON problem on stdin."""

import json
import sys

problem = json.load(sys.stdin)
states = range(len(problem["start"]))
symbols = [problem["symbols"].index(each) if isinstance(each, str) else each for each in problem["observations"]]

best = [(problem["start"][i] * problem["emission"][i][symbols[0]], [i]) for i in states]
for symbol in symbols[1:]:
    best = [
        max(
            (best[i][0] * problem["transition"][j][i] * problem["emission"][j][symbol], [*best[i][1], j])
            for i in states
        )
        for j in states
    ]
print(*max(best)[1])
