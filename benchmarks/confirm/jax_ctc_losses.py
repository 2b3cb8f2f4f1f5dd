"""optax's CTC loss, and Keras's copy of it, on a logit of -inf and on a transcript that cannot fit."""

import math
import os

os.environ["KERAS_BACKEND"] = "jax"

import keras
import numpy as np
import optax


def show(title: str, logits: list[float], targets: list[int]) -> None:
    frames, tokens = np.array([[logits]], np.float32), np.array([targets])
    of_optax = optax.ctc_loss(frames, np.zeros((1, 1)), tokens, np.zeros(tokens.shape))
    of_keras = keras.ops.ctc_loss(tokens, frames, np.array([len(targets)]), np.array([1]))
    print(f"{title}: optax {of_optax.item():.3f}, Keras {of_keras.item():.3f}")


show(f"an unused label has the logit -inf, and the loss is log 2 = {math.log(2):.3f}", [0, 0, -math.inf], [1])
show("two tokens in one frame, so the loss is inf", [0, 0, 0], [1, 2])
