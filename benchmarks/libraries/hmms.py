"""Hidden Markov models."""

import contextlib
from functools import partial
from typing import Any

import numpy as np

from hmm_verify.oracle import Case

from .target import for_each_task, target


def hmmlearn(case: Case, method: str = "predict", **options: str) -> Any:
    return getattr(_hmmlearn_model(case, **options), method)(case.observations[:, None])


def hmmlearn_fit(case: Case) -> Any:
    model = _hmmlearn_model(case, n_iter=1, init_params="")
    model.fit(case.observations[case.mask][:, None], case.lengths)
    return {"start": model.startprob_, "transition": model.transmat_, "emission": model.emissionprob_}


def _hmmlearn_model(case: Case, **options: Any) -> Any:
    from hmmlearn.hmm import CategoricalHMM

    model = CategoricalHMM(len(case.start), n_features=case.emission.shape[1], **options)
    model.startprob_, model.transmat_, model.emissionprob_ = case.start, case.transition, case.emission
    return model


def librosa(case: Case, with_score: bool = False) -> Any:
    from librosa.sequence import viterbi

    return viterbi(case.likelihoods.T, case.transition, p_init=case.start, return_logp=with_score)


def nltk_path(case: Case) -> Any:
    return _nltk_tagger(case).best_path(case.observations.tolist())


def nltk_log_total(case: Case) -> Any:
    return _nltk_tagger(case).log_probability(_untagged(case)) * np.log(2)


def nltk_fit(case: Case) -> Any:
    from nltk.tag.hmm import HiddenMarkovModelTrainer

    states, symbols = map(range, case.emission.shape)
    trainer = HiddenMarkovModelTrainer(list(states), list(symbols))
    with contextlib.redirect_stdout(None):
        tagger = trainer.train_unsupervised([_untagged(case)], model=_nltk_tagger(case), max_iterations=1)
    return {  # it keeps the start weights, on purpose
        "transition": [[tagger._transitions[state].prob(following) for following in states] for state in states],
        "emission": [[tagger._outputs[state].prob(symbol) for symbol in symbols] for state in states],
    }


def _untagged(case: Case) -> list[tuple[int, None]]:
    return [(symbol, None) for symbol in case.observations.tolist()]


def _nltk_tagger(case: Case) -> Any:
    from nltk.probability import DictionaryConditionalProbDist, DictionaryProbDist
    from nltk.tag.hmm import HiddenMarkovModelTagger

    def distribution(row: np.ndarray) -> Any:
        return DictionaryProbDist(dict(enumerate(row.tolist())))

    def conditional(matrix: np.ndarray) -> Any:
        return DictionaryConditionalProbDist(dict(enumerate(map(distribution, matrix))))

    states, symbols = (list(range(length)) for length in case.emission.shape)
    tables = conditional(case.transition), conditional(case.emission), distribution(case.start)
    return HiddenMarkovModelTagger(symbols, states, *tables)


def pomegranate(case: Case, method: str, sparse: bool = False) -> Any:
    import torch

    answer = getattr(_pomegranate_model(case, sparse), method)(torch.tensor(case.observations)[None, :, None])[0]
    if method == "log_probability":  # with no end weights given, each is 1/K
        return answer + np.log(len(case.start))
    return answer


def pomegranate_fit(case: Case) -> Any:
    """It learns end weights too, as part of each row of moves. So the rows are scaled to sum to 1 without them."""
    import torch

    model = _pomegranate_model(case, sparse=False, max_iter=1)
    model.fit(torch.tensor(case.observations)[None, :, None])
    emission = torch.cat([state.probs for state in model.distributions])
    return {"start": model.starts.exp(), "transition": model.edges.softmax(dim=1), "emission": emission}


def _pomegranate_model(case: Case, sparse: bool, **options: Any) -> Any:
    import torch
    from pomegranate.distributions import Categorical
    from pomegranate.hmm import DenseHMM, SparseHMM

    states = [Categorical(torch.tensor(row)[None]) for row in case.emission]
    if sparse:
        edges = [[states[i], states[j], float(case.transition[i, j])] for i, j in np.argwhere(case.transition)]
        return SparseHMM(states, edges=edges, starts=torch.tensor(case.start), **options)
    return DenseHMM(states, edges=torch.tensor(case.transition), starts=torch.tensor(case.start), **options)


def dynamax(case: Case, task: str) -> Any:
    import jax
    from dynamax.hidden_markov_model import hmm_filter, hmm_posterior_mode, hmm_smoother

    tables = case.start, case.transition, case.log_likelihoods
    with jax.enable_x64():
        if task == "path":
            return hmm_posterior_mode(*tables)
        if task in ("posteriors", "counts"):
            smoothed = hmm_smoother(*tables)
            return {"transition": smoothed.trans_probs} if task == "counts" else smoothed.smoothed_probs
        filtered = hmm_filter(*tables)
        return filtered.filtered_probs if task == "filtering" else filtered.marginal_loglik


SMALL = {"states": 3, "cases": 100}  # for libraries that loop in Python, or compile anew for each shape
SINGLE = {"dtype": "float32", **SMALL}

TARGETS = [
    target("hmmlearn", "predict", hmmlearn),
    target("hmmlearn", "score", partial(hmmlearn, method="score"), task="log-total"),
    target("hmmlearn", "score, scaling", partial(hmmlearn, method="score", implementation="scaling"), task="log-total"),
    target("hmmlearn", "predict_proba", partial(hmmlearn, method="predict_proba"), task="posteriors"),
    target("hmmlearn", "predict, map", partial(hmmlearn, algorithm="map"), task="posterior-path", **SMALL),
    target("hmmlearn", "fit", hmmlearn_fit, task="baum-welch", batch="right"),
    target("librosa", "sequence.viterbi", partial(librosa, with_score=True)),
    target("nltk", "best_path", nltk_path, **SINGLE),
    target("nltk", "log_probability", nltk_log_total, task="log-total", **SMALL),
    target("nltk", "train_unsupervised", nltk_fit, task="baum-welch", **SMALL),
    target("pomegranate", "DenseHMM.viterbi", partial(pomegranate, method="viterbi"), **SINGLE),
    *(
        target("pomegranate", f"DenseHMM.{method}", partial(pomegranate, method=method), task=task, **SINGLE)
        for method, task in [
            ("log_probability", "log-total"),
            ("predict_proba", "posteriors"),
            ("predict", "posterior-path"),
        ]
    ),
    target("pomegranate", "DenseHMM.fit", pomegranate_fit, task="baum-welch", **SINGLE),
    target(
        "pomegranate",
        "SparseHMM.viterbi",
        partial(pomegranate, method="viterbi", sparse=True),
        dtype="float32",
        cases=19,
    ),
    target("dynamax", "hmm_posterior_mode", partial(dynamax, task="path"), **SMALL),
    *for_each_task("dynamax", "hmm_filter", dynamax, ["log-total", "filtering"], **SMALL),
    *for_each_task("dynamax", "hmm_smoother", dynamax, ["posteriors", "counts"], **SMALL),
]
