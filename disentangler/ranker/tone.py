"""Condenses what a sentence encoder gives into the few small numbers that the ranker keeps of a message.

A vector's cosines tell what a message is about. Its tone, the strongest directions of the encoder's three
rows, tells what it does: ask, answer, thank or announce.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from disentangler.ranker.layout import TONE_AXES
from disentangler.ranker.reading import RAW_SCALE, TONE_SCALE

Floats = NDArray[np.float32]
_ENCODER_WEIGHT = 1.5
"""Of the encoder's vector, beside the static one."""


@dataclass(frozen=True)
class Condenser:
    centre: Floats
    axes: Floats

    @classmethod
    def fitted(cls, encoded: Floats) -> "Condenser":
        """`encoded` holds the encoder's rows for each of many texts."""
        centre = encoded.mean(axis=0)
        axes = []
        for rows in (encoded - centre).swapaxes(0, 1):
            variances, directions = np.linalg.eigh(rows.T @ rows / len(rows))
            # Half whitened, so that weak directions count for something but less than strong ones.
            spreads = np.sqrt(variances[-TONE_AXES:].clip(1e-6))
            axes.append(directions[:, -TONE_AXES:] / np.sqrt(spreads * spreads.mean()))
        return cls(centre, np.array(axes, np.float32))

    def condense(self, encoded: Floats) -> NDArray[np.int8]:
        """The vector and then the tone, as `store_meaning` expects them after the static vector."""
        tone = (encoded - self.centre)[:, None] @ self.axes * TONE_SCALE
        vector = encoded[0] * _ENCODER_WEIGHT * RAW_SCALE
        return np.concatenate([vector, tone.ravel()]).clip(-127, 127).astype(np.int8)
