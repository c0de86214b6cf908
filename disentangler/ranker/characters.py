"""Kinds of character, and the hash that words, word pieces and names share."""

import numpy as np
from numpy.typing import NDArray

from disentangler.compiling import compiled
from disentangler.ranker.layout import CODE_POINTS, Record

Text = NDArray[np.uint32]
"""Code points."""

SPACE, SYMBOL, QUESTION, LETTER, DIGIT, UNSPACED = range(6)
"""Words are made of the kinds from LETTER on. UNSPACED letters are of scripts with no space between words."""

WHOLE, CONTINUED = 0x2F0B4C47, 0x5BD1E995
"""Starting values of the hash: for a word or its first piece, and for a later piece."""


def code_points(text: str) -> Text:
    return np.frombuffer(text.casefold().encode("utf-32-le", "replace"), np.uint32)


@compiled
def extend(hashed: int, character: int) -> int:
    # Kept to 31 bits, so that the product fits 64 and Python and machine integers agree.
    mixed = (hashed ^ character) * 0x3D4D51CB
    return (mixed ^ (mixed >> 29)) & 0x7FFFFFFF


@compiled
def kind_of(lexicon: Record, character: int) -> int:
    # The planes beyond the table hold rare ideographs.
    return int(lexicon.character_kinds[character]) if character < CODE_POINTS else UNSPACED
