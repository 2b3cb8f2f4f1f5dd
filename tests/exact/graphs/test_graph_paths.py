"""The best paths of a graph, against enumeration and against the engine for chains."""

import itertools
import math
import os
import random
from fractions import Fraction

import numpy as np
import pytest
from graph_problems import Drawn, all_paths, built, grid, hard_graph, ranked_paths, weight
from problems import hard_problem
from reference import NOTHING, ORDERS, size, terms

from hmm_verify import oracle
from hmm_verify.exact.graphs import best, floats, losses, ranked, reference
from hmm_verify.exact.graphs.network import Cycle
from hmm_verify.exact.graphs.spelling import SILENT, best_spelling
from hmm_verify.exact.lattice.ties import TIE_RULES

SEEDS = range(int(os.environ.get("GRAPH_SEEDS", 20)))
LEX_MIN = TIE_RULES["lex-min"]


def listed(paths):
    return [path.tolist() for path in paths]


def check_against_enumeration(drawn, solver, ranker, rules):
    graph = built(drawn)
    optima = solver.solve(graph)
    for name in rules:
        rule, expected = TIE_RULES[name], ranked_paths(drawn, name)
        winners = [path for own, path in expected if own == expected[0][0]]
        for count in 2, 3, 1000:
            assert listed(ranker.best_paths(graph, count, rule)) == [path for _, path in expected[:count]]
        second = ranker.runner_up(graph, rule)
        assert listed([] if second is None else [second]) == [path for _, path in expected[len(winners) :][:1]]
        assert (optima is None) == (not winners)
        if winners:
            assert (listed(optima.paths(rule)), optima.path(rule).tolist()) == (winners, winners[0])
            assert (optima.count, optima.is_tied) == (len(winners), len(winners) > 1)
            found = graph.factors(optima.path(rule)).weight
            assert (found.ratio, found.exponent) == expected[0][0]
    for path in itertools.islice(all_paths(drawn), 4 if winners else 0):
        assert (np.array(path) in optima) == (path in winners)
        nearest = min(winners, key=lambda other: (-len(set(other) & set(path)), other))
        assert optima.closest(np.array(path)).tolist() == nearest


def test_the_engine_gives_what_enumeration_does(kernel):
    for seed in SEEDS:
        check_against_enumeration(hard_graph(seed), best, ranked, random.Random(seed).sample(list(ORDERS), 2))


def test_so_does_the_textbook():
    for seed in SEEDS[::2]:
        check_against_enumeration(hard_graph(seed), reference, reference, random.Random(seed).sample(list(ORDERS), 2))


def test_ratios_serve_for_logs_too(monkeypatch):
    monkeypatch.setattr(losses, "_FEW_CHOICES", math.inf)
    for seed in SEEDS[::2]:
        check_against_enumeration(hard_graph(seed), best, ranked, ["hmmlearn"])


def chain_as_graph(tables):
    """A move is two edges, its transition and then its likelihood. Also gives the state that each edge enters."""
    (n_states, n_steps), edges = size(tables), []
    nodes = {"source": 0, "sink": 1}

    def add(first, last, term, state=None):
        value, is_log = (term[1], True) if term[1] else (term[0], False)
        edges.append((nodes.setdefault(first, len(nodes)), nodes.setdefault(last, len(nodes)), value, is_log, state))

    def term(path, index):
        return list(terms(tables, path + [0] * (n_steps - len(path))))[index]

    for step, j in itertools.product(range(n_steps), range(n_states)):
        for i in range(n_states if step else 1):
            add((step - 1, i) if step else "source", ("into", step, j), term([i] * step + [j], 2 * step))
        add(("into", step, j), (step, j), term([j] * (step + 1), 2 * step + 1), j)
    for i in range(n_states):
        has_end = "end" in tables or "log_end" in tables
        add((n_steps - 1, i), "sink", term([i] * n_steps, -1) if has_end else (Fraction(1), 0))
    return len(nodes), edges


@pytest.mark.filterwarnings("ignore:no path is possible")
def test_a_chain_written_as_a_graph_gives_the_chains_results():
    for seed in SEEDS:
        tables, name = hard_problem(seed), list(ORDERS)[seed % 5]
        n_nodes, edges = chain_as_graph(tables)
        graph = built(Drawn(n_nodes, [edge[:4] for edge in edges], 0, 1))
        solution, optima = oracle.solve(oracle.Problem(**tables), tie=name), best.solve(graph)
        assert (optima is not None) == bool(solution.weight)
        if optima:
            found = [[edges[edge][4] for edge in path[1::2]] for path in optima.paths(TIE_RULES[name])]
            assert found == [list(path) for path in solution.paths()]
            assert graph.factors(optima.path(LEX_MIN)).weight == solution.weight


def test_the_float_solver_is_right_where_floats_are_exact(kernel):
    for seed in SEEDS[::2]:
        drawn, dice, name = hard_graph(seed), random.Random(seed), list(ORDERS)[seed % 5]
        drawn = drawn._replace(
            edges=[(*edge[:2], dice.choice([0.0, -1.0, 2.0, -math.inf]), True) for edge in drawn.edges]
        )
        graph, expected = built(drawn), [path for _, path in ranked_paths(drawn, name)]
        found = floats.solve(graph, TIE_RULES[name])
        assert listed([] if found is None else [found]) == expected[:1]
        assert listed(floats.best_paths(graph, 5, TIE_RULES[name])) == expected[:5]


def test_the_float_solver_is_misled_where_the_engine_is_not():
    graph = built(Drawn(3, [(0, 1, -0.25, True), (0, 1, -0.125, True), (1, 2, -1e30, True)], 0, 2))
    assert (floats.solve(graph, LEX_MIN).tolist(), best.solve(graph).path(LEX_MIN).tolist()) == ([0, 2], [1, 2])


def test_the_best_path_that_spells_an_answer(kernel):
    for seed in SEEDS:
        drawn, dice, name = hard_graph(seed), random.Random(seed), list(ORDERS)[seed % 5]
        graph, labels = built(drawn), [dice.choice([SILENT, 0, 0, 1]) for _ in drawn.edges]
        spelt = {tuple(path): [labels[edge] for edge in path if labels[edge] != SILENT] for path in all_paths(drawn)}
        for answer in [], [0], [0, 1], [0, 0, 0], *list(spelt.values())[:2]:
            found = best_spelling(graph, np.array(labels), np.array(answer, np.int64), TIE_RULES[name])
            assert found.is_whole == (answer in spelt.values())
            assert [labels[edge] for edge in found.path if labels[edge] != SILENT] == answer[: found.n_labels]
            longer = answer[: found.n_labels + 1]
            assert found.n_labels == len(answer) or all(other[: len(longer)] != longer for other in spelt.values())
            possible = [path for _, path in ranked_paths(drawn, name) if spelt[tuple(path)] == answer]
            if possible:
                assert found.path.tolist() == possible[0]
            elif found.is_whole:
                assert tuple(found.path) in spelt and weight(drawn, found.path) == NOTHING


def test_a_cycle_is_found_and_named(kernel):
    for seed in SEEDS:
        dice = random.Random(seed)
        ends = [(dice.randrange(6), dice.randrange(6)) for _ in range(dice.randint(1, 6))]
        graph = built(Drawn(6, [(*pair, 1.0, False) for pair in ends], 0, 5))
        reach = np.zeros((6, 6), int)
        reach[graph.sources, graph.targets] = 1
        if np.linalg.matrix_power(reach, 6).any():
            with pytest.raises(Cycle) as raised:
                _ = graph.network
            cycle = np.array(raised.value.edges)
            assert graph.targets[cycle].tolist() == graph.sources[np.roll(cycle, -1)].tolist()
        else:
            order = [ends[number] for number in graph.network.numbers]
            assert sorted(order) == sorted(ends)
            assert all(later[1] != earlier[0] for earlier, later in itertools.combinations(order, 2))


def delannoy(n):
    return sum(math.comb(n, k) ** 2 * 2**k for k in range(n + 1))


@pytest.mark.parametrize("log", [0.0, -0.1])
def test_a_flood_of_ties_is_counted(kernel, log):
    """With no costs every warping ties. With equal gains, all that take no diagonal step do."""
    optima = best.solve(grid(np.full((41, 41), -log)))
    assert optima.count == (math.comb(80, 40) if log else delannoy(40))


def test_a_long_count_is_shown_by_its_leading_digits(kernel):
    rough = best.solve(grid(np.zeros((71, 71)))).rough_count
    assert rough != delannoy(70) and float(rough) == pytest.approx(delannoy(70), rel=1e-12)


@pytest.mark.parametrize("masked_rows", [[0], [9], [19], [3, 4, 15]])
def test_masks_that_no_path_avoids_hide_nothing(kernel, masked_rows):
    logs = -np.random.default_rng(0).random((20, 20))
    logs[masked_rows] = -1e30
    graph = grid(logs)
    assert listed(best.solve(graph).paths(LEX_MIN)) == listed(reference.solve(graph).paths(LEX_MIN))
    assert listed(ranked.best_paths(graph, 3, LEX_MIN)) == listed(reference.best_paths(graph, 3, LEX_MIN))


def test_floats_leave_one_path_of_an_ordinary_problem(kernel):
    graph = grid(-np.random.default_rng(1).random((60, 60)))
    assert graph.network.best_part(graph.network.by_place(graph.logs), best.ERROR).is_one_path


def test_a_path_that_is_far_behind_for_long_still_ties(kernel):
    """The same 600 weights in opposite orders, so the two float sums differ."""
    values = sorted(f"{number}/1000" for number in range(300, 900))
    edges = []
    for first, weights in (2, values), (601, values[::-1]):
        nodes = [0, *range(first, first + 599), 1]
        edges += [(*pair, value, False) for pair, value in zip(itertools.pairwise(nodes), weights, strict=True)]
    assert best.solve(built(Drawn(1200, edges, 0, 1))).count == 2


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("parts", "winner"), [((3, -2), [0]), ((3, -1), [0]), ((4, -1), [1, 2]), ((2, 1), [1, 2])])
def test_logs_beyond_the_range_of_floats_are_not_discarded_by_their_floats(sign, parts, winner):
    """As floats, all three logs are the same size. The direct edge has 2.5 of these units."""
    unit = sign * 10**400
    rows = [[0, 2, Fraction(5, 2) * unit], [0, 1, parts[0] * unit], [1, 2, parts[1] * unit]]
    loser = [1, 2] if winner == [0] else [0]
    assert oracle.solve(oracle.Problem(log_edges=rows)).edges == (winner if sign > 0 else loser)
