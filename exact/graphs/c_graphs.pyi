from .numpy_graphs import add_up as add_up
from .numpy_graphs import order as order
from .numpy_graphs import sweep as sweep
from .numpy_graphs import walk as walk
