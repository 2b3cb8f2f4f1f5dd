from .numpy_kernel import count_ties as count_ties
from .numpy_kernel import detours as detours
from .numpy_kernel import follow as follow
from .numpy_kernel import sweep as sweep
from .numpy_kernel import walk as walk
from .numpy_margins import beam as beam
from .numpy_margins import walk_within as walk_within
