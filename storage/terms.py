"""Splits text into search terms.

The index can only drop a message by being given its terms again, so a change here needs a migration that
builds the index anew.
"""

import re
import unicodedata
from functools import lru_cache

# Thai, Lao, Burmese, Khmer, kana, Han; and Hangul, whose particles are joined to their words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
# \w leaves out the vowel signs of India's scripts.
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0966-\u0dff])+")
_ASCII_WORD = re.compile("[a-z0-9]+")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|e|(?<!s)s)$")


def terms(text: str, *, query: bool = False) -> list[str]:
    """Words without case, accents or common English endings; in unspaced scripts, pairs of characters.

    Single characters of those scripts are indexed too, and looked for when one is typed alone.
    """
    if text.isascii():
        return list(map(_stem, _ASCII_WORD.findall(text.lower())))
    text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text))).casefold()
    found = list(map(_stem, _WORD.findall(_UNSPACED_RUN.sub(" ", text))))
    for run in _UNSPACED_RUN.findall(text):
        found += [run[start : start + 2] for start in range(len(run) - 1)]
        if len(run) == 1 or not query:
            found += run
    return found


@lru_cache(maxsize=1 << 14)
def _stem(word: str) -> str:
    stem = _ENDING.sub("", word)
    if len(stem) > 3 and stem.isascii() and stem[-1].isalpha() and stem[-1] == stem[-2]:
        return stem[:-1]
    return stem[:-1] + "i" if len(stem) > 3 and stem[-1] == "y" else stem
