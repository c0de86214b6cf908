"""Fits the pair classifiers with scikit-learn and keeps them as arrays."""

from itertools import combinations
from typing import Any

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from disentangler.classic.classifiers import LEAF, array_name
from disentangler.classic.features import FEATURES, columns, word_bins
from disentangler.classic.model import labelled_pairs
from disentangler.classic.settings import ClassicSettings
from disentangler.errors import UnbraidError
from disentangler.kinds import Job
from disentangler.model_file import Header, ModelFile
from disentangler.reference_words import count_words

Arrays = dict[str, NDArray[Any]]


def fit(settings: ClassicSettings, job: Job) -> ModelFile:
    """Fit a classifier for each choice of feature groups, so that they can be switched without training."""
    job.progress("Counting words", 0.0)
    arrays = count_words(job.transcripts)
    features, same = _examples(settings, job, word_bins(arrays))
    choices = [groups for size in (1, 2, 3) for groups in combinations(settings.groups, size)]
    for done, groups in enumerate(choices):
        job.progress(f"Fitting {', '.join(groups)}", 0.3 + 0.7 * done / len(choices))
        for part, array in _fit_classifier(settings, job.seed, features, columns(groups), same).items():
            arrays[array_name(groups, part)] = array
    job.progress("Fitted", 1.0)
    return ModelFile(Header("classic", list(FEATURES), structs.asdict(settings), job.sources), arrays)


def _examples(
    settings: ClassicSettings, job: Job, bins: dict[int, int]
) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    labelled = sum(len(transcript.conversations) for transcript in job.transcripts)
    drawn = np.random.default_rng(job.seed).permutation(labelled) < settings.sample
    features, truth = bytearray(), bytearray()
    for done, (bits, same) in enumerate(labelled_pairs(job.transcripts, settings, bins)):
        if done % 1000 == 0:
            job.progress("Pairing messages", 0.3 * done / labelled)
        if drawn[done]:
            features += bits.tobytes()
            truth += same.tobytes()
    if not (0 in truth and 1 in truth):
        raise UnbraidError(
            "Training needs neighbouring messages of the same conversation and of different ones. Label more."
        )
    return np.frombuffer(features, np.uint8).reshape(-1, len(FEATURES)), np.frombuffer(truth, np.bool_)


def _fit_classifier(
    settings: ClassicSettings,
    seed: int,
    features: NDArray[np.uint8],
    used: NDArray[np.int64],
    same: NDArray[np.bool_],
) -> Arrays:
    from scipy.sparse import csr_array
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression

    if settings.classifier == "forest":
        forest = RandomForestClassifier(settings.trees, min_samples_leaf=settings.leaf, random_state=seed)
        return _forest_arrays([tree.tree_ for tree in forest.fit(features[:, used], same).estimators_], used)
    fitted = LogisticRegression(C=settings.c, max_iter=1000, random_state=seed)
    fitted.fit(csr_array(features[:, used]), same)
    weights = np.zeros(len(FEATURES) + 1, dtype=np.float32)
    weights[used], weights[-1] = fitted.coef_[0], fitted.intercept_[0]
    return {"weights": weights}


def _forest_arrays(trees: list[Any], used: NDArray[np.int64]) -> Arrays:
    roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
    nodes = [
        np.column_stack(
            [
                np.where(tree.feature < 0, LEAF, used[tree.feature]),
                tree.children_left + root,
                tree.children_right + root,
            ]
        )
        for tree, root in zip(trees, roots, strict=True)
    ]
    return {
        "roots": roots.astype(np.int32),
        "nodes": np.concatenate(nodes).astype(np.int32),
        "shares": np.concatenate([tree.value[:, 0, 1] for tree in trees]).astype(np.float32),
    }
