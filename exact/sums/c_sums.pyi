from .numpy_sums import marginals as marginals
from .numpy_sums import sweep as sweep
