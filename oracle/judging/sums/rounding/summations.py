"""The two ways in which correct solvers add up weights that are given as logs, in any float type."""

from collections.abc import Callable

import numpy as np

from hmm_verify.exact.base.arrays import Array, Ints

from ....model.policy import UNIT_ROUNDOFF

Fit = Callable[[Array], Array]  # rounds to a float type


def work_of(n_terms: int, most_in_a_sum: int) -> int:
    """Of adding up one set of Groups, in additions of two logs. A call to NumPy is worth about 200."""
    return n_terms + 200 * (most_in_a_sum + 10)


class Groups:
    """The sums that some terms are added to. Those of one sum must stand together, and `owners` must ascend."""

    def __init__(self, owners: Ints) -> None:
        self.owners, self._starts, self._sizes = np.unique(owners, return_index=True, return_counts=True)

    def shifted_sums(self, terms: Array, fit: Fit) -> Array:
        """logsumexp, which takes off the largest term and adds it back."""
        tops = np.nan_to_num(np.maximum.reduceat(terms, self._starts), neginf=0)
        sums = np.add.reduceat(np.exp(fit(terms - tops.repeat(self._sizes))), self._starts)
        return fit(fit(np.log(fit(sums))) + tops)

    def chained_sums(self, terms: Array, fit: Fit) -> Array:
        """logaddexp, one term at a time. The largest go first, which is the order in which most small ones are lost."""
        if self._sizes.min() == self._sizes.max():  # this is only faster
            terms = -np.sort(-terms.reshape(len(self._sizes), -1)).ravel()
        else:
            terms = terms[np.lexsort((-terms, self._starts.repeat(self._sizes)))]
        sums, unfinished = terms[self._starts], np.arange(len(self._starts))
        for rank in range(1, int(self._sizes.max())):
            unfinished = unfinished[self._sizes[unfinished] > rank]
            sums[unfinished] = fit(np.logaddexp(sums[unfinished], terms[self._starts[unfinished] + rank]))
        return sums


Summation = Callable[[Groups, Array, Fit], Array]
SUMMATIONS: list[Summation] = [Groups.shifted_sums, Groups.chained_sums]


def fit_to(float_type: str) -> Fit:
    """A half type is float32 with fewer digits. Its narrow range is not imitated, as overflow is no rounding."""
    if float_type in ("float32", "float64"):
        return lambda values: values.astype(float_type, copy=False)
    scale = np.float32(1 / UNIT_ROUNDOFF[float_type])

    def fit(values: Array) -> Array:
        mantissas, exponents = np.frexp(values.astype(np.float32, copy=False))
        fitted: Array = np.ldexp(np.rint(mantissas * scale) / scale, exponents)
        return fitted

    return fit
