"""Reads a message's text once: its words, meaning, cues and the people it names."""

import math

import numpy as np

from disentangler.compiling import compiled
from disentangler.ranker.characters import (
    DIGIT,
    LETTER,
    QUESTION,
    SPACE,
    UNSPACED,
    WHOLE,
    Text,
    extend,
    kind_of,
)
from disentangler.ranker.layout import (
    PHRASE_CUES,
    STATIC,
    WINDOW,
    WORD_CUE_BUCKETS,
    WORD_CUES,
    Record,
)
from disentangler.ranker.people import add_addressee, chunk_end, find_name, find_similar_name, spell
from disentangler.ranker.words import IDENTIFIER, QUOTED, add_meaning, add_word, piece_id

_NEWLINE, _BANG, _COMMA, _SLASH, _COLON, _QUOTE, _AT, _TICK = map(ord, "\n!,/:>@`")
_OPENING, _CLOSING = 1, 2
_EVERYDAY_PIECE = 3000
"""A word with a lower piece id is taken for a name only where it is marked as one."""
_LONGEST_WORD = 24
"""Anything longer is a key or a digest: it can be matched, but means nothing."""
_BARE_SITE = 26
"""A link no longer than this is mostly to a whole site, which says little of a subject."""
RAW_SCALE, _SCALE = 200.0, 300.0
"""The length of a vector in bytes: as it is read, and once it is centred."""
TONE_SCALE = 24.0
"""The usual size of an axis of the tone, in bytes."""
_TONE_WEIGHT = 0.3 / TONE_SCALE


@compiled
def _add_cue(window: Record, hashed: int) -> None:
    if window.cue_count == 0:
        window.cues[0] = extend(hashed, _OPENING) % WORD_CUE_BUCKETS
        window.cue_count = 2
    window.cues[1] = extend(hashed, _CLOSING) % WORD_CUE_BUCKETS
    if window.cue_count < WORD_CUES:
        window.cues[window.cue_count] = hashed % WORD_CUE_BUCKETS
        window.cue_count += 1


@compiled
def _add_phrases(window: Record) -> None:
    """How a message begins says most about whether it answers something."""
    words = window.cue_count
    window.cue_weight = 1 / math.sqrt(max(words, 1))
    for at in range(2, min(words - 1, 2 + PHRASE_CUES)):
        pair = extend(extend(WHOLE, window.cues[at]), window.cues[at + 1])
        window.cues[window.cue_count] = WORD_CUE_BUCKETS + pair % WORD_CUE_BUCKETS
        window.cue_count += 1


@compiled
def _read_name(window: Record, lexicon: Record, text: Text, start: int, end: int, first: bool) -> int:
    """Note whom the chunk names. Returns the end of the name, or `start` if it is none."""
    hashed, packed, letters = spell(lexicon, text, start, end, WHOLE)
    if letters == 0:
        return start
    punctuated = text[end - 1] == _COLON or text[end - 1] == _COMMA
    marked = text[start] == _AT or (first and punctuated)
    found = find_name(window, hashed)
    if found < 0 and not first and not marked:
        return start
    piece = piece_id(lexicon, hashed)
    everyday = 0 < piece < _EVERYDAY_PIECE or letters < 2
    if found < 0 and letters >= 3 and not everyday and (marked or piece == 0):
        found = find_similar_name(window, packed, letters)
    if found < 0 or (everyday and not marked):
        return end if text[start] == _AT else start
    person = window.rows[found]
    if person.name != person.first_name and end + 1 < len(text):
        longer = chunk_end(lexicon, text, end + 1)
        if spell(lexicon, text, end, longer, hashed)[0] == person.name:
            end = longer
    add_addressee(window.rows[window.now % WINDOW], person.author, marked or first or end == len(text))
    return end


@compiled
def _read_chunk(
    window: Record, lexicon: Record, text: Text, at: int, end: int, prose: bool, quoted: bool
) -> tuple[int, int, int]:
    """Read the words between two spaces. Returns how many there are, are unknown, and hold digits."""
    words = unknown = numeric = 0
    while at < end:
        kind = kind_of(lexicon, text[at])
        hashed = extend(WHOLE, text[at])
        stop = at + 1
        if kind == UNSPACED:
            # Pairs of characters stand in for words, which are two characters long on average.
            unknown += not add_meaning(window, lexicon, text, at, stop, hashed) and at % 2 == 0
            words += at % 2 == 0
            if stop < end and kind_of(lexicon, text[stop]) == UNSPACED:
                add_word(window, extend(hashed, text[stop]), 0, quoted * QUOTED)
        elif kind >= LETTER:
            digits = kind == DIGIT
            while stop < end and LETTER <= kind_of(lexicon, text[stop]) <= DIGIT:
                digits |= kind_of(lexicon, text[stop]) == DIGIT
                hashed = extend(hashed, text[stop])
                stop += 1
            piece = add_meaning(window, lexicon, text, at, stop, hashed) if stop - at <= _LONGEST_WORD else 0
            add_word(window, hashed, piece, quoted * QUOTED + (digits and stop - at > 2) * IDENTIFIER)
            if prose and piece:
                _add_cue(window, hashed)
            words += 1
            unknown += not piece
            numeric += digits
        elif prose:
            asks = kind == QUESTION
            window.message[0].question = max(window.message[0].question, asks)
            _add_cue(window, extend(WHOLE, 63) if asks else hashed)
        at = stop
    return words, unknown, numeric


@compiled
def _doubled(text: Text, start: int, end: int, before: int, character: int) -> int:
    """How often `before` is followed by two of `character`."""
    count = 0
    for at in range(start, end - 2):
        count += text[at] == before and text[at + 1] == character and text[at + 2] == character
    return count


@compiled
def read_text(window: Record, lexicon: Record, text: Text, attachments: int) -> None:
    row = window.rows[window.now % WINDOW]
    message = window.message[0]
    window.cue_count = row.link = 0
    for k in range(STATIC):
        window.meaning[k] = 0
    at = words = unknown = numeric = 0
    links = attachments
    fenced = quoted = False
    line_start = True
    while at < len(text):
        if kind_of(lexicon, text[at]) == SPACE:
            if text[at] == _NEWLINE:
                line_start, quoted = True, False
            at += 1
            continue
        end = chunk_end(lexicon, text, at)
        if line_start and not fenced and text[at] == _QUOTE:
            quoted = True
            message.quote = 1
        fences = _doubled(text, at, end, _TICK, _TICK)
        link = _doubled(text, at, end, _COLON, _SLASH) > 0
        prose = not (fenced or fences or link or quoted)
        named = _read_name(window, lexicon, text, at, end, line_start) if prose else at
        if named > at:
            end = named
        else:
            found, strange, digits = _read_chunk(window, lexicon, text, at, end, prose, quoted)
            if not link:
                words, unknown, numeric = words + found, unknown + strange, numeric + digits
        links += link
        if link and row.link == 0 and end - at > _BARE_SITE:
            row.link = spell(lexicon, text, at, end, WHOLE)[0]
        message.code = max(message.code, fences > 0)
        fenced ^= fences % 2 == 1
        line_start = False
        at = end
    _add_phrases(window)
    row.length = message.length = math.log1p(min(words, 100)) / 3
    row.asks = message.question > 0
    row.command = message.command = len(text) > 1 and text[0] == _BANG
    message.empty = words == 0
    message.short = words <= 2
    message.ends_in_question = len(text) > 0 and kind_of(lexicon, text[-1]) == QUESTION
    message.link = links > 0
    message.link_share = links / (links + words + 0.1)
    message.digits = numeric / (words + 1)
    message.unknown_words = unknown / (words + 1)


@compiled
def _inverse_norm(values: Record, start: int, end: int) -> float:
    total = np.float32(1e-9)
    for k in range(start, end):
        total += values[k] * values[k]
    return 1 / math.sqrt(total)


@compiled
def store_meaning(window: Record) -> None:
    """Keep the message's vector and tone less the window's mean: everything in one channel is alike.

    The sum behind the mean is of integers, so that it is exactly the same after a restart.
    """
    index = window.now % WINDOW
    meaning = window.meaning
    size = len(window.vectors[index])
    static = np.float32(RAW_SCALE * _inverse_norm(meaning, 0, STATIC))
    for k in range(STATIC):
        meaning[k] = min(max(meaning[k] * static, np.float32(-127)), np.float32(127))
    share = np.float32(1 / (min(window.now + 1, WINDOW) + 8))
    blank = np.float32(window.rows[index].words > 0)
    centred = window.centred
    for k in range(len(meaning)):
        raw = np.int8(meaning[k])
        window.raw_total[k] += np.int32(raw) - np.int32(window.raw_vectors[index, k])
        window.raw_vectors[index, k] = raw
        centred[k] = blank * (np.float32(raw) - share * np.float32(window.raw_total[k]))
    for k in range(len(meaning) - size):
        window.tone[k] = np.float32(_TONE_WEIGHT) * centred[size + k]
    scale = np.float32(_SCALE * _inverse_norm(centred, 0, size))
    for k in range(size):
        window.vectors[index, k] = np.int8(min(max(centred[k] * scale, np.float32(-127)), np.float32(127)))


@compiled
def match_meaning(window: Record) -> None:
    mine = window.vectors[window.now % WINDOW]
    for back in range(1, min(window.now + 1, WINDOW)):
        theirs = window.vectors[(window.now - back) % WINDOW]
        dot = np.int32(0)
        for k in range(len(mine)):
            dot = np.int32(dot + np.int32(mine[k]) * np.int32(theirs[k]))
        window.cosines[back] = np.float32(dot) * np.float32(1 / _SCALE**2)
