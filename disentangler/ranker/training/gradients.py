"""The network of `ranker/network.py` over a batch of examples, and the gradient of its loss."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from disentangler.ranker.layout import CUE_BUCKETS, CUES, PAIR_SIZE
from disentangler.ranker.tone import Floats
from disentangler.ranker.training.examples import Examples

Weights = dict[str, Floats]
_TINY = 1e-20
_NOISE, _TONE_NOISE = 0.4, 3.6


@dataclass(frozen=True)
class Pass:
    loss: float
    probabilities: Floats
    """Of opening, for each example; then of each candidate."""
    gradients: Weights


def _gatherer(columns: NDArray[np.int64], width: int) -> Any:
    """The matrix that picks these rows of another. Its transpose adds gradients back up."""
    ones = np.ones(len(columns), np.float32)
    return csr_matrix((ones, columns, np.arange(len(columns) + 1)), (len(columns), width))


def _bag_of_cues(examples: Examples, messages: NDArray[np.int64], keep: NDArray[np.bool_]) -> Any:
    used = (np.arange(CUES) < examples.cue_counts[messages, None]) & keep
    shares = np.repeat(examples.cue_weights[messages], used.sum(axis=1))
    starts = np.concatenate([[0], used.sum(axis=1).cumsum()])
    return csr_matrix((shares, examples.cues[messages][used], starts), (len(messages), CUE_BUCKETS))


def run(
    weights: Weights, examples: Examples, batch: NDArray[np.int64], dropout: float, rng: np.random.Generator
) -> Pass:
    """The loss is -log of the mass on the gold conversation, plus -log of the mass on the gold parents."""
    w, size, counts = weights, len(batch), examples.counts[batch]
    starts = counts.cumsum() - counts
    owners = np.repeat(np.arange(size), counts)
    rows = np.arange(counts.sum()) + (examples.starts[batch] - starts)[owners]
    messages, where = np.unique(np.concatenate([batch, examples.candidates[rows]]), return_inverse=True)
    own, theirs = where[:size], where[size:]

    # Words are hidden at random, so that the ranker does not come to lean on one channel's vocabulary.
    cues = _bag_of_cues(examples, messages, rng.random((len(messages), CUES)) >= dropout)
    features, pairs = examples.features[messages], examples.pairs[rows]
    # Noise keeps it from telling the training channels apart by their exact habits.
    features += rng.standard_normal(features.shape, np.float32) * np.float32(dropout * _NOISE)
    summary = cues @ w["cues"] + features @ w["message"] + w["summary_bias"]
    if examples.toned:
        tones = examples.tones[messages]
        tones += (
            (rng.random(tones.shape, np.float32) - 0.5) * (tones != 0) * np.float32(dropout * _TONE_NOISE)
        )
        summary += tones @ w["tone"]
    np.maximum(summary, 0, out=summary)
    my_summary, my_features = summary[own], features[own]
    hidden = np.empty((size + len(rows), len(w["top"])), np.float32)
    hidden[:size] = my_summary @ w["as_opener"] + my_features @ w["opener_message"] + w["opener_bias"]
    np.matmul(pairs, np.vstack([w["pair"], w["conversation"]]), out=hidden[size:])
    hidden[size:] += (my_summary @ w["as_reply"] + my_features @ w["reply_message"] + w["reply_bias"])[owners]
    hidden[size:] += (summary @ w["as_candidate"])[theirs]
    np.maximum(hidden, 0, out=hidden)
    top = np.maximum(hidden @ w["top"] + w["top_bias"], 0)
    logits = top @ w["output"][:, 0]

    example = np.concatenate([np.arange(size), owners])

    def total(values: Floats) -> Floats:
        return values[:size] + np.add.reduceat(values[size:], starts)

    largest = np.maximum(logits[:size], np.maximum.reduceat(logits[size:], starts))
    probabilities = np.exp(np.maximum(logits - largest[example], -30))
    probabilities /= total(probabilities)[example]
    loss, d_logits = 0.0, np.zeros_like(logits)
    for gold, weight in (
        (examples.same_conversation, np.ones(size, np.float32)),
        (examples.is_parent, examples.link_weights[batch]),
    ):
        right = probabilities * np.concatenate([examples.opens[batch], gold[rows]])
        mass = total(right) + _TINY
        loss -= float(weight @ np.log(mass)) / size
        d_logits += (probabilities - right / mass[example]) * (weight / size)[example]

    d_top = np.outer(d_logits, w["output"])
    d_top *= top > 0
    d_hidden = d_top @ w["top"].T
    d_hidden *= hidden > 0
    d_opener, d_candidate = d_hidden[:size], d_hidden[size:]
    d_reply = _gatherer(owners, size).T @ d_candidate
    d_key = _gatherer(theirs, len(messages)).T @ d_candidate
    d_summary = d_key @ w["as_candidate"].T
    d_summary[own] += d_reply @ w["as_reply"].T + d_opener @ w["as_opener"].T
    d_summary *= summary > 0
    d_pairs = pairs.T @ d_candidate
    gradients = {
        "cues": cues.T @ d_summary,
        "message": features.T @ d_summary,
        "summary_bias": d_summary.sum(axis=0),
        "as_candidate": summary.T @ d_key,
        "as_reply": my_summary.T @ d_reply,
        "as_opener": my_summary.T @ d_opener,
        "reply_message": my_features.T @ d_reply,
        "opener_message": my_features.T @ d_opener,
        "reply_bias": d_reply.sum(axis=0),
        "opener_bias": d_opener.sum(axis=0),
        "pair": d_pairs[:PAIR_SIZE],
        "conversation": d_pairs[PAIR_SIZE:],
        "top": hidden.T @ d_top,
        "top_bias": d_top.sum(axis=0),
        "output": top.T @ d_logits[:, None],
    }
    if examples.toned:
        gradients["tone"] = tones.T @ d_summary
    return Pass(loss, probabilities, gradients)
