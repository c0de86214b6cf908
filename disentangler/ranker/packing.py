"""Moves a ranker between its records in memory and the named arrays of a model file."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from disentangler.model_file import ModelFile
from disentangler.ranker.layout import FEATURE_NAMES, LEXICON, NETWORK, PIECES, WORD_CUE_BUCKETS, Record

Arrays = Mapping[str, NDArray[Any]]

_ADDED_IN_2 = (
    *("pair.cosine_relative", "pair.cosine_long", "pair.same_link", "conversation.cohesion"),
    *("conversation.centre_cosine", "conversation.centre_cosine_behind", "conversation.others_cosine"),
)


def pack(**records: Record) -> Arrays:
    return {
        f"{part}.{name}": record[name][0] for part, record in records.items() for name in record.dtype.names
    }


def unpack_lexicon(file: ModelFile) -> Record:
    lexicon = _unpack(file.arrays, "lexicon", LEXICON)
    ids = lexicon["pieces"][0, :, 1]
    # Compiled code checks no bounds, and its search of the table ends at an empty slot.
    if ids.min() != 0 or ids.max() >= PIECES:
        raise ValueError("its table of word pieces is damaged")
    return lexicon


def unpack_network(file: ModelFile) -> Record:
    old = file.header.format_version == 1
    if file.header.features != [name for name in FEATURE_NAMES if not (old and name in _ADDED_IN_2)]:
        raise ValueError("it was trained on other features")
    return _unpack(_padded(file.arrays) if old else file.arrays, "network", NETWORK)


def _padded(arrays: Arrays) -> Arrays:
    """What format 2 added comes last in each array, and gets no weight."""
    rows = Counter(name.partition(".")[0] for name in _ADDED_IN_2) + Counter(cues=WORD_CUE_BUCKETS)
    return {**arrays} | {
        f"network.{name}": np.pad(arrays[f"network.{name}"], ((0, count), (0, 0)))
        for name, count in rows.items()
    }


def _unpack(arrays: Arrays, part: str, layout: np.dtype[np.void]) -> Record:
    record: Record = np.zeros(1, layout)
    for name in layout.names or ():
        array = arrays[f"{part}.{name}"]
        if array.shape != layout[name].shape or not np.isfinite(array).all():
            raise ValueError(f"its array {part}.{name} has the wrong shape or values")
        record[name][0] = array
    return record
