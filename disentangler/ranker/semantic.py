"""`semantic`: the ranker, with a sentence encoder's vector beside the static one."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from os import cpu_count
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from disentangler.errors import UnbraidError
from disentangler.kinds import Job, Kind
from disentangler.messages import Message
from disentangler.model_file import ModelFile
from disentangler.ranker.encoder import Encoder
from disentangler.ranker.packing import unpack_condenser, unpack_lexicon, unpack_network
from disentangler.ranker.scorer import Encode, Ranker
from disentangler.ranker.settings import SemanticSettings
from disentangler.ranker.tone import Condenser

_READ_AHEAD = 256


class SemanticRanker(Ranker):
    def read_ahead(self, messages: Iterable[Message]) -> Iterator[Message]:
        assert self.encode is not None
        unread = iter(messages)
        with ThreadPoolExecutor(cpu_count()) as pool:
            while some := list(islice(unread, _READ_AHEAD)):
                # While a vector is held here, the scorer finds it ready.
                _held = list(pool.map(self.encode, [each.text for each in some if not each.notice]))
                yield from some


def _encoder(settings: SemanticSettings, file: ModelFile | None) -> Encoder:
    """Weights mean something only with the encoder that they were fitted to, wherever it is kept now."""
    encoder = Encoder(settings.encoder, settings.tokens)
    if file is not None:
        now, then = encoder.fingerprint(), file.arrays["encoder.fingerprint"]
        if now.shape != then.shape or now @ then < 0.9:
            raise UnbraidError(
                f"{settings.encoder}: the model was trained with another encoder. Give a copy of "
                f"{file.header.settings['encoder']}, or train a model for this one."
            )
    return encoder


def _sparing(encoder: Encoder, condenser: Condenser) -> Encode:
    """Encodes no text that some channel's state still holds, and keeps nothing of one that none does."""
    held: WeakValueDictionary[int, NDArray[np.int8]] = WeakValueDictionary()

    def encode(text: str) -> NDArray[np.int8]:
        if (vector := held.get(hash(text))) is None:
            vector = held[hash(text)] = condenser.condense(encoder.encode(text))
        return vector

    return encode


def _build(settings: SemanticSettings, file: ModelFile | None) -> Ranker:
    if file is None:
        raise UnbraidError("The semantic model's file is missing. Install Unbraid again.")
    encode = _sparing(_encoder(settings, file), unpack_condenser(file))
    size = len(file.arrays["encoder.fingerprint"])
    return SemanticRanker("semantic", unpack_lexicon(file), unpack_network(file), encode, size)


def _fit(settings: SemanticSettings, job: Job) -> ModelFile:
    from disentangler.ranker.training.fitting import fit

    return fit("semantic", settings, job, _encoder(settings, job.start))


KIND = Kind(SemanticSettings, _build, _fit, adaptable=True, tunable=frozenset({"encoder"}))
