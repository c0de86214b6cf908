"""Makes a ranker's model file from labelled transcripts."""

from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from os import cpu_count

import msgspec
import numpy as np
from threadpoolctl import threadpool_limits

from disentangler.catalog import SHIPPED
from disentangler.kinds import Job, Progress
from disentangler.model_file import Header, ModelFile, read_model_file
from disentangler.ranker.encoder import DEFAULT_ENCODER, Encoder
from disentangler.ranker.layout import FEATURE_NAMES, NETWORK
from disentangler.ranker.packing import (
    Arrays,
    pack,
    pack_encoder,
    unpack_condenser,
    unpack_lexicon,
    unpack_network,
)
from disentangler.ranker.scorer import Ranker
from disentangler.ranker.settings import RankerSettings, SemanticSettings
from disentangler.ranker.tone import Condenser, Floats
from disentangler.ranker.training.episodes import Episodes
from disentangler.ranker.training.examples import Vectors
from disentangler.ranker.training.learning import initialise, learn
from disentangler.ranker.training.lexicon import distil_lexicon

_ENCODING_SHARE = 0.4
_TEXTS_AT_ONCE = 256
_TONE_TEXTS = 30_000
"""Enough to find the axes of the tone."""


def fit(
    kind: str, settings: RankerSettings, job: Job, encoder: Encoder | None = None, distil: bool = False
) -> ModelFile:
    episodes = Episodes(job.transcripts, settings.simulated, job.seed)
    if distil:
        teacher = Encoder(DEFAULT_ENCODER, SemanticSettings().tokens)
        lexicon = distil_lexicon(teacher, encode_all(teacher, episodes.texts(), job.progress))
    else:
        # The word-piece vectors owe nothing to labels, so a new model borrows the shipped ones.
        lexicon = unpack_lexicon(job.start or read_model_file(SHIPPED / "standard.model"))
    network = unpack_network(job.start) if job.start else np.zeros(1, NETWORK)
    vectors, extra = _encoded(encoder, episodes.sources(), job) if encoder else ({}, {})
    model = Ranker(kind, lexicon, network, encoded_size=len(extra.get("encoder.fingerprint", ())))
    if job.start is None:
        initialise(model, job.seed)
    done = _ENCODING_SHARE if encoder or distil else 0

    def progress(step: str, share: float) -> None:
        job.progress(step, done + (1 - done) * share)

    learn(model, episodes, vectors, settings, job.start is not None, job.seed, progress)
    sources = list(chain(job.start.header.training_data if job.start else (), job.sources))
    header = Header(kind, FEATURE_NAMES, msgspec.to_builtins(settings), sources)
    return ModelFile(header, {**pack(lexicon=model.lexicon, network=model.network), **extra})


def _encoded(encoder: Encoder, texts: list[str], job: Job) -> tuple[Vectors, Arrays]:
    """Each text's vector, and what the model file needs to make the same ones."""
    encoded = encode_all(encoder, texts, job.progress)
    if job.start:
        condenser = unpack_condenser(job.start)
    else:
        sample = texts[:: len(texts) // _TONE_TEXTS + 1]
        # With more threads the rounding, and so the whole fit, would depend on the number of cores.
        with threadpool_limits(1):
            condenser = Condenser.fitted(np.array([encoded[text] for text in sample]))
    vectors = {text: condenser.condense(rows) for text, rows in encoded.items()}
    return vectors, pack_encoder(encoder.fingerprint(), condenser)


def encode_all(encoder: Encoder, texts: list[str], progress: Progress) -> dict[str, Floats]:
    vectors: dict[str, Floats] = {}
    with ThreadPoolExecutor(cpu_count()) as pool:
        for at in range(0, len(texts), _TEXTS_AT_ONCE):
            progress("Encoding", _ENCODING_SHARE * at / len(texts))
            some = texts[at : at + _TEXTS_AT_ONCE]
            vectors.update(zip(some, pool.map(encoder.encode, some), strict=True))
    return vectors
