"""Moves a ranker between its records in memory and the named arrays of a model file."""

from collections.abc import Mapping
from itertools import groupby, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from disentangler.model_file import ModelFile
from disentangler.ranker.layout import (
    FEATURE_NAMES,
    LEANINGS,
    LEXICON,
    NETWORK,
    PIECES,
    SUMMARY,
    TONE,
    TONE_AXES,
    WORD_CUE_BUCKETS,
    Record,
)
from disentangler.ranker.tone import Condenser, Floats

Arrays = Mapping[str, NDArray[Any]]

_FEATURE_COUNTS = {
    1: {"message": 49, "pair": 33, "conversation": 30},
    2: {"message": 49, "pair": 36, "conversation": 34},
}
"""An earlier format has the first so many features of each group."""
_FIRST_WITH_TONE, _FIRST_WITH_ALL_LEANINGS = 3, 4


def pack(**records: Record) -> Arrays:
    return {
        f"{part}.{name}": record[name][0] for part, record in records.items() for name in record.dtype.names
    }


def pack_encoder(fingerprint: Floats, condenser: Condenser) -> Arrays:
    return {
        "encoder.fingerprint": fingerprint,
        "encoder.centre": condenser.centre,
        "encoder.axes": condenser.axes,
    }


def unpack_condenser(file: ModelFile) -> Condenser:
    rows = (3, len(file.arrays["encoder.fingerprint"]))
    layout = np.dtype([("centre", np.float32, rows), ("axes", np.float32, (*rows, TONE_AXES))])
    toned = file.header.format_version >= _FIRST_WITH_TONE
    record = _unpack(file.arrays, "encoder", layout) if toned else np.zeros(1, layout)
    return Condenser(record["centre"][0], record["axes"][0])


def unpack_lexicon(file: ModelFile) -> Record:
    lexicon = _unpack(file.arrays, "lexicon", LEXICON)
    ids = lexicon["pieces"][0, :, 1]
    # Compiled code checks no bounds, and its search of the table ends at an empty slot.
    if ids.min() != 0 or ids.max() >= PIECES:
        raise ValueError("its table of word pieces is damaged")
    return lexicon


def unpack_network(file: ModelFile) -> Record:
    version = file.header.format_version
    counts = _FEATURE_COUNTS.get(version, {})
    groups = groupby(FEATURE_NAMES, lambda name: name.partition(".")[0])
    if file.header.features != [name for group, names in groups for name in islice(names, counts.get(group))]:
        raise ValueError("it was trained on other features")
    arrays = _padded(file.arrays, version) if counts else file.arrays
    if version < _FIRST_WITH_ALL_LEANINGS:
        arrays = {**{f"network.{name}": np.zeros(1, np.float32) for name in LEANINGS}, **arrays}
    return _unpack(arrays, "network", NETWORK)


def _padded(arrays: Arrays, version: int) -> Arrays:
    """What later formats added comes last in each array, and gets no weight."""
    heights = _FEATURE_COUNTS[version] | ({"cues": WORD_CUE_BUCKETS} if version == 1 else {})
    heights |= dict.fromkeys(("reply_message", "opener_message"), heights["message"])
    padded = {**arrays, "network.tone": np.zeros((TONE, SUMMARY), np.float32)}
    for name, height in heights.items():
        missing = NETWORK[name].shape[0] - height
        padded[f"network.{name}"] = np.pad(arrays[f"network.{name}"], ((0, missing), (0, 0)))
    return padded


def _unpack(arrays: Arrays, part: str, layout: np.dtype[np.void]) -> Record:
    record: Record = np.zeros(1, layout)
    for name in layout.names or ():
        array = arrays[f"{part}.{name}"]
        if array.shape != layout[name].shape or not np.isfinite(array).all():
            raise ValueError(f"its array {part}.{name} has the wrong shape or values")
        record[name][0] = array
    return record
