"""`assert_gradients` in each builder's own shapes, against the derivatives of a plain recursion."""

import functools
import math
from fractions import Fraction

import numpy as np
import pytest

from hmm_verify import oracle


def drawn(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def derivatives(function, **arrays):
    """By a complex step, which is exact to rounding."""
    found = {}
    for name, array in arrays.items():
        found[name] = np.zeros(array.shape)
        for cell in np.ndindex(array.shape):
            moved = array.astype(complex)
            moved[cell] += 1e-30j
            found[name][cell] = np.imag(function(**{**arrays, name: moved})) * 1e30
    return found


def log_softmax(logits):
    return logits - np.log(np.exp(logits).sum(axis=-1, keepdims=True))


def chain_log(scores, moves, start, end=0):
    if not len(scores):
        return 0
    column = np.exp(start + scores[0])
    for step in range(1, len(scores)):
        column = column @ np.exp(moves if moves.ndim == 2 else moves[step - 1]) * np.exp(scores[step])
    return np.log(np.sum(column * np.exp(end)))


def assert_only_these_pass(problems, true, **options):
    """One cell that is off by a millionth fails."""
    oracle.assert_gradients(problems, **options, **true)
    oracle.assert_gradients(problems, **options, tolerance=1e-12, **true)
    for name, table in true.items():
        wrong = table.copy()
        wrong.flat[table.size // 2] += 1e-6
        with pytest.raises(AssertionError, match=f"{name} is wrong in 1 of"):
            oracle.assert_gradients(problems, **options, **{name: wrong})


MASK = np.array([[1, 1, 1, 1], [0, 1, 0, 1], [0, 0, 0, 0], [0, 0, 1, 0]], bool)
TAGS = np.array([[0, 1, 1, 2], [-100, 2, -100, 0], [-100] * 4, [9, 9, 1, 9]])
CRF = {"log_likelihoods": drawn(4, 4, 3), "log_transition": drawn(3, 3), "log_start": drawn(3), "log_end": -drawn(3)}
SCALES = [-1, 0.5, 7, -2]


@pytest.mark.parametrize("batch_first", [True, False])
@pytest.mark.parametrize("has_paths", [True, False])
def test_a_batch_that_is_padded_anywhere(batch_first, has_paths):
    def objective(log_likelihoods, log_transition, log_start, log_end):
        total = 0
        for scores, kept, tags, scale in zip(log_likelihoods, MASK, TAGS, SCALES, strict=True):
            log, tags = chain_log(scores[kept], log_transition, log_start, log_end), tags[kept]
            if has_paths and kept.any():
                ends = log_start[tags[0]] + log_end[tags[-1]]
                log = ends + scores[kept, tags].sum() + log_transition[tags[:-1], tags[1:]].sum() - log
            total += scale * log
        return total

    def turned(array):
        return array if batch_first else array.swapaxes(0, 1)

    true = derivatives(objective, **CRF)
    true["log_likelihoods"] = turned(true["log_likelihoods"])
    tables = {**CRF, "log_likelihoods": turned(np.where(MASK[..., None], CRF["log_likelihoods"], np.nan))}
    batch = oracle.from_batch(mask=turned(MASK), batch_first=batch_first, **tables)
    assert_only_these_pass(batch, true, scales=SCALES, paths=turned(TAGS) if has_paths else None)
    if has_paths:
        unpadded = [tags[kept].tolist() for tags, kept in zip(TAGS, MASK, strict=True)]
        oracle.assert_gradients(batch, scales=np.array(SCALES), paths=unpadded, **true)


def test_a_matrix_for_each_move_is_cut_to_each_sequence():
    tables, lengths = {**CRF, "log_likelihoods": drawn(5, 4, 3), "log_transition": drawn(3, 3, 3)}, [3, 1, 0, 2, 3]

    def objective(log_likelihoods, log_transition, log_start, log_end):
        rows = zip(log_likelihoods, lengths, strict=True)
        return sum(chain_log(scores[:length], log_transition, log_start, log_end) for scores, length in rows)

    assert_only_these_pass(oracle.from_batch(lengths=lengths, **tables), derivatives(objective, **tables))


def test_problems_that_were_built_one_by_one_share_an_array_or_have_their_own():
    rows, moves, start = [drawn(2, 3), drawn(4, 3)], drawn(3, 3), drawn(3)
    problems = [oracle.Problem(log_likelihoods=row, log_transition=moves, log_start=start) for row in rows]
    each = [derivatives(chain_log, scores=row, moves=moves, start=start) for row in rows]
    oracle.assert_gradients(
        problems,
        log_likelihoods=[own["scores"] for own in each],
        log_transition=each[0]["moves"] + each[1]["moves"],
        log_start=[own["start"] for own in each],
    )
    with pytest.raises(AssertionError, match="in rows 0, 1 of the batch"):
        oracle.assert_gradients(problems, log_start=[own["start"] for own in each[::-1]])


def ctc_log(log_probs, tokens):
    labels = np.zeros(2 * len(tokens) + 1, int)
    labels[1::2] = tokens
    jumps = np.arange(len(labels)) - np.arange(len(labels))[:, None]
    moves = np.where((jumps == 0) | (jumps == 1) | ((jumps == 2) & (labels != labels[:, None])), 0, -np.inf)
    first_two = np.where(jumps[0] < 2, 0, -np.inf)
    return chain_log(log_probs[:, labels], moves, first_two, first_two[::-1])


def test_ctc_by_logits_and_by_log_probabilities():
    """The last two rows have no path, and the one before them has no frames and no tokens."""
    logits, targets = drawn(5, 4, 3), [[1, 1], [2, 0], [0, 0], [1, 1], [1, 0]]
    frames, sizes = [4, 2, 0, 2, 0], [2, 0, 0, 2, 1]

    def objective(log_likelihoods):
        return -sum(ctc_log(log_likelihoods[row, : frames[row]], targets[row][: sizes[row]]) for row in range(3))

    by_logs = derivatives(objective, log_likelihoods=log_softmax(logits))
    by_logits = derivatives(lambda logits: objective(log_softmax(logits)), logits=logits)
    batch = oracle.from_ctc(log_softmax(logits), targets, frames, sizes)
    assert_only_these_pass(batch, by_logs | by_logits, scales=-1)
    assert [oracle.sum_paths(batch[row]).log_total for row in (2, 3, 4)] == [0, -math.inf, -math.inf]
    with pytest.raises(AssertionError, match="\n  for-logits  "):
        oracle.assert_gradients(batch, scales=-1, log_likelihoods=by_logits["logits"])
    with pytest.raises(AssertionError, match=r"(?s)expected shape 5 × 4 × 3, found shape 4 × 5 × 3.*axes-swapped"):
        oracle.assert_gradients(batch, scales=-1, logits=by_logits["logits"].swapaxes(0, 1))
    for cell, value, remark in ((1, 2, 0), 1e-300, "this is padding"), ((3, 0, 0), np.nan, "no path uses this"):
        wrong = by_logits["logits"].copy()
        wrong[cell] = value
        with pytest.raises(AssertionError, match=rf"(?s)in row {cell[0]} of the batch.*logits\{list(cell)}.*{remark}"):
            oracle.assert_gradients(batch, scales=-1, logits=wrong, tolerance=1)


@pytest.mark.filterwarnings("ignore:the tolerance excuses")
@pytest.mark.parametrize("excess", [Fraction(1, 10**35), Fraction(-1, 10**35)])
def test_a_close_call_on_a_softmax_is_not_left_to_floats(excess):
    """The softmax is 1/3 and 2/3, and the only path reads the second."""
    problem = oracle.Problem(likelihoods=[[1, 2]], targets=[1])
    gradient = [[Fraction(-1, 3), Fraction(1, 3) + Fraction(1, 8) + excess]]
    if excess < 0:
        oracle.assert_gradients(problem, tolerance=0.125, logits=gradient)
    else:
        with pytest.raises(AssertionError, match="wrong in 1 of 2"):
            oracle.assert_gradients(problem, tolerance=0.125, logits=gradient)


def test_an_empty_sequence_has_a_total_of_1_and_no_path_to_find(tmp_path):
    (empty,) = oracle.from_batch(lengths=[0], **{**CRF, "log_likelihoods": drawn(1, 2, 3)})
    sums = oracle.sum_paths(empty)
    assert (sums.total, empty.n_steps, sums.counts["likelihoods"].shape) == (1, 0, (0, 3))
    assert not sums.counts["transition"].any()
    oracle.assert_correct(empty, 0.0, task="log-total")
    assert "too high" in str(oracle.diff(empty, 0.5, task="log-total"))
    for refused in lambda: oracle.score(empty, []), lambda: oracle.save(empty, tmp_path / "empty.json"):
        with pytest.raises(oracle.InputError, match="no steps"):
            refused()
    for refused in oracle.solve, oracle.certify, lambda problem: oracle.diff(problem, [], task="posteriors"):
        with pytest.raises(oracle.InputError, match="no steps"):
            refused(empty)


def test_a_mask_that_looks_inverted_gets_a_warning():
    with pytest.warns(oracle.ProblemWarning, match="inverted"):
        oracle.from_batch(mask=~MASK[:2], **{**CRF, "log_likelihoods": drawn(2, 4, 3)})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "at least one gradient"),
        ({"transition": 0}, "no table 'transition'.*log_transition"),
        ({"scales": [1, 2], "log_start": 0}, "2 numbers, for 4 problems"),
        ({"scales": math.nan, "log_start": 0}, "scales: NaN"),
        ({"scales": 1e308, "log_start": 0}, "size from 1e-100"),
        ({"paths": TAGS[:3], "log_start": 0}, "3 rows, for 4 problems"),
        ({"paths": 0 * TAGS + 3, "log_start": 0}, "paths: problem 0"),
        ({"paths": 5, "log_start": 0}, "a path for each problem"),
    ],
)
def test_what_assert_gradients_refuses(options, message):
    with pytest.raises(oracle.InputError, match=message):
        oracle.assert_gradients(oracle.from_batch(mask=MASK, **CRF), **options)


def test_a_gradient_that_autograd_never_filled_in_fails():
    with pytest.raises(AssertionError, match="log_end: expected a table, found None"):
        oracle.assert_gradients(oracle.from_batch(mask=MASK, **CRF), log_end=None)


def test_a_path_must_keep_to_the_arcs():
    problem = oracle.Problem(start=[1, 1], log_arcs=[[1, 0, 0.0], [0, 0, 0.0]], likelihoods=np.ones((2, 2)))
    oracle.assert_gradients(problem, paths=[1, 0], log_arcs=[0.5, -0.5], tolerance=0)
    with pytest.raises(oracle.InputError, match="not among the arcs"):
        oracle.assert_gradients(problem, paths=[0, 1], log_arcs=[0, 0])


def log_of_ways(edges_from, source, sink):
    """`edges_from(node)` yields each target with its log weight."""

    @functools.cache
    def onward(node):
        return 1 if node == sink else sum(np.exp(log) * onward(target) for target, log in edges_from(node))

    return np.log(onward(source))


@pytest.mark.parametrize(("key", "sign"), [("log_edges", 1), ("cost_edges", -1)])
def test_edges(key, sign):
    ends, weights = [("b", "c"), ("a", "b"), ("a", "c"), ("a", "b")], drawn(4)

    def objective(**given):
        edges = list(zip(ends, sign * given[key], strict=True))
        return log_of_ways(lambda node: [(to, log) for (start, to), log in edges if start == node], "a", "c")

    problem = oracle.Problem(**{key: [[*pair, weight] for pair, weight in zip(ends, weights, strict=True)]})
    true = derivatives(objective, **{key: weights})
    assert_only_these_pass(problem, true)
    oracle.assert_gradients(problem, paths=["a", "c"], **{key: sign * np.array([0, 0, 1, 0]) - true[key]})
    assert oracle.sum_paths(problem).counts["edges"] == pytest.approx(sign * true[key])
    oracle.assert_correct(problem, {"edges": sign * true[key]}, task="counts")


def test_time_warping():
    def objective(costs):
        def edges_from(cell):
            steps = zip([(1, 1), (1, 0), (0, 1)], [2, 1, 0.5], strict=True)
            entered = [((cell[0] + down, cell[1] + across), weight) for (down, across), weight in steps]
            return [(to, -weight * costs[to]) for to, weight in entered if to[0] < 3 and to[1] < 4]

        return log_of_ways(edges_from, (0, 0), (2, 3)) - costs[0, 0]

    for paths in [(0, 0)], [[(0, 0)]]:
        with pytest.warns(oracle.ProblemWarning, match="can be checked is 0"):
            oracle.assert_gradients(oracle.from_dtw([[1.0]]), paths=paths, costs=[[0]])
    costs = np.abs(drawn(3, 4))
    assert_only_these_pass(oracle.from_dtw(costs, weights=[2, 1, 0.5]), derivatives(objective, costs=costs))


@pytest.mark.parametrize("is_fused", [True, False])
def test_a_transducer(is_fused):
    logits, targets, frames, sizes = drawn(2, 3, 3, 3), [[0, 1], [1, 0]], [3, 2], [2, 1]

    def of_one(logs, tokens):
        def edges_from(node):
            frame, n_out = node
            if frame < len(logs):
                yield (frame + 1, n_out), logs[frame, n_out, -1]
                if n_out < len(tokens):
                    yield (frame, n_out + 1), logs[frame, n_out, tokens[n_out]]

        return log_of_ways(edges_from, (0, 0), (len(logs), len(tokens)))

    def loss(logits):
        logs = log_softmax(logits) if is_fused else logits
        return -sum(of_one(logs[row, : frames[row]], targets[row][: sizes[row]]) for row in range(2))

    batch = oracle.from_rnnt(logits, targets, frames, sizes, fused_log_softmax=is_fused)
    assert_only_these_pass(batch, derivatives(loss, logits=logits), scales=-1)


def test_segments():
    def objective(log_segments, log_transition, log_start, log_end):
        def edges_from(node):
            step, last = node
            if step == 3:
                yield "end", log_end[last]
            for extra, state in np.ndindex(min(2, 3 - step), 2):
                move = log_transition[last, state] if step else log_start[state]
                yield (step + extra + 1, state), move + log_segments[step, extra, state]

        return log_of_ways(edges_from, (0, None), "end")

    tables = {
        "log_segments": drawn(3, 2, 2),
        "log_transition": drawn(2, 2),
        "log_start": drawn(2),
        "log_end": -drawn(2),
    }
    true, problem = derivatives(objective, **tables), oracle.from_segments(**tables)
    assert_only_these_pass(problem, true)
    assert oracle.sum_paths(problem).counts["segments"] == pytest.approx(true["log_segments"])
    true["log_segments"][2, 1, 0] = 1e-20
    with pytest.raises(AssertionError, match="this is padding"):
        oracle.assert_gradients(problem, **true)


def test_pieces_have_their_gradient_as_a_mapping():
    """a + a has weight 1/4, and aa has 1/2."""
    problem = oracle.from_pieces("aa", {"aa": math.log(0.5), "b": 0.0, "a": math.log(0.5)})
    oracle.assert_gradients(problem, log_scores={"a": 2 / 3, "aa": 2 / 3})
    oracle.assert_gradients(problem, paths=["a", "a"], log_scores=[-2 / 3, 0, 4 / 3])
    with pytest.raises(AssertionError, match=r"log_scores\[a\]"):
        oracle.assert_gradients(problem, log_scores={"a": 1 / 3, "aa": 2 / 3})


def test_silent_states_have_the_tables_of_any_hmm():
    """State 1 is silent. With one symbol the paths are 0 (weight 2) and 1 0 (weight 3 × 5 × 2), as only 0 may end."""
    tables = {"start": [1, 3], "arcs": [[1, 0, 5], [0, 0, 1]], "emission": [[7, 2], [1, 1]], "end": [1, 0]}
    problem = oracle.Problem(**tables, observations=[1], silent=[1])
    true = {"start": ["1/16", "15/16"], "arcs": ["15/16", 0], "emission": [[0, 1], [0, 0]], "end": [1, 0]}
    assert list(oracle.sum_paths(problem).counts) == list(true)
    oracle.assert_correct(problem, true, task="counts", tolerance=0)
    oracle.assert_gradients(problem, paths=[1, 0], log_arcs=[1 / 16, 0])
