"""Words, their counts and English cue words, for the two reference methods."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from disentangler.messages import Transcript

MAX_CHARACTERS = 4000
"""How much of a message is read."""
_MIN_COUNT = 3
_MAX_WORDS = 50_000
# Thai, kana and Han are written without spaces, so each of their characters stands for a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[^\W{_UNSPACED}]+|[{_UNSPACED}]")

THANKS = frozenset({"thanks", "thank", "thx", "thanx", "ty", "tysm", "tnx", "cheers"})
QUESTION_WORDS = frozenset({"who", "what", "when", "where", "why", "which", "how", "anyone", "anybody"})


def split_words(text: str) -> list[str]:
    return _WORD.findall(text[:MAX_CHARACTERS].casefold())


def word_id(word: str) -> int:
    """Stands for the word in model files and compiled code."""
    return crc32(word.encode())


def count_words(transcripts: Iterable[Transcript]) -> dict[str, NDArray[Any]]:
    """A model file's `words`, commonest first, and the `word_shares` of the text that each makes up."""
    counts = Counter(
        word
        for transcript in transcripts
        for message in transcript.messages
        if not message.notice
        for word in split_words(message.text)
    )
    kept = [(word, count) for word, count in counts.most_common(_MAX_WORDS) if count >= _MIN_COUNT]
    return {
        "words": np.array([word_id(word) for word, _ in kept], dtype=np.uint32),
        "word_shares": np.array([count for _, count in kept], dtype=np.float32) / max(counts.total(), 1),
    }


def surprisals(arrays: Mapping[str, NDArray[Any]]) -> dict[int, float]:
    """Minus the natural logarithm of each counted word's probability by id, commonest first."""
    shares = arrays["word_shares"]
    if not (shares > 0).all():
        raise ValueError("a word has no share of the text")
    return dict(zip(arrays["words"].tolist(), (-np.log(shares)).tolist(), strict=True))
