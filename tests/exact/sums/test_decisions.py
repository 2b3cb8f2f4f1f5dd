"""A decision about sums must be right even if every approximation is off by all that its bound allows."""

import itertools
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import reference

from hmm_verify import oracle
from hmm_verify.exact.arithmetic.weight import ZERO, Weight
from hmm_verify.exact.lattice.ties import TIE_RULES
from hmm_verify.exact.sums import decisions
from hmm_verify.exact.sums.decisions import Lead, Range
from hmm_verify.exact.sums.floats import TINY, Enclosure, Estimate
from hmm_verify.exact.sums.path_sums import PathSums

NEARLY = Fraction(999, 1000)
PLACES = [3, 7, 17, 20, 29, 30, 31, 32, 33, 200, 298, 299, 300, 301, 302, 400]
GAPS = [Fraction(0), *(Fraction(sign * digit, 10**places) for places in PLACES for digit in (1, 5) for sign in (1, -1))]
PROMISED = Fraction(3, 10**300)  # without exact numbers, a smaller difference may be missed
LEANS = [(1, -1, 0), (-1, 1, 0)]
METHODS = ["integers", "terms", "no exact numbers"]


def one_step(weights):
    return oracle.Problem(start=weights, transition=np.eye(len(weights)), likelihoods=[[1] * len(weights)])._trellis


class Misleading(PathSums):
    """One step with these posteriors. Each column's approximations lean the way that `leans` says."""

    def __init__(self, shares, leans, method, error=1e-6):
        super().__init__(one_step(shares))
        self.true, self.leans, self.method, self.error = shares, leans, method, error
        self.integers_are_cheap = method == "integers"

    def rough_marginals(self, smoothed):
        assert smoothed
        row = []
        for share, lean in zip(self.true, self.leans, strict=True):
            off = (share + lean * NEARLY * Fraction(TINY)) / (1 - lean * NEARLY * Fraction(self.error))
            row.append(max(float(off), 0))
        return Estimate(np.array([row]), self.error)

    def precise_marginals(self, smoothed, steps, digits):
        assert smoothed
        leaning = (share + lean * NEARLY / 10**digits for share, lean in zip(self.true, self.leans, strict=True))
        return {0: [Decimal(f"{max(round(share * 10**500), 0)}e-500") for share in leaning]}

    def exact_marginals(self, smoothed, steps):
        assert smoothed
        if self.method == "no exact numbers":
            return None
        scale = math.lcm(*(share.denominator for share in self.true))
        return {0: [int(share * scale) for share in self.true]}


def is_decidable(gap, method):
    return method != "no exact numbers" or not 0 < abs(gap) < PROMISED


def with_rest(first, second):
    return [first, second, 1 - first - second]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("share", [Fraction(0), Fraction(1, 10**25), Fraction(3, 7), Fraction(1, 2), Fraction(1)])
def test_a_claim_is_false_exactly_if_the_share_is_outside_it(method, share):
    ends = [share + gap for gap in GAPS if is_decidable(gap, method)]
    claims = [Range(0, 0, *pair) for end in ends for pair in [(end, end), (end, Fraction(2)), (Fraction(-1), end)]]
    false = sorted(claim for claim in claims if not claim.low <= share <= claim.high)
    for leans in LEANS:
        assert decisions.outside(Misleading(with_rest(share, Fraction(0)), leans, method), True, claims) == false


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("error", [1e-6, 2.0**-52])
@pytest.mark.parametrize(
    ("behind", "factor", "margin"),
    [("3/7", "1", "0"), ("1/9", "4/3", "2/7"), ("1/99", "70", "0"), ("1e-22", "70", "0"), ("1e-22", "1", "0")],
)
def test_a_lead_is_excessive_exactly_if_it_is_past_its_limit(method, error, behind, factor, margin):
    behind, lead = Fraction(behind), Lead(Fraction(factor), Fraction(margin))
    steps, columns = np.array([0]), (np.array([0]), np.array([1]))
    for gap, leans in itertools.product(GAPS, LEANS):
        ahead = lead.factor * behind + lead.margin + gap
        if ahead >= 0 and is_decidable(gap / lead.factor, method):
            sums = Misleading(with_rest(ahead, behind), leans, method, error)
            assert len(decisions.excessive(sums, steps, *columns, lead)) == (gap > 0), gap


def test_no_lead_is_past_a_margin_that_floats_cannot_hold():
    lead, first = Lead(Fraction(1), Fraction(10**400)), np.array([0])
    assert not len(decisions.excessive(PathSums(one_step([1, 0])), first, first, np.array([1]), lead))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("error", [1e-6, 2.0**-52])
@pytest.mark.parametrize("share", [Fraction(3, 7), Fraction(2, 5)])
def test_the_leaders_are_exactly_the_largest(monkeypatch, method, error, share):
    monkeypatch.setattr(decisions, "twin_classes", lambda trellis: np.arange(3))
    for gap, leans in itertools.product(GAPS, LEANS):
        if is_decidable(gap, method):
            shares = with_rest(share + gap, share)
            leaders = decisions.leaders(Misleading(shares, leans, method, error))
            assert leaders.least.tolist() == [shares.index(max(shares))], gap
            assert leaders.is_best.tolist() == [[gap >= 0, gap <= 0, False]], gap
            assert bool(leaders.unproved) == (gap == 0 and method == "no exact numbers")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("lean", [1, -1])
def test_a_claim_is_too_far_exactly_if_it_is_past_its_reach(method, lean):
    truth, reach = Fraction(3, 7), Fraction(1, 9)
    gaps = [gap for gap in GAPS if is_decidable(gap, method)]

    def truths_to(digits):
        if digits is None:
            return None if method == "no exact numbers" else [truth] * len(gaps)
        return [truth + lean * NEARLY / 10**digits] * len(gaps)

    claims = [truth + reach + gap for gap in gaps]
    assert decisions.too_far(claims, reach, truths_to, method == "integers") == [gap > 0 for gap in gaps]


class MisleadingTotal(PathSums):
    """The total is e^log, and each enclosure has it at one end."""

    def __init__(self, log, lean, has_exact):
        super().__init__(oracle.Problem(log_start=[log], transition=[[1]], likelihoods=[[1]])._trellis)
        self.true, self.lean, self.has_exact = log, lean, has_exact

    @property
    def rough_log(self):
        return self.log_to(6)

    def log_to(self, digits):
        radius = Fraction(1, 2 * 10**digits)
        return Enclosure(self.true + self.lean * radius, radius)

    def exact_total(self):
        return super().exact_total() if self.has_exact else None


@pytest.mark.parametrize("has_exact", [True, False])
@pytest.mark.parametrize("log", [Fraction(-3, 7), Fraction(3, 7), Fraction(0)])
def test_the_total_is_compared_rightly(log, has_exact):
    for lean in 1, -1:
        sums = MisleadingTotal(log, lean, has_exact)
        for gap in GAPS:
            if has_exact or is_decidable(gap, "no exact numbers"):
                assert decisions.compare_total(sums, Weight(Fraction(1), log - gap)) == np.sign(gap), gap


def test_comparisons_with_a_total_or_a_weight_of_0():
    nothing, half = PathSums(one_step([0])), PathSums(one_step(["1/2"]))
    pairs = (nothing, ZERO), (nothing, Weight(Fraction(1, 2))), (half, ZERO)
    assert [decisions.compare_total(*pair) for pair in pairs] == [0, -1, 1]


def test_each_rule_picks_among_tied_leaders():
    best = [[0, 1, 2], [1], [0, 2], [0, 1, 2]]
    leaders = decisions.Leaders(np.array([np.isin(range(3), row) for row in best]), unproved=[])
    for name, rule in TIE_RULES.items():
        assert leaders.path(rule).tolist() == min(map(list, itertools.product(*best)), key=reference.ORDERS[name])
    assert leaders.tied_steps.tolist() == [0, 2, 3]
    assert leaders.misses(np.array([2, 0, 1, 0])).tolist() == [1, 2]
