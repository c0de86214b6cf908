"""Separates a channel's interleaved messages into conversations, one message at a time."""

from disentangler.catalog import DEFAULT_MODEL, MODEL_NAMES, build_model, load_model, train
from disentangler.engine import Disentangler, predict
from disentangler.errors import UnbraidError
from disentangler.messages import Anchor, Assignment, Message, Transcript
from disentangler.scoring import Model

__all__ = [
    "DEFAULT_MODEL",
    "MODEL_NAMES",
    "Anchor",
    "Assignment",
    "Disentangler",
    "Message",
    "Model",
    "Transcript",
    "UnbraidError",
    "build_model",
    "load_model",
    "predict",
    "train",
]
