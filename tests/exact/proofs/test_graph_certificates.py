"""Schema 2: graphs, arcs and columns."""

import copy
import itertools
import json
import os
import random
from fractions import Fraction

import numpy as np
import pytest
import reference
from graph_problems import Drawn, all_paths, built, hard_graph, ranked_paths
from sparse_problems import sparse_problem

from hmm_verify import oracle
from hmm_verify.exact import checker
from hmm_verify.exact.best import wide
from hmm_verify.exact.graphs import best
from hmm_verify.exact.lattice.ties import TIE_RULES
from hmm_verify.exact.proofs import certificate as proofs
from hmm_verify.exact.proofs import graph_certificate

SEEDS = range(int(os.environ.get("GRAPH_SEEDS", 20)))
RULES = list(reference.ORDERS)
# Written by hand from the documented format. Both cases must be accepted for as long as the product exists.
GRAPH = {
    "tie": "lex-min",
    "path": [0, 1],
    "problem": {"edges": [[0, 1, "1/2", "0"], [1, 2, "1", "-1"], [0, 2, "1/2", "-1"]], "source": 0, "sink": 2},
    "digits": 1,
    "bounds": [["1/2", "-1"], "-10", "0"],
}
ARCS = {
    "tie": "colex-max",
    "path": [0, 1],
    "problem": {
        "start": ["1", "0"],
        "arcs": [[0, 1, "1/2", "0"], [0, 0, "1/2", "0"]],
        "likelihoods": [["1/3"], ["1/5"]],
        "columns": [0, 0],
    },
    "digits": 0,
    "bounds": [["0", ["0", "0"]], ["0", "0"]],
}


def is_accepted(case):
    try:
        checker.check({"schema": 2, "cases": [case]})
    except checker.Rejected:
        return False
    return True


def case_for(drawn, tie):
    graph = built(drawn)
    optima = best.solve(graph)
    return json.loads(json.dumps(graph_certificate.prove(graph, tie, optima and optima.path(TIE_RULES[tie]))))


def drawn_from(problem):
    """An edge of a certificate has a ratio or an exponent, and here never both."""
    edges = [(v, n, q, True) if r == "1" else (v, n, r, False) for v, n, r, q in problem["edges"]]
    return Drawn(0, edges, problem["source"], problem["sink"])


def is_true(case):
    paths = ranked_paths(drawn_from(case["problem"]), case["tie"])
    return case["path"] == (paths[0][1] if paths else None)


def test_schema_2_is_accepted():
    oracle.check({"schema": 2, "cases": [GRAPH, ARCS]})
    assert not is_accepted({**GRAPH, "tie": "lex-max"}) and not is_accepted({**ARCS, "path": [0, 0]})


@pytest.mark.parametrize("is_coarse", [False, True])
def test_every_certificate_is_true_and_accepted(is_coarse, monkeypatch):
    if is_coarse:
        monkeypatch.setattr(wide, "digits_for", lambda _: 0)
    for seed in SEEDS:
        drawn = hard_graph(seed)
        case = case_for(drawn, RULES[seed % 5])
        assert is_accepted(case) and is_true(case), seed
        assert ranked_paths(drawn_from(case["problem"]), "lex-min") == ranked_paths(drawn, "lex-min")


def forgeries(case, dice):
    paths = list(itertools.islice(all_paths(drawn_from(case["problem"])), 8))
    yield from (
        {**case, "path": path} for path in [*paths, None, [], (case["path"] or [0])[:-1], (case["path"] or [])[1:]]
    )
    yield from ({**case, "tie": tie} for tie in RULES)
    for _ in range(12):
        forged = copy.deepcopy(case)
        edge = dice.choice(forged["problem"]["edges"])
        part = 3 if edge[2] == "1" else 2
        nudged = Fraction(edge[part]) * (1 + Fraction(dice.choice([-1, 1]), 10**30))
        edge[part] = dice.choice(["0", "1", "5", str(nudged), str(nudged)])
        if dice.random() < 0.5:  # bounds that are true of the forged problem, under a path that may not be
            drawn = drawn_from(forged["problem"])._replace(n_nodes=len(case["bounds"]))
            forged = {**case_for(drawn, case["tie"]), "path": dice.choice([*paths, None]), "tie": dice.choice(RULES)}
        elif dice.random() < 0.5:
            forged["bounds"] = [dice.choice([["0", "0"], "0", bound, bound]) for bound in case["bounds"]]
            forged["path"] = dice.choice([*paths, None])
        yield forged


def test_whatever_is_still_accepted_is_true():
    outcomes = {True: 0, False: 0}
    for seed in SEEDS[::2]:
        for forged in forgeries(case_for(hard_graph(seed, 5, 8), RULES[seed % 5]), random.Random(seed)):
            outcomes[accepted := is_accepted(forged)] += 1
            assert not accepted or is_true(forged), seed
    assert min(outcomes.values()) > 2 * len(SEEDS)


def test_the_bounds_of_a_path_that_weighs_nothing_prove_nothing():
    problem = {"edges": [[0, 1, "0", "0"], [0, 1, "0", "0"]], "source": 0, "sink": 1}
    case = {**GRAPH, "problem": problem, "bounds": [["0", "0"], "0"]}
    assert [is_accepted({**case, "path": path}) for path in (None, [0], [1], [])] == [True, False, False, False]
    assert not is_accepted({**GRAPH, "path": None, "bounds": [["0", "0"]] * 3})


def with_problem(case, **keys):
    return {**case, "problem": {**case["problem"], **keys}}


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        ({**GRAPH, "path": [2], "tie": "colex-min"}, "bound on node 0 is not 1"),
        ({**GRAPH, "path": [2]}, r"at edge 0, 1/2 \* 1\*e\^\(-1\) < 1 \* 1/2\*e\^\(-1\) is false"),
        ({**GRAPH, "path": [1]}, "edge 1 does not continue the path"),
        ({**GRAPH, "path": [0]}, "does not reach node 2"),
        ({**GRAPH, "path": [0, 3]}, "the path is out of range"),
        ({**GRAPH, "bounds": ["0", "-10", "0"]}, "edge 0 of the path does not make up the bound on node 0"),
        ({**GRAPH, "bounds": GRAPH["bounds"][:2]}, "a row of bounds"),
        ({key: GRAPH[key] for key in ("tie", "path", "problem")}, "a row of bounds"),
        (with_problem(GRAPH, sink=10**15), "a row of bounds"),
        (with_problem(GRAPH, sink=-1), "the source or the sink"),
        (with_problem(GRAPH, edges=[[0, 1, "1"]]), "an edge"),
        (with_problem(GRAPH, edges=[[0, True, "1", "0"]]), "an edge"),
        (with_problem(GRAPH, labels=[]), "start"),
        (with_problem(ARCS, arcs=[[0, 1, "1/2", "0"], [0, 1, "1", "0"]]), "a move is repeated"),
        (with_problem(ARCS, arcs=[[0, 2, "1/2", "0"]]), "an edge is out of range"),
        (with_problem(ARCS, arcs=[[0, 0, "1/2", "0"]]), "the path has weight 0"),
        (with_problem(ARCS, transition=[["1", "1"]] * 2), "doubled"),
        (with_problem(ARCS, columns=[0, 1]), "columns is out of range"),
        (with_problem(ARCS, likelihoods=[["1", "1"], ["1"]]), "differ in length"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_rejected(case, reason):
    with pytest.raises(oracle.CertificateError, match=reason):
        oracle.check({"schema": 2, "cases": [case]})


@pytest.mark.filterwarnings("ignore:no path is possible", "ignore:.*sums to")
def test_a_sparse_problems_certificate_and_its_dense_twins_serve_each_other():
    for seed in SEEDS[::3]:
        sparse, dense = (oracle.Problem(**tables) for tables in sparse_problem(seed))
        listed, written_out = (oracle.certify(problem, RULES[seed % 5]) for problem in (sparse, dense))
        assert (written_out["schema"], listed["cases"][0]["path"]) == (1, written_out["cases"][0]["path"])
        oracle.check(written_out, sparse)
        oracle.check(listed, dense)
        for path in np.random.default_rng(seed).integers(sparse.n_states, size=(5, sparse.n_steps)).tolist():
            assert is_accepted({**listed["cases"][0], "path": path}) == (path == listed["cases"][0]["path"])


def test_an_alignment_is_not_written_out():
    logs = -np.random.default_rng(0).integers(9, size=(3, 500))
    certificate = oracle.certify(*oracle.from_ctc(logs, [7, 400]))
    problem = certificate["cases"][0]["problem"]
    assert (certificate["schema"], problem["columns"], len(problem["arcs"])) == (2, [0, 1, 0, 2, 0], 10)
    assert problem["log_likelihoods"] == logs[:, [0, 7, 400]].astype(str).tolist()


def test_a_graphs_certificate_has_a_size_limit(monkeypatch):
    chain = Drawn(41, [(node, node + 1, "1e-50", False) for node in range(40)], 0, 40)
    for most in 100, 10_000:
        monkeypatch.setattr(proofs, "MOST_CHARACTERS", most)
        with pytest.raises(proofs.TooLarge):
            case_for(chain, "lex-min")


def test_states_may_have_few_arcs_or_none():
    arcs = [[0, 1, 1], [1, 0, 1], [1, 1, 1], [1, 2, 9], [2, 0, 9], [2, 3, 1]]
    problem = oracle.Problem(start=[1, 0, 0, 0], arcs=arcs, likelihoods=np.ones((5, 4)))
    (case,) = oracle.certify(problem)["cases"]
    assert is_accepted(case) and case["path"] == [0, 1, 1, 2, 0]  # the least of the two that weigh 81
    assert [bounds[3] for bounds in case["bounds"][:-1]] == [["0", "0"]] * 4


def test_a_long_way_round_that_ties_gets_exact_bounds(monkeypatch):
    """Each of its 40 logs is rounded up by nearly a half, so its rounded bound is far above the short way's."""
    monkeypatch.setattr(wide, "digits_for", lambda _: 0)
    edges = [(0, 41, "20.4", True), (41, 40, "0", True), *((node, node + 1, "0.51", True) for node in range(40))]
    assert is_accepted(case_for(Drawn(42, edges, 0, 40), "lex-min"))
