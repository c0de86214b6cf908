"""Greedy voting: each candidate message votes for its own conversation."""

import numpy as np
from numpy.typing import NDArray

from disentangler.compiling import compiled


@compiled
def vote(conversations: NDArray[np.int64], weights: NDArray[np.float32]) -> tuple[int, float]:
    """The index of the heaviest voter of the conversation with the largest sum, and that sum.

    Of equal sums or weights the first wins. There must be at least one voter.
    """
    winner, largest = -1, 0.0
    for first in range(len(conversations)):
        total, heaviest = 0.0, first
        for other in range(len(conversations)):
            if conversations[other] == conversations[first]:
                if other < first:
                    heaviest = -1
                    break
                total += weights[other]
                if weights[other] > weights[heaviest]:
                    heaviest = other
        if heaviest >= 0 and (winner < 0 or total > largest):
            winner, largest = heaviest, total
    return winner, largest
