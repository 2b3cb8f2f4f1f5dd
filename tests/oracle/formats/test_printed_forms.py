"""No way of printing an answer changes its verdict: right and wrong ones, in every documented form."""

import io
import json
import math
import os
import pickle
import random
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from effort import IS_THOROUGH

from hmm_verify import oracle
from hmm_verify.oracle.api.problem import unwrap
from hmm_verify.oracle.formats.jsonfile import Json
from hmm_verify.oracle.tasks import question_for

ROUNDS = int(os.environ.get("ANSWER_ROUNDS", "20" if IS_THOROUGH else "5"))
NAMES = [None, None, ["dry", "damp", "wet", "icy"], [*"ABCD"], ["light rain", "sun", "B-PER", "5'UTR"]]


def joined(row, between=" "):
    return between.join(map(str, row))


def lines(rows, between=" "):
    return "".join(joined(row, between) + "\n" for row in rows)


def pieces(row, size=2):
    return [(first + 1, row[first : first + size]) for first in range(0, len(row), size)]


def saved(rows, **options):
    np.savetxt(file := io.StringIO(), rows, **options)
    return file.getvalue()


def r_vector(row):
    return "".join(f"[{first}] {joined(map(json.dumps, part))}\n" for first, part in pieces(row))


def r_matrix(rows, names=None):
    text = ""
    for first, header in pieces(names or [f"[,{column}]" for column in range(1, len(rows[0]) + 1)]):
        text += f"     {joined(map(json.dumps, header) if names else header)}\n"
        text += "".join(f"[{n},] {joined(row[first - 1 : first + 1])}\n" for n, row in enumerate(rows, 1))
    return text


def octave(rows):
    text = "q =\n\n"
    for first, part in pieces(rows[0]):
        text += f" Columns {first} and {first + 1}:\n\n" if len(part) == 2 else f" Column {first}:\n\n"
        text += lines(["  ", *row[first - 1 : first + 1]] for row in rows) + "\n"
    return text


def julia(rows, heading):
    return f"{len(rows)}{heading}:\n" + lines(["", *row] for row in rows)


def bed(path, between):
    starts = [step for step in range(len(path)) if not step or path[step] != path[step - 1]]
    return lines([["case1", a, b, path[a]] for a, b in zip(starts, [*starts[1:], len(path)], strict=True)], between)


PATH_FORMS = {
    "spaces": joined,
    "commas": lambda path: joined(path, ","),
    "arrows": lambda path: joined(path, " -> "),
    "a line each": lambda path: joined(path, "\n"),
    "a list": str,
    "a tuple": lambda path: str(tuple(path)),
    "JSON": lambda path: json.dumps(path, indent=1),
    "NumPy": lambda path: np.array2string(np.array(path), max_line_width=12),
    "NumPy's repr": lambda path: repr(np.array(path)),
    "NumPy's scalars": lambda path: str(list(np.array(path))),
    "a batch of one": lambda path: str([path]),
    "a column": lambda path: str([[state] for state in path]),
    "torch": lambda path: f"tensor({path}, device='cuda:0')",
    "TensorFlow": lambda path: f"tf.Tensor({np.array(path)}, shape=({len(path)},), dtype=int32)",
    "a label": lambda path: f"Path: {joined(path)}",
    "a label and tabs": lambda path: joined(["Path:", *path], "\t"),
    "a label above": lambda path: f"Viterbi state sequence:\n{path}",
    "a variable": lambda path: f"q = {joined(path)}",
    "a comment": lambda path: saved([path], fmt="%s", header="best path"),
    "a heading": lambda path: f"Case #1: {joined(path)}",
    "Octave": lambda path: octave([[json.dumps(state).replace(" ", "\\x20") for state in path]]),
    "an R vector": r_vector,
    "an R factor": lambda path: r_vector(path) + "Levels: a b\n",
    "an R list": lambda path: "[[1]]\n" + r_vector(path),
    "an R matrix": lambda path: r_matrix([path]),
    "Julia": lambda path: julia([[json.dumps(state)] for state in path], "-element Vector{Any}"),
    "to_csv": lambda path: pd.Series(path).to_csv(),
    "to_csv with a name": lambda path: pd.Series(path, name="state").to_csv(index=False),
    "to_csv with more": lambda path: pd.DataFrame({"p": 0.5, "state": path}).to_csv(),
    "write.csv": lambda path: '"","x"\n' + lines([[f'"{n}"', json.dumps(s)] for n, s in enumerate(path, 1)], ","),
    "BED": lambda path: bed(path, "\t"),
    "BED with spaces": lambda path: bed(path, " "),
}
NUMBER_FORMS = {
    "floats": lambda path: str(np.array(path, float)),
    "UMDHMM": lambda path: f"T= {len(path)}\n{joined(path)}",
}
WORD_FORMS = {
    "another case": lambda path: joined(path).swapcase(),
    "word_TAG": lambda path: joined(f"a_b_{state}" for state in path),
    "word/TAG": lambda path: joined(f",/{state}" for state in path),
    "run together": lambda path: joined(path, ""),
}
LIST_FORMS = {
    "lines": lines,
    "a nested list": str,
    "tuples": lambda paths: str([*map(tuple, paths)]),
    "NumPy": lambda paths: repr(np.array(paths)),
    "a list on each line": lambda paths: joined(paths, "\n"),
    "a title": lambda paths: "Best paths:\n" + lines(paths),
    "an R matrix": r_matrix,
    "an R list": lambda paths: "".join(f"[[{n}]]\n{r_vector(path)}\n" for n, path in enumerate(paths, 1)),
    "Julia": lambda paths: julia([[json.dumps(path)] for path in paths], "-element Vector{Vector{Any}}"),
}
TOTAL_FORMS = {
    "a fraction": lambda total: str(Fraction(total)),
    "a Fraction": lambda total: repr(Fraction(total)),
    "an exponent": "{:.15E}".format,
    "a power": lambda total: f"exp({math.log(total)})",
    "a decimal comma": lambda total: f"{total:.15f}".replace(".", ","),
    "NumPy": lambda total: repr(np.float64(total)),
    "torch": "tensor([{}], grad_fn=<ExpBackward0>)".format,
    "TensorFlow": "tf.Tensor({}, shape=(), dtype=float64)".format,
    "TensorFlow's repr": "<tf.Tensor: shape=(), dtype=float64, numpy={}>".format,
    "R": "[1] {}".format,
    "a title": "P(O|model) = {}".format,
    "Octave": "ans =\n\n   {}\n".format,
    "a comment": "# total\n{}".format,
    "a sentence": "The total is {}.".format,
    "a sentence in R": '[1] "The total is {}"'.format,
}
TABLE_FORMS = {
    "bare": lambda rows, names: lines(rows),
    "CSV": lambda rows, names: lines(rows, ","),
    "decimal commas": lambda rows, names: lines(rows, ";").replace(".", ","),
    "JSON": lambda rows, names: json.dumps(rows, indent=1),
    "NumPy": lambda rows, names: np.array2string(np.array(rows), max_line_width=30),
    "torch": lambda rows, names: f"tensor({[rows]}, grad_fn=<ExpBackward0>)",
    "TensorFlow": lambda rows, names: f"tf.Tensor(\n{np.array(rows)}, shape={np.shape(rows)}, dtype=float64)",
    "pandas": lambda rows, names: str(pd.DataFrame(rows).rename_axis("t")),
    "to_csv": lambda rows, names: pd.DataFrame(rows, columns=names).iloc[:, ::-1].to_csv(),
    "savetxt": lambda rows, names: saved(np.fliplr(rows), delimiter=",", header=joined(names[::-1], ",")),
    "a title": lambda rows, names: "Posteriors:\n" + lines(rows),
    "R": lambda rows, names: r_matrix(rows),
    "R with names": lambda rows, names: r_matrix([row[::-1] for row in rows], names[::-1]),
    "Octave": lambda rows, names: octave(rows),
    "Julia": lambda rows, names: julia(rows, f"×{len(names)} Matrix{{Float64}}"),
}


def problem_of(seed):
    dice = random.Random(seed)
    n_states, n_steps = dice.randint(2, 4), dice.randint(1, 5) if seed % 2 else 3
    names = NAMES[seed % len(NAMES)] and NAMES[seed % len(NAMES)][:n_states]

    def table(n_rows):
        return [[dice.randint(1, 9) for _ in range(n_states)] for _ in range(n_rows)]

    problem = oracle.Problem(states=names, start=table(1)[0], transition=table(n_states), likelihoods=table(n_steps))
    return problem, names or list(range(n_states)), dice


def check_forms(problem, question, answers, forms, *more):
    """Each form gets the verdict on the Python value: alone, and in a file of two cases."""
    solved = question.solve(unwrap(problem))
    verdicts = [question.judge(solved, question.read_value(answer, solved)).verdict for answer in answers]
    assert len(set(verdicts)) > 1

    known = {}  # most forms read the same, and judging takes longer than reading

    def verdict_on(answer):
        key = pickle.dumps(replace(answer, notes=()))
        if key not in known:
            known[key] = question.judge(solved, answer).verdict
        return known[key]

    def judged(text, n_cases):
        read = question.read_output(text.encode(), [solved] * n_cases, Json(), None)
        return list(map(verdict_on, read))

    for name, form in forms.items():
        texts = [form(answer, *more) for answer in answers]
        assert [judged(text, 1)[0] for text in texts] == verdicts, (name, texts)
        if not name.startswith(("BED", "a heading")):
            assert judged(f"Case #2:\n{texts[0]}\nCase #1:\n{texts[1]}", 2) == verdicts[1::-1], (name, texts)
        if not name.startswith(("BED", "an R list")):
            assert judged(f"{texts[0]}\n\n{texts[1]}", 2) == verdicts[:2], (name, texts)


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_paths(seed):
    problem, labels, dice = problem_of(seed)
    best = [labels[state] for state in oracle.solve(problem).path]
    other = [dice.choice(labels) for _ in best]
    forms = PATH_FORMS | (NUMBER_FORMS if labels[0] == 0 else {} if " " in labels[0] else WORD_FORMS)
    check_forms(problem, question_for("path", None), [best, other, [*best, best[-1]], [labels[1], *best]], forms)


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_lists(seed):
    problem, labels, _ = problem_of(seed)
    ranked = [[labels[state] for state in each.path] for each in oracle.solve(problem).ranked(4)]
    answers = [ranked[:3], ranked[:-4:-1], ranked[:1], [*ranked, ranked[0]]]
    check_forms(problem, question_for("path", None, 3), answers, LIST_FORMS)


@pytest.mark.parametrize("seed", range(ROUNDS // 4))
def test_totals(seed):
    problem, _, _ = problem_of(seed)
    total = float(oracle.sum_paths(problem).total) + 1e-13
    check_forms(problem, question_for("total", None), [total, total * 1.001, 1 / total], TOTAL_FORMS)


@pytest.mark.parametrize("seed", range(0, ROUNDS, 2))
def test_tables(seed):
    problem, labels, _ = problem_of(seed)
    right = oracle.sum_paths(problem).posteriors.tolist()
    answers = [right, [row[::-1] for row in right], right[:-1], [*right, right[0]]]
    check_forms(problem, question_for("posteriors", None), answers, TABLE_FORMS, labels)
