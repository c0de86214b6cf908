"""Scores the options. `training/gradients.py` holds the same network in matrix form, to learn it."""

import math

import numpy as np

from disentangler.compiling import compiled
from disentangler.ranker.layout import HIDDEN, MESSAGE_SIZE, SUMMARY, TOP, WINDOW, Record


@compiled
def _add_product(out: Record, inputs: Record, weights: Record, active: Record) -> None:
    """`out += inputs @ weights`, passing over the inputs that are zero, as most are."""
    count = 0
    for index in range(len(inputs)):
        active[count] = index
        count += inputs[index] != 0
    for at in range(0, count - 3, 4):
        a, b, c, d = active[at], active[at + 1], active[at + 2], active[at + 3]
        xa, xb, xc, xd = inputs[a], inputs[b], inputs[c], inputs[d]
        for k in range(len(out)):
            out[k] += xa * weights[a, k] + xb * weights[b, k] + xc * weights[c, k] + xd * weights[d, k]
    for at in range(count - count % 4, count):
        a = active[at]
        xa = inputs[a]
        for k in range(len(out)):
            out[k] += xa * weights[a, k]


@compiled
def summarise(window: Record, network: Record) -> None:
    """Condense the new message, once, into what it contributes as a reply and later as a candidate."""
    summary, features = window.summary, window.message.view(np.float32)
    for k in range(SUMMARY):
        summary[k] = 0
    for cue in range(window.cue_count):
        for k in range(SUMMARY):
            summary[k] += network.cues[window.cues[cue], k]
    share = np.float32(1 / math.sqrt(max(window.cue_count, 1)))
    for k in range(SUMMARY):
        summary[k] = summary[k] * share + network.summary_bias[k]
    _add_product(summary, window.meaning, network.meaning, window.active)
    _add_product(summary, features, network.message, window.active)
    for k in range(SUMMARY):
        summary[k] = window.query[k] = max(summary[k], np.float32(0))
    for k in range(MESSAGE_SIZE):
        window.query[SUMMARY + k] = features[k]
    key = window.keys[window.now % WINDOW]
    for k in range(HIDDEN):
        key[k] = 0
    _add_product(key, summary, network.as_candidate, window.active)


@compiled
def _logit(window: Record, network: Record) -> float:
    for k in range(HIDDEN):
        window.hidden[k] = max(window.hidden[k], np.float32(0))
    for k in range(TOP):
        window.top[k] = network.top_bias[k]
    _add_product(window.top, window.hidden, network.top, window.active)
    logit = np.float32(0)
    for k in range(TOP):
        logit += max(window.top[k], np.float32(0)) * network.output[k]
    return float(logit)


@compiled
def score(window: Record, network: Record) -> None:
    """Fill in each option's probability."""
    hidden, probabilities = window.hidden, window.probabilities
    for k in range(HIDDEN):
        hidden[k], window.reply[k] = network.opener_bias[k], network.reply_bias[k]
    _add_product(hidden, window.query, network.as_opener, window.active)
    probabilities[0] = largest = _logit(window, network)
    _add_product(window.reply, window.query, network.as_reply, window.active)
    for slot in range(1, window.slot_count):
        shared = window.by_conversation[slot]
        for k in range(HIDDEN):
            shared[k] = window.reply[k]
        _add_product(
            shared,
            window.conversations[slot : slot + 1].view(np.float32),
            network.conversation,
            window.active,
        )
    for option in range(1, window.count):
        slot, index = window.option_slots[option], (window.now - window.backs[option]) % WINDOW
        for k in range(HIDDEN):
            hidden[k] = window.by_conversation[slot, k] + window.keys[index, k]
        _add_product(hidden, window.pairs[option : option + 1].view(np.float32), network.pair, window.active)
        probabilities[option] = _logit(window, network)
        largest = max(largest, probabilities[option])
    total = 0.0
    for option in range(window.count):
        probabilities[option] = math.exp(probabilities[option] - largest)
        total += probabilities[option]
    for option in range(window.count):
        probabilities[option] /= total
