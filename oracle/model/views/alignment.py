"""A CTC forced alignment. An answer is a label for each frame: the column that the state of the lattice reads."""

from dataclasses import dataclass

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.base.arrays import Ints
from hmm_verify.exact.lattice import ctc

from ...base.errors import NO_PATH
from ...base.wording import counted, shortened
from ..checked import CheckedProblem, label_texts


@dataclass(frozen=True, eq=False, kw_only=True)
class Alignment(CheckedProblem):
    targets: Ints  # the transcript: the label of each token
    blank: int

    kind = "ctc"
    path_noun, step_noun, label_noun = "alignment", "frame", "label"
    state_noun, states_noun = "token and blank", "tokens and blanks"
    numbered_nouns = "frames and tokens"
    labels_are_states = has_move_weights = False

    @property
    def n_labels(self) -> int:
        return self.trellis.n_columns

    @property
    def lengths(self) -> set[int]:
        return {self.n_steps, len(self.targets)}

    @property
    def size_text(self) -> str:
        return f"{counted(len(self.targets), 'token')}, {counted(self.n_steps, 'frame')}"

    @property
    def no_path_text(self) -> str:
        needed = ctc.fewest_frames(self.targets)
        if needed <= self.n_steps:
            return NO_PATH
        return (
            f"no path is possible: there are too few frames, as the transcript needs {needed:,} (one for each token, "
            f"and a blank between equal neighbours) and has {self.n_steps:,}"
        )

    def tokens_in(self, labels: Ints) -> Ints:
        """What a string of labels collapses to."""
        return labels[ctc.token_starts(labels, self.blank)]

    def labels_of(self, path: Ints) -> Ints:
        return self.trellis.columns_of(path)

    def path_of(self, labels: Ints) -> Ints | None:
        return ctc.states_of(labels, self.blank) if np.array_equal(self.tokens_in(labels), self.targets) else None

    def misspelling(self, labels: Ints, base: int) -> str:
        texts = [shortened(text, 32) for text in label_texts(self, base)]
        return f"the labels do not collapse to the transcript: {self._first_wrong_token(labels, texts)}"

    def partial_paths(self, labels: Ints) -> list[Ints]:
        tokens, targets = self.tokens_in(labels), self.targets
        n_missing = len(targets) - len(tokens)
        if n_missing <= 0:
            return []
        states = ctc.states_of(labels, self.blank)
        firsts = [first for first in (0, n_missing) if np.array_equal(tokens, targets[first : first + len(tokens)])]
        return [states + 2 * first for first in firsts]

    def state_text(self, state: int, label: str) -> str:
        return f"{label} (token {state // 2})" if state % 2 else f"{label} (blank)"

    def row_title(self, state: int, label: str) -> str:
        """There are many blanks, and a label may occur many times, so rows say where they are."""
        if state % 2:
            return f"token {state // 2}: {label}"
        return "last blank" if state == self.n_states - 1 else f"blank before {state // 2}"

    def given_tables(self) -> dict[str, Table]:
        return {key: table for key, table in self.trellis.named_tables().items() if key.endswith("likelihoods")}

    def given_indices(self) -> dict[str, object]:
        return {"targets": self.targets, "blank": self.blank}

    def _first_wrong_token(self, labels: Ints, texts: list[str]) -> str:
        frames, targets = ctc.token_starts(labels, self.blank).tolist(), self.targets.tolist()
        for token, frame in enumerate(frames):
            if token == len(targets):
                return f"after its {counted(token, 'token')}, frame {frame} begins one more, {texts[labels[frame]]}"
            if labels[frame] != targets[token]:
                found = f"frame {frame} begins token {token} as {texts[labels[frame]]}, not {texts[targets[token]]}"
                break
        else:
            token = len(frames)
            found = f"they end before token {token}, {texts[targets[token]]}, of {len(targets):,}"
        is_repeat = token > 0 and targets[token] == targets[token - 1]
        return f"{found}; a token that repeats needs a blank before it" if is_repeat else found
