"""The fitted pair classifiers as plain arrays, so that predicting needs no scikit-learn."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from disentangler.classic.features import FEATURES
from disentangler.compiling import compiled_allocating

Classifier = Callable[[NDArray[np.uint8]], NDArray[np.float32]]
"""Gives each pair's probability of sharing a conversation."""

LEAF = -1


def array_name(groups: tuple[str, ...], part: str) -> str:
    return f"{'+'.join(groups)}.{part}"


def load_classifier(arrays: Mapping[str, NDArray[Any]], groups: tuple[str, ...], kind: str) -> Classifier:
    """Compiled code checks no index, so every shape and index is checked here."""
    if kind == "logistic":
        weights = arrays[array_name(groups, "weights")].astype(np.float64)
        if weights.shape != (len(FEATURES) + 1,) or not np.isfinite(weights).all():
            raise ValueError("its weights do not fit its features")
        return partial(_logistic, weights)
    roots, nodes = (arrays[array_name(groups, part)].astype(np.int32) for part in ("roots", "nodes"))
    shares = arrays[array_name(groups, "shares")].astype(np.float32)
    if not _is_forest(roots, nodes, shares):
        raise ValueError("its trees are broken")
    return partial(_forest, roots, nodes, shares)


def _is_forest(roots: NDArray[np.int32], nodes: NDArray[np.int32], shares: NDArray[np.float32]) -> bool:
    if roots.ndim != 1 or not roots.size or shares.ndim != 1 or nodes.shape != (len(shares), 3):
        return False
    splits = np.flatnonzero(nodes[:, 0] != LEAF)
    tested, children = nodes[splits, 0], nodes[splits, 1:]
    return bool(
        ((roots >= 0) & (roots < len(nodes))).all()
        and ((tested >= 0) & (tested < len(FEATURES))).all()
        and ((children > splits[:, None]) & (children < len(nodes))).all()
        and ((shares >= 0) & (shares <= 1)).all()
    )


@compiled_allocating
def _logistic(weights: NDArray[np.float64], pairs: NDArray[np.uint8]) -> NDArray[np.float32]:
    """The last weight is the intercept."""
    probabilities = np.zeros(len(pairs), dtype=np.float32)
    for pair in range(len(pairs)):
        logit = weights[-1]
        for feature in range(pairs.shape[1]):
            logit += weights[feature] * pairs[pair, feature]
        probabilities[pair] = (1 + math.tanh(logit / 2)) / 2
    return probabilities


@compiled_allocating
def _forest(
    roots: NDArray[np.int32], nodes: NDArray[np.int32], shares: NDArray[np.float32], pairs: NDArray[np.uint8]
) -> NDArray[np.float32]:
    """A node is the feature that it tests, or LEAF, then its children for 0 and for 1."""
    probabilities = np.zeros(len(pairs), dtype=np.float32)
    for pair in range(len(pairs)):
        total = 0.0
        for root in roots:
            node = root
            while nodes[node, 0] != LEAF:
                node = nodes[node, 1 + pairs[pair, nodes[node, 0]]]
            total += shares[node]
        probabilities[pair] = total / len(roots)
    return probabilities
