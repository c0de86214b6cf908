"""Scores the options. `training/gradients.py` holds the same network in matrix form, to learn it."""

import math

import numpy as np

from disentangler.compiling import compiled
from disentangler.ranker.layer import linear, rectified
from disentangler.ranker.layout import WINDOW, Record

_BRISK = 0.2
"""The pace of a channel with a message every 15 seconds or so."""
_USUAL_SILENCE, _USUAL_RUN = 0.18, 0.5
"""Where the other two leanings are neutral. Like the pace, they are on the scale of `survey.log_time`."""


@compiled
def summarise(window: Record, network: Record) -> None:
    """Condense the new message, once, into what it contributes as a reply and later as a candidate."""
    summary, zeros = window.summary, window.zeros
    for k in range(len(summary)):
        summary[k] = 0
    share = window.cue_weight
    for cue in range(window.cue_count):
        weights = network.cues[window.cues[cue]]
        for k in range(len(weights)):
            summary[k] += share * weights[k]
    linear(summary, summary, zeros, window.tone, network.tone)
    rectified(summary, summary, network.summary_bias, window.message.view(np.float32), network.message)
    linear(window.keys[window.now % WINDOW], zeros, zeros, summary, network.as_candidate)


@compiled
def _logit(window: Record, network: Record) -> float:
    rectified(window.top, network.top_bias, window.zeros, window.hidden, network.top)
    linear(window.top, window.zeros, window.zeros, window.top, network.output)
    return float(window.top[0])


@compiled
def _lean(window: Record, network: Record) -> None:
    """Favour the options that cost most to miss.

    A long conversation that loses a message goes on without it. An opening that is missed, or a young
    conversation that loses its first answer, is swallowed with all that would have followed. In a slow
    channel or after a silence, there is little else going on to keep them apart.
    """
    logits = window.probabilities
    logits[0] += network.opening_bias[0] * (window.pace - _BRISK)
    logits[0] += network.silence_bias[0] * (window.message[0].gap_relative - _USUAL_SILENCE)
    for option in range(1, window.count):
        features = window.conversations[window.option_slots[option]]
        logits[option] -= network.youth_bias[0] * (features.age - features.silence - _USUAL_RUN)


@compiled
def score(window: Record, network: Record) -> None:
    """Fill in each option's probability."""
    hidden, reply, zeros, probabilities = window.hidden, window.reply, window.zeros, window.probabilities
    message = window.message.view(np.float32)
    linear(hidden, network.opener_bias, zeros, window.summary, network.as_opener)
    rectified(hidden, hidden, zeros, message, network.opener_message)
    probabilities[0] = _logit(window, network)
    linear(reply, network.reply_bias, zeros, window.summary, network.as_reply)
    linear(reply, reply, zeros, message, network.reply_message)
    for slot in range(1, window.slot_count):
        features = window.conversations[slot : slot + 1].view(np.float32)
        linear(window.by_conversation[slot], reply, zeros, features, network.conversation)
    for option in range(1, window.count):
        key = window.keys[(window.now - window.backs[option]) % WINDOW]
        features = window.pairs[option : option + 1].view(np.float32)
        rectified(hidden, window.by_conversation[window.option_slots[option]], key, features, network.pair)
        probabilities[option] = _logit(window, network)
    _lean(window, network)
    largest, total = probabilities[0], 0.0
    for option in range(1, window.count):
        largest = max(largest, probabilities[option])
    for option in range(window.count):
        probabilities[option] = math.exp(probabilities[option] - largest)
        total += probabilities[option]
    for option in range(window.count):
        probabilities[option] /= total
