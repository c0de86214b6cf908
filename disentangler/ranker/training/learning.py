"""The training loop: play fresh episodes with the weights so far, learn from them, and again."""

import fnmatch
import math
from collections import Counter
from random import Random

import numpy as np
from threadpoolctl import threadpool_limits

from disentangler.errors import UnbraidError
from disentangler.kinds import Progress
from disentangler.ranker.layout import FEATURE_NAMES, LEANINGS
from disentangler.ranker.scorer import Ranker
from disentangler.ranker.settings import RankerSettings
from disentangler.ranker.training import gradients
from disentangler.ranker.training.episodes import Episodes
from disentangler.ranker.training.examples import Examples, Vectors
from disentangler.ranker.training.optimiser import Optimiser

_ROUND = 40_000
"""Messages played before learning from them."""
_RUN, _RUNS_PER_BATCH = 16, 16
"""Neighbouring messages share most candidates, so a batch is made of a few runs of them."""
_PASSES, _ADAPTING_PASSES = 60, 150
"""Each labelled message is seen about this often at most, in one guise or another."""
_SHORT_FIT, _LONG_FIT = 30_000, 1_000_000
"""A fit from nothing needs the steps of a short one to learn anything, however few the labels are."""


def initialise(model: Ranker, seed: int) -> None:
    rng = np.random.default_rng(seed)
    for name, weights in _weights_of(model).items():
        if name != "tone" and not name.endswith("bias"):
            spread = 0.02 if name == "cues" else 0.8 / math.sqrt(len(weights))
            weights[:] = rng.normal(0, spread, weights.shape)


def _weights_of(model: Ranker) -> gradients.Weights:
    return {name: model.network[name][0] for name in model.network.dtype.names}


def _unused_rows(without: list[str]) -> list[tuple[str, slice | int]]:
    """Where the weights of the named features lie."""
    places: dict[str, list[tuple[str, slice | int]]] = {
        "text.cues": [("cues", slice(None))],
        "text.tone": [("tone", slice(None))],
    }
    rows: Counter[str] = Counter()
    for name in FEATURE_NAMES:
        group = name.partition(".")[0]
        places[name] = [(group, rows[group])]
        if group == "message":
            places[name] += [(use, rows[group]) for use in ("reply_message", "opener_message")]
        rows[group] += 1
    for part in without:
        if not fnmatch.filter(places, part):
            raise UnbraidError(f"No feature is called {part!r}. The names are in docs/models.md.")
    return [place for part in without for name in fnmatch.filter(places, part) for place in places[name]]


def _silence(weights: gradients.Weights, unused: list[tuple[str, slice | int]]) -> None:
    for name, rows in unused:
        weights[name][rows] = 0


def learn(
    model: Ranker,
    episodes: Episodes,
    vectors: Vectors,
    settings: RankerSettings,
    adapting: bool,
    seed: int,
    progress: Progress,
) -> None:
    """Change the model's network in place."""
    random, rng = Random(seed), np.random.default_rng(seed)
    weights = _weights_of(model)
    optimiser = Optimiser(weights, settings.weight_decay, adapting)
    labelled = episodes.labelled
    wanted = labelled * _ADAPTING_PASSES if adapting else max(labelled * _PASSES, _SHORT_FIT)
    budget = min(settings.messages, wanted)
    rounds = max(math.ceil(budget / _ROUND), 4)
    examples = Examples(max(budget // rounds, 64), toned=bool(vectors))
    # Muon's steps are all of one length, so a fit with few of them needs longer ones to get anywhere.
    haste = min(max(math.sqrt(_LONG_FIT / budget), 1), 4)
    peak = settings.learning_rate / 7 if adapting else settings.learning_rate * haste
    for name in LEANINGS:
        weights[name][:] = getattr(settings, name)
    unused = _unused_rows(settings.without.split())
    _silence(weights, unused)
    # One thread is the fastest for matrices this small, and gives the same sums every time.
    with threadpool_limits(1):
        for round_ in range(rounds):
            examples.clear()
            while examples.messages < examples.size:
                examples.play(episodes.draw(), model, vectors, guided=not (round_ or adapting))
                progress("Learning", (round_ + examples.messages / examples.size / 2) / rounds)
            usable = np.flatnonzero(examples.counts)
            runs = [usable[at : at + _RUN] for at in range(0, len(usable), _RUN)]
            random.shuffle(runs)
            for at in range(0, len(runs), _RUNS_PER_BATCH):
                batch = np.concatenate(runs[at : at + _RUNS_PER_BATCH])
                result = gradients.run(weights, examples, batch, settings.dropout, rng)
                warmth = min((optimiser.steps + 1) / 20, 1)
                optimiser.step(result.gradients, peak * warmth * (1 - (round_ + at / len(runs)) / rounds))
                _silence(weights, unused)
            progress("Learning", (round_ + 1) / rounds)
