"""The training loop: play fresh episodes with the weights so far, learn from them, and again."""

import fnmatch
import math
from collections import Counter
from collections.abc import Mapping
from random import Random

import numpy as np
from threadpoolctl import threadpool_limits

from disentangler.compiling import compiled
from disentangler.errors import UnbraidError
from disentangler.kinds import Progress
from disentangler.ranker.layout import FEATURE_NAMES
from disentangler.ranker.scorer import Ranker
from disentangler.ranker.settings import RankerSettings
from disentangler.ranker.training import gradients
from disentangler.ranker.training.episodes import Episodes
from disentangler.ranker.training.examples import Examples, Floats

_ROUND = 40_000
"""Messages played before learning from them."""
_RUN, _RUNS_PER_BATCH = 16, 16
"""Neighbouring messages share most candidates, so a batch is made of a few runs of them."""
_PASSES, _ADAPTING_PASSES = 60, 150
"""Each labelled message is seen about this often at most, in one guise or another."""
_CUE_DECAY = 3
"""Words are what the ranker could most easily learn by heart."""


def initialise(model: Ranker, seed: int) -> None:
    rng = np.random.default_rng(seed)
    for name, weights in _weights_of(model).items():
        if not name.endswith("bias"):
            weights[:] = rng.normal(
                0, 0.02 if name == "cues" else 0.8 / math.sqrt(len(weights)), weights.shape
            )


def _weights_of(model: Ranker) -> gradients.Weights:
    return {name: model.network[name][0] for name in model.network.dtype.names}


def _unused_rows(without: list[str]) -> list[tuple[str, slice | int]]:
    """Where the weights of the named features lie."""
    places: dict[str, list[tuple[str, slice | int]]] = {
        "text.cues": [("cues", slice(None))],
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


@compiled
def _adam(weights: Floats, gradient: Floats, state: Floats, rate: float, decay: float, step: int) -> None:
    """AdamW. `state` holds the two moments, and the weights that decay leads back to."""
    mean, square, home = state[0], state[1], state[2]
    size = np.float32(rate * math.sqrt(1 - 0.995**step) / (1 - 0.9**step))
    pull = np.float32(rate * decay)
    for k in range(len(weights)):
        # The offsets keep the moments of unused weights from sinking into slow subnormal numbers.
        mean[k] += np.float32(0.1) * (gradient[k] - mean[k] + np.float32(1e-20))
        square[k] += np.float32(0.005) * (gradient[k] * gradient[k] - square[k] + np.float32(1e-20))
        weights[k] -= size * mean[k] / (np.sqrt(square[k]) + np.float32(1e-5)) + pull * (weights[k] - home[k])


def learn(
    model: Ranker,
    episodes: Episodes,
    vectors: Mapping[str, Floats],
    settings: RankerSettings,
    adapting: bool,
    seed: int,
    progress: Progress,
) -> None:
    """Change the model's network in place."""
    random, rng = Random(seed), np.random.default_rng(seed)
    weights = _weights_of(model)
    states = {name: np.zeros((3, array.size), np.float32) for name, array in weights.items()}
    if adapting:
        for name, state in states.items():
            state[2] = weights[name].ravel()
    budget = min(settings.messages, episodes.labelled * (_ADAPTING_PASSES if adapting else _PASSES))
    rounds = max(math.ceil(budget / _ROUND), 4)
    examples = Examples(max(budget // rounds, 64))
    peak = settings.learning_rate / (7 if adapting else 1)
    weights["opening_bias"][:] = step = 0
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
                step += 1
                rate = peak * min(step / 20, 1) * (1 - (round_ + at / len(runs)) / rounds)
                for name, gradient in result.gradients.items():
                    decay = settings.weight_decay * (_CUE_DECAY if name == "cues" else 1)
                    _adam(weights[name].reshape(-1), gradient.reshape(-1), states[name], rate, decay, step)
                _silence(weights, unused)
            progress("Learning", (round_ + 1) / rounds)
    weights["opening_bias"][:] = settings.opening_bias
