"""Random tables and observations, written in every documented form: each reads back the same, or the user is told.

Set INPUT_ROUNDS for a longer run.
"""

import gzip
import io
import json
import os
import random
import textwrap
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from effort import IS_THOROUGH

from hmm_verify import oracle
from hmm_verify.oracle.formats.gathering import Gathering
from hmm_verify.oracle.formats.jsonfile import plain_json
from hmm_verify.oracle.formats.row_sums import row_sum_warning

ROUNDS = int(os.environ.get("INPUT_ROUNDS", "200" if IS_THOROUGH else "20"))
UNFAMILIAR = ["von", "nach", "current", "later", "Zustand", "obscured", "PatientID", "state", "b4", "quantity"]
ENDS = [("from", "to"), ("current", "next"), ("state", "to_state"), ("prevTag", "tag")]


def distribution(rng, size):
    cuts = [0, *sorted(rng.sample(range(1, 64), size - 1)), 64]
    return np.diff(cuts) / 64


def names(rng, words, size):
    return rng.choice([words[:size], [str(n) for n in range(size)], [str(n + 1) for n in range(size)]])


def as_text(rng, frame, **options):
    separator, decimal = rng.choice([(",", "."), (";", ","), (";", "."), ("\t", "."), (" ", ".")])
    text = frame.to_csv(sep=separator, decimal=decimal, quoting=rng.choice([0, 0, 2]), **options)
    return rng.choice(["", "", "", "# a comment\n", "Results of May\n\n"]) + text


def table_file(rng, frame, headings, may_be_bare):
    """The frame in some form. `headings` say what its rows and columns are."""
    form = rng.choice(["labelled", "printed", "triples", *(["bare", "npy"] if may_be_bare else [])])
    if form == "bare":
        return as_text(rng, frame, header=False, index=False)
    if form == "npy":
        np.save(file := io.BytesIO(), frame.to_numpy())
        return file.getvalue()
    frame = frame.rename_axis(index=headings[0], columns=headings[1])
    if not may_be_bare:
        frame = frame.iloc[rng.sample(range(len(frame)), len(frame)), rng.sample(range(frame.shape[1]), frame.shape[1])]
    frame = frame.T if rng.random() < 0.3 else frame
    if form == "triples":
        return as_text(rng, frame.stack().rename("p").reset_index(), index=rng.random() < 0.3)
    if form == "printed":
        return frame.to_string(float_format=lambda weight: repr(float(weight)))
    return as_text(rng, frame, index_label=rng.choice([None, "\\".join([frame.index.name, frame.columns.name])]))


def gathered(tmp_path, rng, files, add):
    """What was read, or None if it was refused; and whether the user was told of anything."""
    for role, content in files.items():
        data = content.encode() if isinstance(content, str) else content
        (tmp_path / role).write_bytes(gzip.compress(data) if rng.random() < 0.1 else data)
    gathering = Gathering(None, ())
    try:
        add(gathering, {role: str(tmp_path / role) for role in files})
    except oracle.InputError:
        return None, True
    told = gathering.warnings or row_sum_warning(getattr(gathering.cases[0], "sample", gathering.cases[0]))
    return json.loads(plain_json(gathering.cases), parse_float=Fraction), bool(told)


def holds(model, frames, is_log):
    """Whether the model has the frames' weights. A name that it did not keep is a position."""
    for role, frame in frames.items():
        states, symbols = model.get("states"), model.get("symbols")
        axes = {"start": (states, None), "transition": (states, states), "emission": (states, symbols)}
        rows, columns = axes.get(role, (None, states))
        if not set(rows or []) <= set(frame.index) or not set(columns or []) <= set(frame.columns):
            return False
        expected = frame.loc[rows or frame.index, columns or frame.columns].to_numpy()
        found = np.array(model[f"log_{role}" if is_log else role], float)
        if not np.array_equal(found.reshape(len(found), -1), expected):
            return False
    return True


def test_tables(tmp_path):
    n_same = 0
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        n_states, n_symbols, is_log = rng.randint(2, 4), rng.randint(2, 4), rng.random() < 0.3
        states, symbols = names(rng, ["dry", "damp", "wet", "icy"], n_states), names(rng, list("ACGT"), n_symbols)
        moves = [distribution(rng, n_states) for _ in states]
        if rng.random() < 0.3:  # the columns sum to 1 too, so that sums settle nothing
            moves = [np.roll(moves[0], shift) for shift in range(n_states)]
        frames = {
            "start": pd.DataFrame({"p": distribution(rng, n_states)}, states),
            "transition": pd.DataFrame(moves, states, states),
        }
        headings = {"transition": rng.choice([*ENDS, rng.sample(UNFAMILIAR, 2)])}
        role = rng.choice(["emission", "likelihoods"])
        headings[role] = rng.sample(UNFAMILIAR, 2)
        frames[role] = pd.DataFrame([distribution(rng, n_symbols) for _ in states], states, symbols)
        if role == "likelihoods":
            frames[role] = frames[role].T.set_axis([str(step) for step in range(n_symbols)])
        frames = {role: np.round(np.log(frame) * 64) / 64 if is_log else frame for role, frame in frames.items()}
        may_be_bare = rng.random() < 0.3  # a table without labels is in the order of the others
        files = {role: table_file(rng, frames[role], headings[role], may_be_bare) for role in headings}
        start = frames["start"] if may_be_bare else frames["start"].iloc[::-1]
        files["start"] = rng.choice([as_text(rng, start), as_text(rng, start.T, index=False)])

        def add(gathering, paths, is_log=is_log):
            gathering.add_tables(paths, is_log, has_uniform_start=False)

        model, is_told = gathered(tmp_path, rng, files, add)
        is_same = model is not None and holds(model, frames, is_log)
        assert is_same or is_told, (seed, files)
        n_same += is_same
    assert n_same > ROUNDS / 3


def observations_file(rng, sequences):
    """Some of these forms cannot hold the sequences, and so must be told of."""
    first = sequences[0]
    long = pd.DataFrame(
        [(f"p{number}", step + 1, seen) for number, each in enumerate(sequences) for step, seen in enumerate(each)],
        columns=[*rng.sample(UNFAMILIAR, 2), rng.choice(["obs", "observations", "wind"])],
    )
    long = long.iloc[:, rng.choice([[0, 1, 2], [2, 1, 0], [1, 2]])]
    forms = [
        lambda: rng.choice(["\n", "\n\n"]).join(map(rng.choice([" ", ",", ", ", ";", "\t"]).join, sequences)),
        lambda: json.dumps(sequences),
        lambda: as_text(rng, long, index=rng.random() < 0.5),
        lambda: as_text(rng, long.sample(frac=1, random_state=rng.randrange(99)), index=False),
    ]
    if len(sequences) == 1:
        forms += [
            lambda: "\n".join([*rng.choice([[], ["obs"], [rng.choice(UNFAMILIAR)]]), *first]),
            lambda: pd.Series(first).to_csv(index=rng.random() < 0.5),
            lambda: "\n".join(" ".join(first[at : at + 5]) for at in range(0, len(first), 5)),
            lambda: ",\n".join(",".join(first[at : at + 3]) for at in range(0, len(first), 3)),
            lambda: textwrap.fill(" ".join(first), rng.randint(8, 20)),
            lambda: "[1] " + " ".join(first),
            lambda: str(first),
        ]
    if first[0] in "ACG":
        forms.append(lambda: "".join(f">a\n{textwrap.fill(''.join(each), 4)}\n" for each in sequences))
    if first[0] in "ACG" and len(sequences) == 1:
        forms.append(lambda: textwrap.fill("".join(first), 4))
    if first[0].isdigit():
        from_one = [[str(int(number) + 1) for number in each] for each in sequences]
        forms.append(lambda: "".join(f"T= {len(each)}\n{' '.join(each)}\n" for each in from_one))
    return rng.choice(forms)()


def test_observations(tmp_path):
    n_same = 0
    for seed in range(ROUNDS * 2):
        rng = random.Random(seed)
        symbols = rng.choice([["low", "mid", "high"], ["A", "C", "G"], None])
        model = {"start": [1], "transition": [[1]], "emission": [[0.5, 0.25, 0.25]], "symbols": symbols, "base": 0}
        sequences = [rng.choices(symbols or "012", k=rng.randint(2, 12)) for _ in range(rng.choice([1, 1, 2, 3]))]
        files = {"model": json.dumps(model), "seen": observations_file(rng, sequences)}

        def add(gathering, paths):
            gathering.add_problem(paths["model"], None)
            gathering.add_observations(paths["seen"])

        cases, is_told = gathered(tmp_path, rng, files, add)
        cases = [cases] if isinstance(cases, dict) else cases or []
        is_same = [list(map(str, case["observations"])) for case in cases] == sequences
        assert is_same or is_told, (seed, files)
        n_same += is_same
    assert n_same > ROUNDS


@pytest.mark.parametrize("name", ["obscured", "seqential", "values", "token"])
def test_an_unknown_first_observation_is_told_of(cli, write, name):
    model = write({"start": [1], "transition": [[1]], "emission": [[0.5, 0.5]], "symbols": ["low", "mid"]})
    for text in f"{name}\nlow\nmid", f"Mon,{name}\nTue,low":
        assert name in cli("solve", model, "--observations", write(text, "seen")).err
