"""A third kind of trellis needs only a view, as docs/architecture.md says. Here: phones in order, with no blanks."""

import itertools
import math
from dataclasses import dataclass, fields
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest

from hmm_verify import oracle
from hmm_verify.oracle.api.problem import unwrap, wrap
from hmm_verify.oracle.judging.window import Display
from hmm_verify.oracle.model.checked import CheckedProblem
from hmm_verify.oracle.tasks import TASKS, explainer_for, question_for

PHONES = [2, 0, 2]
LIKELIHOODS = [[Fraction(n, 10) for n in row] for row in [[1, 2, 7], [3, 2, 5], [6, 1, 3], [8, 1, 1], [2, 4, 4]]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Phones(CheckedProblem):
    kind = "phones"
    path_noun, step_noun, label_noun, numbered_nouns = "segmentation", "frame", "phone", "frames"
    labels_are_states = has_move_weights = False
    n_labels, size_text = 3, "3 phones"

    def labels_of(self, path):
        return self.trellis.columns_of(path)

    def path_of(self, labels):
        is_new = np.append(True, labels[1:] != labels[:-1])
        return (is_new.cumsum() - 1).astype(np.int32) if labels[is_new].tolist() == PHONES else None

    def given_tables(self):
        return {"likelihoods": self.trellis.likelihood}

    def given_indices(self):
        return {}


def weight(labels):
    return math.prod(row[label] for row, label in zip(LIKELIHOODS, labels, strict=True))


ARCS = [[0, 0, 1], [0, 1, 1], [1, 1, 1], [1, 2, 1], [2, 2, 1]]
CHAIN = unwrap(oracle.Problem(start=[1, 0, 0], arcs=ARCS, end=[0, 0, 1], columns=PHONES, likelihoods=LIKELIHOODS))
PROBLEM = wrap(Phones(**{field.name: getattr(CHAIN, field.name) for field in fields(CheckedProblem)}))
STRINGS = map(list, itertools.product(range(3), repeat=5))
RANKED = sorted((each for each in STRINGS if [key for key, _ in itertools.groupby(each)] == PHONES), key=weight)[::-1]


def test_its_paths_and_sums_are_those_of_enumeration():
    assert [each.probability for each in oracle.solve(PROBLEM).ranked(9)] == list(map(weight, RANKED))
    assert oracle.solve(PROBLEM).path == RANKED[0]
    total = sum(map(weight, RANKED))
    assert oracle.sum_paths(PROBLEM).total == total
    by_label = [[sum(weight(each) for each in RANKED if each[t] == n) / total for n in range(3)] for t in range(5)]
    oracle.assert_correct(PROBLEM, by_label, task="posteriors", tolerance=0)
    oracle.check(oracle.certify(PROBLEM), PROBLEM)


@pytest.mark.parametrize(
    ("answer", "verdict", "words"),
    [
        (RANKED[1], "suboptimal", "the segmentations part at frame 1; frames count from 0\n"),
        ([2, 2, 0, 0, 0], "impossible", "no segmentation has these phones"),
        ("2 2 x 0 2", "malformed", "frame 2 has 'x', which is no phone"),
    ],
)
def test_a_report_uses_its_nouns(answer, verdict, words):
    report = oracle.diff(PROBLEM, answer)
    assert report.verdict == verdict and words in str(report)


def test_a_list_is_judged():
    assert oracle.diff(PROBLEM, RANKED[:2], top=2)
    report = oracle.diff(PROBLEM, [RANKED[0], [2, 2, 0, 0, 0]], top=2)
    assert report.verdict == "impossible" and "no segmentation has these phones" in str(report)


@pytest.mark.parametrize("task", sorted(TASKS.keys() - {"baum-welch"}))
def test_every_task_explains_it(task):
    problem, question = unwrap(PROBLEM), question_for(task)
    explainer = explainer_for(task, problem)
    explanation = explainer.explain(question, question.solve(problem), None, Display())
    assert "token" not in explainer.text(explanation) and explainer.members(explanation)
    assert ElementTree.fromstring(explainer.picture(explanation)).tag.endswith("svg")
