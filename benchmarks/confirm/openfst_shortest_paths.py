"""Asked for more paths than are possible, OpenFst also returns those through an arc of infinite cost."""

import pynini

fst = pynini.Fst()
fst.add_states(2)
fst.set_start(0)
fst.set_final(1)
for label, cost in [(1, "0"), (2, "Infinity")]:
    fst.add_arc(0, pynini.Arc(label, label, pynini.Weight("tropical", cost), 1))

print(
    "the costs of the 3 best paths:", [float(cost) for cost in pynini.shortestpath(fst, nshortest=3).paths().weights()]
)
