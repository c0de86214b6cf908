"""A word's meaning from its pieces, and an index of the words in the window."""

import math

import numpy as np

from disentangler.compiling import compiled
from disentangler.ranker.characters import CONTINUED, WHOLE, Text, extend
from disentangler.ranker.layout import NEVER, PIECE_SLOTS, STATIC, WINDOW, WORD_BUCKETS, WORDS, Record

QUOTED, IDENTIFIER = 1, 2
"""Marks on a word. An identifier has digits, as an issue number or an error code does."""

FIRST_WORD = 1996
"""BERT's vocabulary lists markers and single characters, and from here on its pieces, commonest first."""
_HALF_RARE = 3000
"""The rank of a piece that is half as rare as a word that the vocabulary lacks."""
_LONGEST_PIECE = 18
_COMMON = 40
"""A word in more of the window's messages than this says nothing about which of them is meant."""


@compiled
def piece_slot(lexicon: Record, hashed: int) -> int:
    """The slot that holds this hash, or the empty one where it would go."""
    slot = hashed % PIECE_SLOTS
    while lexicon.pieces[slot, 1] and lexicon.pieces[slot, 0] != hashed:
        slot = (slot + 1) % PIECE_SLOTS
    return slot


@compiled
def piece_id(lexicon: Record, hashed: int) -> int:
    """Commoner pieces have lower ids. 0 if there is no such piece."""
    return int(lexicon.pieces[piece_slot(lexicon, hashed), 1])


@compiled
def add_meaning(window: Record, lexicon: Record, text: Text, start: int, end: int, hashed: int) -> int:
    """Add the vectors of the word's longest pieces to the message's. Returns its own piece's id, or 0."""
    whole = piece = piece_id(lexicon, hashed)
    at, stop = start, end
    while at < end:
        if not whole:
            piece, stop = 0, at + 1
            hashed = WHOLE if at == start else CONTINUED
            for probe in range(at, min(end, at + _LONGEST_PIECE)):
                hashed = extend(hashed, text[probe])
                found = piece_id(lexicon, hashed)
                if found:
                    piece, stop = found, probe + 1
        scale = lexicon.piece_scales[piece]
        for k in range(STATIC):
            window.meaning[k] += scale * np.float32(lexicon.piece_vectors[piece, k])
        at = stop
    return whole


@compiled
def forget_words(window: Record) -> None:
    """Take the message that leaves the window out of the index."""
    index = window.now % WINDOW
    for word in range(window.rows[index].words):
        window.word_counts[window.word_hashes[index, word] % WORD_BUCKETS] -= 1
    window.rows[index].words = 0


@compiled
def add_word(window: Record, hashed: int, piece: int, marks: int) -> None:
    index = window.now % WINDOW
    row = window.rows[index]
    if row.words == WORDS:
        return
    bucket = hashed % WORD_BUCKETS
    entry = head = window.word_heads[bucket]
    first = window.now * WORDS
    while entry >= first:
        if window.word_hashes[index, entry - first] == hashed:
            return
        entry -= window.word_steps[index, entry - first]
    window.word_hashes[index, row.words] = hashed
    window.word_steps[index, row.words] = min(first + row.words - head, -NEVER * WORDS)
    window.word_marks[row.words] = marks
    rank = max(piece - FIRST_WORD, 200)
    window.word_rarities[row.words] = rank / (rank + _HALF_RARE) if piece else 1
    window.word_heads[bucket] = first + row.words
    window.word_counts[bucket] += 1
    row.words += 1


@compiled
def match_words(window: Record) -> None:
    """Weigh the words that each earlier message and conversation shares with the new one.

    A word's weight is its rarity in this window, so no language needs a list of stop words. The `special`
    weights also ask that the word be rare in the vocabulary, as a product's name is and "really" is not.
    """
    index = window.now % WINDOW
    seen = min(window.now + 1, WINDOW)
    oldest = (window.now + 1 - seen) * WORDS
    for back in range(WINDOW):
        window.overlaps[back] = window.rarest[back] = window.quoted[back] = window.identifiers[back] = 0
        window.special[back] = window.phrases[back] = 0
    total = novel = quoted_total = special_total = special_novel = 0.0
    for word in range(window.rows[index].words):
        hashed = window.word_hashes[index, word]
        count = window.word_counts[hashed % WORD_BUCKETS]
        if count > _COMMON:
            continue
        weight = (math.log((seen + 1) / max(count, 2)) / math.log(WINDOW / 2)) ** 2
        total += weight
        novel += weight * (count == 1)
        quoted = weight * (window.word_marks[word] & QUOTED > 0)
        identifier = weight * (window.word_marks[word] & IDENTIFIER > 0)
        quoted_total += quoted
        special = math.sqrt(weight) * window.word_rarities[word] ** 2
        special_total += special
        special_novel += special * (count == 1)
        before = window.word_hashes[index, word - 1] if word else -1
        entry = window.now * WORDS + word - window.word_steps[index, word]
        while entry >= oldest:
            number, position = entry // WORDS, entry % WORDS
            back = window.now - number
            if back and window.word_hashes[number % WINDOW, position] == hashed:
                window.overlaps[back] += weight
                window.quoted[back] += quoted
                window.identifiers[back] = max(window.identifiers[back], identifier)
                window.rarest[back] = max(window.rarest[back], weight)
                window.special[back] += special
                if position and window.word_hashes[number % WINDOW, position - 1] == before:
                    window.phrases[back] += weight
                tally = window.tallies[window.groups[back]]
                tally.exclusive += weight / (count - 1)
                if tally.word != word:
                    tally.word = word
                    tally.overlap += weight
                    tally.special += special
                    tally.identifier = max(tally.identifier, identifier)
            entry -= window.word_steps[number % WINDOW, position]
    window.word_weight = total
    window.quoted_weight = quoted_total
    window.message[0].novelty = novel / (total + 1)
    window.message[0].special_words = math.log1p(special_total) / 2
    window.message[0].special_novelty = special_novel / (special_total + 0.5)
