"""Pairs each message with those before it and describes each pair in bits."""

import math
import re
from collections import OrderedDict
from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from disentangler.classic.settings import ClassicSettings
from disentangler.compiling import compiled_allocating
from disentangler.messages import Message
from disentangler.reference_words import (
    MAX_CHARACTERS,
    QUESTION_WORDS,
    THANKS,
    split_words,
    surprisals,
    word_id,
)

NAME_MEMORY = 200
"""For how many messages an author's typed name counts as a mention."""
_COMMONEST = 50
_GAP_BINS, _WORD_BINS = 28, 10
_DISCOURSE_CUES = ("greeting", "answer", "thanks", "question", "long")
_CONTENT_CUES = ("jargon", "code", "link")
_PEOPLE = (
    "same author",
    "later mentions earlier",
    "earlier mentions later",
    "same mention",
    "later mentions another",
    "earlier mentions another",
)
FEATURES = (
    *(f"chat: gap {index}" for index in range(_GAP_BINS)),
    *(f"chat: {name}" for name in _PEOPLE),
    *(f"content: shared word {index}" for index in range(_WORD_BINS)),
    *(
        f"{group}: {side} {cue}"
        for side in ("later", "earlier")
        for group, cues in (("discourse", _DISCOURSE_CUES), ("content", _CONTENT_CUES))
        for cue in cues
    ),
)
_WIDTH = len(FEATURES)
_PEOPLE_AT = _GAP_BINS
_SHARED_AT = _PEOPLE_AT + len(_PEOPLE)
_CUES_AT = _SHARED_AT + _WORD_BINS
_CUE_COUNT = len(_DISCOURSE_CUES) + len(_CONTENT_CUES)

# A message is a row of integers: these columns, its cues, the people it mentions, then its sorted words.
_CONVERSATION, _MILLISECONDS, _AUTHOR, _NOTICE, _MENTION_COUNT, _WORD_COUNT, _CUES = range(7)
_LISTS = _CUES + _CUE_COUNT
_MAX_MENTIONS, _MAX_WORDS = 8, 200

_GREETINGS = frozenset({"hi", "hey", "hello", "heya", "hiya", "howdy", "yo", "morning", "greetings"})
_ANSWERS = frozenset({"yes", "yeah", "yea", "yep", "yup", "no", "nope", "nah", "ok", "okay", "sure", "right"})
# Jargon is told by its shape: snake_case, camelCase, a.b, a/b, utf8, f() or --flag.
_JARGON = re.compile(r"[a-z](?:[A-Z0-9]|[_./][a-z]{2}|\(\))|--[a-z]")


def columns(groups: tuple[str, ...]) -> NDArray[np.int64]:
    return np.flatnonzero([name.startswith(groups) for name in FEATURES])


def word_bins(arrays: Mapping[str, NDArray[Any]]) -> dict[int, int]:
    """Each counted word's bin by log probability; -1 for the commonest, which are left out."""
    surprisal = surprisals(arrays)
    bins = {word: min(max(int(value) - 4, 0), _WORD_BINS - 2) for word, value in surprisal.items()}
    return bins | dict.fromkeys(islice(surprisal, _COMMONEST), -1)


class PairWindow:
    """One channel's latest messages."""

    def __init__(self, settings: ClassicSettings, bins: Mapping[int, int]) -> None:
        self._settings, self._bins = settings, bins
        self._rows = np.zeros((settings.reach + 1, _LISTS + _MAX_MENTIONS + _MAX_WORDS), dtype=np.int64)
        self._names: OrderedDict[str, tuple[int, str]] = OrderedDict()
        self._position = -1

    def read(self, message: Message) -> None:
        self._position += 1
        text = message.text[:MAX_CHARACTERS]
        words = split_words(text)
        distinct = dict.fromkeys(words).keys()
        names = self._names
        people = {*message.mentions, *(names[word][1] for word in distinct if word in names)} - {
            message.author
        }
        mentions = [hash(person) for person in sorted(people)[:_MAX_MENTIONS]]
        # A word's bin rides in the low bits of its id.
        binned = sorted(
            word << 4 | rarity
            for word in map(word_id, islice(distinct, _MAX_WORDS))
            if (rarity := self._bins.get(word, _WORD_BINS - 1)) >= 0
        )
        row = [
            0,
            round(message.timestamp.timestamp() * 1000),
            hash(message.author),
            message.notice,
            len(mentions),
            len(binned),
            not _GREETINGS.isdisjoint(words[:3]),
            not _ANSWERS.isdisjoint(words[:2]),
            not THANKS.isdisjoint(words) or "makes sense" in text.lower(),
            "?" in text or not QUESTION_WORDS.isdisjoint(words[:2]),
            len(words) > 10,
            _JARGON.search(text) is not None,
            "`" in text,
            "://" in text,
            *mentions,
            *binned,
        ]
        self._rows[self._position % len(self._rows), : len(row)] = row
        self._learn_name(message)

    def pairs(self) -> tuple[NDArray[np.uint8], NDArray[np.int64], NDArray[np.int64]]:
        """The newest message's pairs, nearest first: features, how far back, and which conversation."""
        return _pairs(self._rows, self._position, self._settings.window * 1000.0, self._settings.recent)

    def place(self, conversation: int) -> None:
        self._rows[self._position % len(self._rows), _CONVERSATION] = conversation

    def _learn_name(self, message: Message) -> None:
        names = self._names
        for name in split_words(message.display_name)[:1]:
            if self._bins.get(word_id(name)) != -1:
                names[name] = self._position, message.author
                names.move_to_end(name)
        if names and next(iter(names.values()))[0] <= self._position - NAME_MEMORY:
            names.popitem(last=False)


@compiled_allocating
def _pairs(
    rows: NDArray[np.int64], position: int, window: float, recent: int
) -> tuple[NDArray[np.uint8], NDArray[np.int64], NDArray[np.int64]]:
    later = rows[position % len(rows)]
    reach = 0 if later[_NOTICE] else min(position, len(rows) - 1)
    features = np.zeros((reach, _WIDTH), dtype=np.uint8)
    backs, conversations = np.zeros(reach, dtype=np.int64), np.zeros(reach, dtype=np.int64)
    count = 0
    for back in range(1, reach + 1):
        earlier = rows[(position - back) % len(rows)]
        gap = max(later[_MILLISECONDS] - earlier[_MILLISECONDS], 0)
        if not earlier[_NOTICE] and (count < recent or gap <= window):
            features[count, min(int(math.log(1 + gap / 1000) / math.log(1.5)), _GAP_BINS - 1)] = 1
            _compare(later, earlier, features[count])
            backs[count], conversations[count] = back, earlier[_CONVERSATION]
            count += 1
    return features[:count], backs[:count], conversations[:count]


@compiled_allocating
def _compare(later: NDArray[np.int64], earlier: NDArray[np.int64], bits: NDArray[np.uint8]) -> None:
    bits[_PEOPLE_AT] = later[_AUTHOR] == earlier[_AUTHOR]
    for side in range(2):
        one, other = (later, earlier) if side == 0 else (earlier, later)
        for cue in range(_CUE_COUNT):
            bits[_CUES_AT + side * _CUE_COUNT + cue] = one[_CUES + cue]
        for person in one[_LISTS : _LISTS + one[_MENTION_COUNT]]:
            bits[_PEOPLE_AT + side + (1 if person == other[_AUTHOR] else 4)] = 1
            for index in range(other[_MENTION_COUNT]):
                if other[_LISTS + index] == person:
                    bits[_PEOPLE_AT + 3] = 1
    ours, theirs = _LISTS + later[_MENTION_COUNT], _LISTS + earlier[_MENTION_COUNT]
    our_end, their_end = ours + later[_WORD_COUNT], theirs + earlier[_WORD_COUNT]
    while ours < our_end and theirs < their_end:
        our_word, their_word = later[ours], earlier[theirs]
        if our_word == their_word:
            bits[_SHARED_AT + (our_word & 15)] = 1
        ours += our_word <= their_word
        theirs += their_word <= our_word
