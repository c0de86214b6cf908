"""The sizes and memory layouts that the compiled code works on.

Each is one NumPy record. That gives every field a name, lets Numba see constant loop bounds, and makes a call
from Python cost one argument.
"""

from functools import cache
from typing import Any

import numpy as np

Record = Any
"""A NumPy record, or an array of them, whose fields compiled code reads as attributes."""

WINDOW = 256
"""Messages kept per channel, in a ring. Message number n lives in row n % WINDOW."""
HISTORY = 4 * WINDOW
"""A candidate's summary draws on its own window's vectors, those on their window's mean, and that mean on the
names known a window earlier still."""
CANDIDATES = 40
"""At most this many options are scored. Option 0 is always "opens a conversation"."""
CHARACTERS = 4000
"""Of a longer text only the start is read."""
WORDS = 96
ADDRESSEES = 3
WORD_CUES, PHRASE_CUES = 32, 5
"""A message's cues are its first words, and the first few pairs of them."""
CUES = WORD_CUES + PHRASE_CUES
WORD_CUE_BUCKETS = 4096
CUE_BUCKETS = 2 * WORD_CUE_BUCKETS
WORD_BUCKETS = 8192
NAME_BUCKETS = 8192
PIECES = 30522
PIECE_SLOTS = 1 << 16
CODE_POINTS = 0x20000
STATIC = 128
"""Dimensions of a word piece's vector."""
TONE_AXES = 32
TONE = 3 * TONE_AXES
"""See `tone.py`. Without a sentence encoder a message has none."""
SUMMARY = 48
HIDDEN = 96
TOP = 32
NEVER = -2 * WINDOW
"""A message number that lies in no window."""


def _fields(names: str, kind: type) -> list[tuple[str, type]]:
    return [(name, kind) for name in names.split()]


def _features(names: str) -> np.dtype[np.void]:
    return np.dtype(_fields(names, np.float32), align=True)


MESSAGE = _features("""
    length empty short question ends_in_question link link_share code quote command digits unknown_words
    addresses mentions addressee_absent addressee_fame addressee_time addressee_distance addressee_spoke_to_me
    native threaded bot newcomer my_time my_distance my_activity my_fame my_openings spoken_to i_spoke_last
    gap gap_short gap_relative best_cosine usual_cosine best_overlap novelty
    channel_known channel_pace channel_burst channel_speakers channel_turns channel_newcomers channel_native
    channel_threaded channel_addressed channel_openers channel_switches channel_length
    my_conversations my_length special_words special_novelty
""")
PAIR = _features("""
    distance previous near time time_minute time_quarter time_hours time_relative
    same_author i_address_them i_mention_them they_address_me they_mention_me same_addressee
    i_address_other they_address_other my_latest their_latest latest_to_me i_spoke_since
    my_calls their_calls my_last_addressee their_last_addressee
    newest first cosine cosine_behind overlap overlap_share rarest_word identifier quoted
    cosine_relative cosine_long same_link
    special phrase other_link depth
""")
CONVERSATION = _features("""
    size single people age silence silence_relative silence_distance rank my_share im_in_it my_last my_time
    my_turn i_opened addressee_in_it addressee_last addressee_opened addressed_in_it last_is_mine
    last_addresses_me last_asks native_share mean_cosine max_cosine recent_cosine first_cosine cosine_behind
    overlap overlap_behind exclusive_words cohesion centre_cosine centre_cosine_behind others_cosine
    my_cosine special special_behind identifier same_link addressee_to_me addressee_time moved_on my_rank
    last_addresses_other last_gap
""")
MESSAGE_SIZE, PAIR_SIZE, CONVERSATION_SIZE = (len(each.names or ()) for each in (MESSAGE, PAIR, CONVERSATION))
FEATURE_NAMES = [
    f"{group}.{name}"
    for group, dtype in (("message", MESSAGE), ("pair", PAIR), ("conversation", CONVERSATION))
    for name in dtype.names or ()
]

_I, _F = np.int64, np.float32

ROW = np.dtype(
    [
        ("id", _I),
        ("author", _I),
        ("time", np.float64),
        ("conversation", _I),
        ("previous", _I),  # number of the conversation's message before this one
        ("previous_own", _I),  # number of the author's message before this one
        ("addressees", _I, ADDRESSEES),
        ("addressed", np.int32),  # how many of them are plainly addressed; these come first
        ("named", np.int32),  # those, and the ones merely mentioned
        ("name", _I),
        ("first_name", _I),
        ("name_start", _I),
        ("link", _I),  # hash of its first link, or 0
        ("words", np.int32),
        ("length", _F),
        ("pause", _F),
        ("bond", _F),  # mean cosine with the conversation that it joined
        ("notice", np.bool_),
        ("native", np.bool_),
        ("threaded", np.bool_),
        ("asks", np.bool_),
        ("command", np.bool_),
        ("after_command", np.bool_),
        ("newcomer", np.bool_),
        ("turn", np.bool_),
        ("opener", np.bool_),
        ("switch", np.bool_),
        ("joins", np.bool_),  # the author's first message in this conversation
    ],
    align=True,
)

TALLY = np.dtype(
    _fields("newest first size people mine my_last since_mine to_me theirs native word slot", np.int32)
    + _fields("their_last their_calls same_link moved_on my_rank", np.int32)
    + _fields("cosines max_cosine recent_cosine others_cosine bonds overlap exclusive", _F)
    + _fields("my_cosine special identifier", _F),
    align=True,
)
"""What the window holds of one conversation, seen from the new message. Positions count back from it."""

LEXICON = np.dtype(
    [
        ("pieces", np.int32, (PIECE_SLOTS, 2)),  # a hash table of (hash, id)
        ("piece_scales", _F, PIECES),
        ("piece_vectors", np.int8, (PIECES, STATIC)),
        ("character_kinds", np.uint8, CODE_POINTS),
    ],
    align=True,
)

LEANINGS = ("opening_bias", "silence_bias", "youth_bias")
"""The weights that are not learned, but copied from the settings of the same names."""

NETWORK = np.dtype(
    [
        ("cues", _F, (CUE_BUCKETS, SUMMARY)),
        ("message", _F, (MESSAGE_SIZE, SUMMARY)),
        ("tone", _F, (TONE, SUMMARY)),
        ("summary_bias", _F, SUMMARY),
        ("as_candidate", _F, (SUMMARY, HIDDEN)),
        ("as_reply", _F, (SUMMARY, HIDDEN)),
        ("as_opener", _F, (SUMMARY, HIDDEN)),
        ("reply_message", _F, (MESSAGE_SIZE, HIDDEN)),
        ("opener_message", _F, (MESSAGE_SIZE, HIDDEN)),
        ("reply_bias", _F, HIDDEN),
        ("opener_bias", _F, HIDDEN),
        ("pair", _F, (PAIR_SIZE, HIDDEN)),
        ("conversation", _F, (CONVERSATION_SIZE, HIDDEN)),
        ("top", _F, (HIDDEN, TOP)),
        ("top_bias", _F, TOP),
        ("output", _F, (TOP, 1)),
        *((name, _F, 1) for name in LEANINGS),
    ],
    align=True,
)


@cache
def window_layout(encoded: int) -> np.dtype[np.void]:
    """`encoded` is the size of the sentence encoder's vector, or 0.

    Cached, because Numba compares two layouts field by field on every call unless they are one object.
    """
    dimensions = STATIC + encoded
    with_tone = dimensions + (TONE if encoded else 0)
    return np.dtype(
        [
            # What is kept from message to message, beside the rows.
            ("now", _I),  # number of the message being placed
            ("raw_vectors", np.int8, (WINDOW, with_tone)),
            ("raw_total", np.int32, with_tone),
            ("vectors", np.int8, (WINDOW, dimensions)),
            ("keys", _F, (WINDOW, HIDDEN)),
            ("word_hashes", np.int32, (WINDOW, WORDS)),
            ("word_steps", np.uint16, (WINDOW, WORDS)),  # back to the bucket's entry before this one
            ("word_heads", _I, WORD_BUCKETS),
            ("word_counts", np.int16, WORD_BUCKETS),
            ("names", np.int32, NAME_BUCKETS),
            # Worked out afresh for each message.
            ("centred", _F, with_tone),
            ("meaning", _F, with_tone),
            ("tone", _F, TONE),
            ("cues", np.int32, CUES),
            ("cue_count", _I),
            ("cue_weight", _F),
            ("word_marks", np.uint8, WORDS),
            ("word_rarities", _F, WORDS),
            ("word_weight", _F),
            ("quoted_weight", _F),
            ("alike", _I, 3),
            ("cosines", _F, WINDOW),  # this and the next ten: by distance back
            ("overlaps", _F, WINDOW),
            ("rarest", _F, WINDOW),
            ("quoted", _F, WINDOW),
            ("identifiers", _F, WINDOW),
            ("special", _F, WINDOW),
            ("phrases", _F, WINDOW),
            ("depths", np.uint8, WINDOW),  # later messages of its conversation
            ("groups", np.int32, WINDOW),
            ("distances", np.int32, WINDOW),
            ("next_groups", np.uint8, WINDOW),  # where its author spoke next, or 0
            ("group_count", _I),
            ("my_last", _I),
            ("addressee_last", _I),
            ("last_to_me", _I),
            ("pace", _F),
            ("count", _I),  # options
            ("backs", _I, CANDIDATES),
            ("option_slots", _I, CANDIDATES),
            ("slot_count", _I),  # one more than the conversations that have a candidate
            ("slot_groups", _I, CANDIDATES),
            ("option_conversations", _I, CANDIDATES),
            ("probabilities", _F, CANDIDATES),
            ("summary", _F, SUMMARY),
            ("reply", _F, HIDDEN),
            ("by_conversation", _F, (CANDIDATES, HIDDEN)),
            ("zeros", _F, HIDDEN),
            ("hidden", _F, HIDDEN),
            ("top", _F, TOP),
            ("rows", ROW, WINDOW),
            ("tallies", TALLY, WINDOW),
            ("message", MESSAGE, 1),
            ("pairs", PAIR, CANDIDATES),
            ("conversations", CONVERSATION, CANDIDATES),
        ],
        align=True,
    )
