"""Unigram tokenizers, and OpenFst."""

from functools import partial
from typing import Any

from hmm_verify.oracle import Case

from .target import TOP, target


def sentencepiece(case: Case, top: int | None = None) -> Any:
    from sentencepiece import SentencePieceProcessor
    from sentencepiece.sentencepiece_model_pb2 import ModelProto

    model = ModelProto(normalizer_spec={"name": "identity", "add_dummy_prefix": False})
    model.pieces.add(piece="<unk>", type="UNKNOWN")
    for piece, score in case.log_scores.items():
        model.pieces.add(piece=piece, score=score)
    processor = SentencePieceProcessor(model_proto=model.SerializeToString())
    if top:
        return processor.nbest_encode(case.text, out_type=str, nbest_size=top)
    return processor.encode(case.text, out_type=str)


def hugging_face(case: Case) -> Any:
    from tokenizers.models import Unigram

    model = Unigram([("<unk>", 0.0), *case.log_scores.items()], unk_id=0)
    return [token.value for token in model.tokenize(case.text)]


def shortest_paths(case: Case, top: int | None = None) -> Any:
    import pynini

    paths = pynini.shortestpath(_fst(case, "standard"), nshortest=top or 1).paths()
    found = []
    while not paths.done():
        found.append((float(paths.weight()), [case.source, *(label - 1 for label in paths.olabels() if label)]))
        paths.next()
    nodes = [path for _, path in sorted(found)]
    return nodes if top else nodes[0]


def shortest_distance(case: Case) -> Any:
    import pynini

    return -float(pynini.shortestdistance(_fst(case, "log64"), reverse=True)[case.source])


def _fst(case: Case, arc_type: str) -> Any:
    """An arc's label is the node that it enters, plus 1, since 0 is no label."""
    import pynini

    fst = pynini.Fst(arc_type)
    fst.add_states(1 + max(max(source, target) for source, target, _ in case.log_edges))
    fst.set_start(case.source)
    fst.set_final(case.sink)
    for old, new, log_weight in case.log_edges:
        fst.add_arc(old, pynini.Arc(new + 1, new + 1, pynini.Weight(fst.weight_type(), repr(-float(log_weight))), new))
    return fst


PIECES = {"model": "pieces", "zeros": False}  # a letter that is no piece becomes <unk>, by design
GRAPH = {"model": "graph", "dtype": "float32"}

TARGETS = [
    target("sentencepiece", "encode", sentencepiece, **PIECES, dtype="float32"),
    target("sentencepiece", "nbest_encode", partial(sentencepiece, top=TOP), **PIECES, dtype="float32", top=TOP),
    target("tokenizers", "Unigram", hugging_face, **PIECES),
    target("pynini", "shortestpath", shortest_paths, **GRAPH),
    target("pynini", "shortestpath", partial(shortest_paths, top=TOP), **GRAPH, top=TOP),
    target("pynini", "shortestdistance", shortest_distance, **GRAPH, task="log-total"),
]
