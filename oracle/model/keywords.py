"""The keywords that describe a problem, in Python, JSON and npz alike."""

TABLES = ("start", "transition", "arcs", "emission", "likelihoods", "end")
EDGE_TABLES = ("edges", "log_edges", "cost_edges")
GRAPH_KEYS = ("source", "sink", "note", "tie", "tolerance", "precision")  # all that may go with one of those

KEYS = (
    *TABLES,
    *(f"log_{name}" for name in TABLES),
    *("observations", "base", "missing", "columns", "targets", "blank", "silent", "states", "symbols"),
    *EDGE_TABLES,
    *GRAPH_KEYS,
)

FROM_ZERO = ("arcs", "log_arcs", "columns", "targets", "blank")  # they hold indices, which no `base` shifts
IN_PLACE_OF_MOVES = ("targets",)  # each makes a trellis of its own, whose only table is the likelihoods
