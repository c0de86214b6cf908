"""Steps the weights along their gradients: Muon for the dense layers, AdamW for words and biases."""

import math

import numpy as np

from disentangler.compiling import compiled
from disentangler.ranker.tone import Floats
from disentangler.ranker.training.gradients import Weights

_CUE_DECAY = 3
"""Words are what the ranker could most easily learn by heart."""
_MOMENTUM = 0.95
_DENSE_STEP = 0.25
"""Makes a Muon step about as long as an Adam step at the same rate."""


class Optimiser:
    """Decay leads back to zero, or to the starting weights when `adapting`."""

    def __init__(self, weights: Weights, decay: float, adapting: bool) -> None:
        self._weights, self._decay = weights, decay
        self._homes = {name: array * np.float32(adapting) for name, array in weights.items()}
        self._moments = {name: np.zeros((2, *array.shape), np.float32) for name, array in weights.items()}
        self.steps = 0

    def step(self, gradients: Weights, rate: float) -> None:
        self.steps += 1
        for name, gradient in gradients.items():
            weights, home, (mean, square) = self._weights[name], self._homes[name], self._moments[name]
            pull = rate * self._decay * (_CUE_DECAY if name == "cues" else 1)
            if name == "cues" or weights.size == len(weights):
                size = rate * math.sqrt(1 - 0.995**self.steps) / (1 - 0.9**self.steps)
                _adam(
                    weights.ravel(), gradient.ravel(), mean.ravel(), square.ravel(), home.ravel(), size, pull
                )
            else:
                mean += (1 - _MOMENTUM) * (gradient - mean)
                direction = orthogonalised(gradient + _MOMENTUM * (mean - gradient))
                size = rate * _DENSE_STEP * math.sqrt(max(weights.shape))
                weights -= size * direction + pull * (weights - home)


def orthogonalised(matrix: Floats) -> Floats:
    """The matrix with its singular values brought near 1, so that rare features learn as fast as common ones.

    Five Newton-Schulz steps, with the coefficients of Jordan et al. (2024), "Muon".
    """
    if len(matrix) > len(matrix.T):
        return orthogonalised(matrix.T).T
    matrix = matrix / (np.linalg.norm(matrix) + np.float32(1e-9))
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix


@compiled
def _adam(
    weights: Floats, gradient: Floats, mean: Floats, square: Floats, home: Floats, rate: float, decay: float
) -> None:
    size, pull = np.float32(rate), np.float32(decay)
    for k in range(len(weights)):
        # The offsets keep the moments of unused weights from sinking into slow subnormal numbers.
        mean[k] += np.float32(0.1) * (gradient[k] - mean[k] + np.float32(1e-20))
        square[k] += np.float32(0.005) * (gradient[k] * gradient[k] - square[k] + np.float32(1e-20))
        weights[k] -= size * mean[k] / (np.sqrt(square[k]) + np.float32(1e-5)) + pull * (weights[k] - home[k])
