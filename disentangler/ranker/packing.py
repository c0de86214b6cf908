"""Moves a ranker between its records in memory and the named arrays of a model file."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from disentangler.model_file import ModelFile
from disentangler.ranker.layout import FEATURE_NAMES, LEXICON, NETWORK, PIECES, Record

Arrays = Mapping[str, NDArray[Any]]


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
    if file.header.features != FEATURE_NAMES:
        raise ValueError("it was trained on other features")
    return _unpack(file.arrays, "network", NETWORK)


def _unpack(arrays: Arrays, part: str, layout: np.dtype[np.void]) -> Record:
    record: Record = np.zeros(1, layout)
    for name in layout.names or ():
        array = arrays[f"{part}.{name}"]
        if array.shape != layout[name].shape or not np.isfinite(array).all():
            raise ValueError(f"its array {part}.{name} has the wrong shape or values")
        record[name][0] = array
    return record
