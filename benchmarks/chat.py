"""Seeded synthetic chat: interleaved conversations with Zipf words, mentions and native replies."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache

import numpy as np

from disentangler import Message, Transcript

START = datetime(2025, 1, 1, tzinfo=UTC)
VOCABULARY = 30_000
_COMMON = (
    "the i to it a you is and that in of for have on with but not this if do can my what so be just how "
    "are or no was get like when use there from an work know try will does yes at one all error thanks"
)
_SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvwz" for vowel in "aeiou"]
_FIRST_ID = 1_300_000_000_000_000_000


@dataclass
class _Conversation:
    label: str
    topic: list[str]
    people: list[int]
    left: int
    last: Message | None = None


def _word(number: int) -> str:
    word = ""
    while number:
        number, digit = divmod(number, len(_SYLLABLES))
        word += _SYLLABLES[digit]
    return word


@cache
def vocabulary() -> list[str]:
    """Commonest first."""
    common = _COMMON.split()
    return common + [_word(1000 + 7 * rank) for rank in range(VOCABULARY - len(common))]


def _zipf_words(seed: int) -> Iterator[list[str]]:
    generator, words = np.random.default_rng(seed), np.array(vocabulary(), dtype=object)
    shares = np.cumsum(1 / np.arange(2, VOCABULARY + 2))
    while True:
        drawn = words[np.searchsorted(shares, generator.random(5000) * shares[-1])].tolist()
        start = 0
        for length in np.minimum(generator.geometric(1 / 12, 300), 120).tolist():
            yield drawn[start : start + length]
            start += length


def labelled_chat(
    count: int, seed: int = 0, *, people: int = 500, pace: float = 20, replies: float = 0.15
) -> Iterator[tuple[Message, str, str]]:
    """One channel's messages, lazily, each with its conversation and its parent (itself for an opener).

    `pace` is the mean number of seconds between messages, and `replies` the share of answers that are native.
    """
    rng, sentences = random.Random(seed), _zipf_words(seed)
    chance = rng.random
    authors = [str(900_000 + person) for person in range(people)]
    names = [_word(9000 + 13 * person).title() for person in range(people)]
    live: list[_Conversation] = []
    milliseconds = 0
    for number in range(count):
        if not live or chance() < 0.3 / len(live):
            members = [int(people * chance() ** 2) for _ in range(rng.randint(2, 4))]
            topic = rng.choices(vocabulary(), k=5)
            live.append(_Conversation(f"T{number}", topic, members, 1 + int(rng.expovariate(1 / 9))))
            conversation = live[-1]
        else:
            conversation = live[int(chance() * len(live))]
        last, words = conversation.last, next(sentences)
        person = conversation.people[int(chance() * len(conversation.people)) if last else 0]
        for _ in range(int(chance() * 4)):
            words.insert(int(chance() * len(words)), conversation.topic[int(chance() * 5)])
        text = " ".join(words) + ("?" if chance() < (0.15 if last else 0.7) else "")
        reply_to = None
        mentions: tuple[str, ...] = ()
        if last and chance() < replies:
            reply_to = last.id
        elif last and last.author != authors[person] and chance() < 0.2:
            text, mentions = f"@{last.name} {text}", (last.author,)
        if chance() < 0.05:
            text += " 👍" if chance() < 0.6 else f" https://example.org/{conversation.topic[0]}"
        milliseconds += 1 + int(rng.expovariate(1 / (pace * 1000)))
        id = str(_FIRST_ID + seed * 10**10 + number)
        time = START + timedelta(milliseconds=milliseconds)
        conversation.last = message = Message(
            id, authors[person], time, text, names[person], reply_to, mentions
        )
        conversation.left -= 1
        if not conversation.left:
            live.remove(conversation)
        yield message, conversation.label, (last or message).id


def chat(count: int, seed: int = 0, *, pace: float = 20, replies: float = 0.15) -> Iterator[Message]:
    """One channel's messages, lazily. Ids are numeric, rise with time and differ between seeds."""
    return (message for message, _, _ in labelled_chat(count, seed, pace=pace, replies=replies))


def chat_transcript(count: int, seed: int = 0) -> Transcript:
    rows = list(labelled_chat(count, seed))
    return Transcript(
        f"channel-{seed}",
        [message for message, _, _ in rows],
        {message.id: conversation for message, conversation, _ in rows},
        {message.id: (parent,) for message, _, parent in rows},
    )
