"""Real libraries as decoders for oracle.hunt. Each imports its library when it is first called."""

from typing import Any

import numpy as np

from hmm_verify.oracle import Case


def hmmlearn(case: Case) -> Any:
    from hmmlearn.hmm import CategoricalHMM

    model = CategoricalHMM(len(case.start), n_features=case.emission.shape[1])
    model.startprob_, model.transmat_, model.emissionprob_ = case.start, case.transition, case.emission
    return model.predict(case.observations[:, None])


def librosa(case: Case) -> Any:
    from librosa.sequence import viterbi

    return viterbi(case.likelihoods.T, case.transition, p_init=case.start)


def nltk(case: Case) -> Any:
    from nltk.probability import DictionaryConditionalProbDist, DictionaryProbDist
    from nltk.tag.hmm import HiddenMarkovModelTagger

    def distribution(row: np.ndarray) -> Any:
        return DictionaryProbDist(dict(enumerate(row.tolist())))

    def conditional(matrix: np.ndarray) -> Any:
        return DictionaryConditionalProbDist(dict(enumerate(map(distribution, matrix))))

    states, symbols = (list(range(length)) for length in case.emission.shape)
    tables = conditional(case.transition), conditional(case.emission), distribution(case.start)
    return HiddenMarkovModelTagger(symbols, states, *tables).best_path(case.observations.tolist())


def pytorch_crf(case: Case) -> Any:
    import torch
    from torchcrf import CRF

    crf = CRF(len(case.start), batch_first=True)
    crf.start_transitions.data = torch.tensor(case.log_start)
    crf.transitions.data = torch.tensor(case.log_transition)
    crf.end_transitions.data = torch.tensor(np.zeros_like(case.start) if case.log_end is None else case.log_end)
    return crf.decode(torch.tensor(case.log_likelihoods)[None])[0]


def pomegranate_dense(case: Case) -> Any:
    import torch
    from pomegranate.hmm import DenseHMM

    model = DenseHMM(_distributions(case), edges=torch.tensor(case.transition), starts=torch.tensor(case.start))
    return model.viterbi(torch.tensor(case.observations)[None, :, None])[0]


def pomegranate_sparse(case: Case) -> Any:
    import torch
    from pomegranate.hmm import SparseHMM

    states = _distributions(case)
    edges = [[states[i], states[j], float(case.transition[i, j])] for i, j in np.argwhere(case.transition)]
    model = SparseHMM(states, edges=edges, starts=torch.tensor(case.start))
    return model.viterbi(torch.tensor(case.observations)[None, :, None])[0]


def _distributions(case: Case) -> list[Any]:
    import torch
    from pomegranate.distributions import Categorical

    return [Categorical(torch.tensor(row)[None]) for row in case.emission]
