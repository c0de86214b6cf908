"""Finds who a message speaks to, from names typed bare, shortened or mistyped."""

from disentangler.compiling import compiled
from disentangler.ranker.characters import LETTER, SPACE, WHOLE, Text, extend, kind_of
from disentangler.ranker.layout import ADDRESSEES, NAME_BUCKETS, WINDOW, Record

_START = 7
"""Letters of a name that are kept for loose matching, a byte each."""


@compiled
def spell(lexicon: Record, text: Text, start: int, end: int, hashed: int) -> tuple[int, int, int]:
    """The hash, the packed start and the number of the letters and digits in a stretch of text."""
    packed = letters = 0
    for at in range(start, end):
        if kind_of(lexicon, text[at]) >= LETTER:
            hashed = extend(hashed, text[at])
            if letters < _START:
                packed |= (text[at] % 255 + 1) << (8 * letters)
            letters += 1
    return hashed, packed, letters


@compiled
def chunk_end(lexicon: Record, text: Text, at: int) -> int:
    while at < len(text) and kind_of(lexicon, text[at]) != SPACE:
        at += 1
    return at


@compiled
def learn_name(window: Record, lexicon: Record, name: Text) -> None:
    row = window.rows[window.now % WINDOW]
    row.name, row.name_start, _ = spell(lexicon, name, 0, len(name), WHOLE)
    row.first_name = spell(lexicon, name, 0, chunk_end(lexicon, name, 0), WHOLE)[0]
    window.names[row.name % NAME_BUCKETS] = window.now
    window.names[row.first_name % NAME_BUCKETS] = window.now


@compiled
def find_name(window: Record, hashed: int) -> int:
    """The row of the latest speaker with this name or first name, or -1."""
    number: int = window.names[hashed % NAME_BUCKETS]
    row = window.rows[number % WINDOW]
    if window.now - number < WINDOW and (row.name == hashed or row.first_name == hashed):
        return number % WINDOW
    return -1


@compiled
def find_similar_name(window: Record, packed: int, letters: int) -> int:
    """The row of the latest other speaker whose name starts like this, give or take a slip, or -1."""
    letters = min(letters, _START)
    typed = (1 << (8 * letters)) - 1
    me = window.rows[window.now % WINDOW].author
    for back in range(1, min(window.now + 1, WINDOW // 2)):
        index: int = (window.now - back) % WINDOW
        row = window.rows[index]
        differing = (row.name_start ^ packed) & typed
        if differing & 0xFF or row.notice or row.author == me:
            continue
        slips = 0
        for letter in range(letters):
            slips += (differing >> (8 * letter)) & 0xFF != 0
        if slips == 0 or (letters >= 5 and (slips == 1 or differing & 0xFFFFFFFF == 0)):
            return index
    return -1


@compiled
def add_addressee(row: Record, person: int, plainly: bool) -> None:
    if person == row.author or row.named == ADDRESSEES:
        return
    for index in range(row.named):
        if row.addressees[index] == person:
            return
    row.addressees[row.named] = person
    if plainly:
        row.addressees[row.named] = row.addressees[row.addressed]
        row.addressees[row.addressed] = person
        row.addressed += 1
    row.named += 1


@compiled
def names(row: Record, person: int) -> int:
    """2 if the message plainly addresses the person, 1 if it mentions them, else 0."""
    for index in range(row.named):
        if row.addressees[index] == person:
            return 2 if index < row.addressed else 1
    return 0
