"""The ranker as the engine sees it: one channel's window, and the compiled steps that work on it."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from disentangler.compiling import compiled
from disentangler.messages import Message
from disentangler.ranker import candidates, network, people, reading, survey, words
from disentangler.ranker.characters import Text, code_points
from disentangler.ranker.layout import (
    CHARACTERS,
    HISTORY,
    NEVER,
    STATIC,
    WINDOW,
    WORDS,
    Record,
    window_layout,
)
from disentangler.scoring import OPENS, Choice
from disentangler.voting import vote

Encode = Callable[[str], NDArray[np.int8]]

_NOBODY = -1
"""No string's hash."""
_NOTICE, _THREADED, _BOT, _ATTACHED = 1, 2, 4, 8
_NOTICE_CONFIDENCE = 0.99


@dataclass(frozen=True)
class Ranker:
    kind: str
    lexicon: Record
    network: Record
    encode: Encode | None = None
    encoded_size: int = 0

    history: ClassVar[int] = HISTORY

    def scorer(self) -> "RankerScorer":
        return RankerScorer(self)


class RankerScorer:
    def __init__(self, model: Ranker) -> None:
        self._model = model
        self.window: Record = np.zeros(1, window_layout(model.encoded_size))
        self.window["word_heads"] = NEVER * WORDS
        self.window["names"] = NEVER
        self._encoded = self.window["meaning"][0, STATIC:]
        self._held: deque[NDArray[np.int8]] = deque(maxlen=HISTORY)
        """The encoder's vectors, kept alive for the scorer that replaces this one."""

    def read(self, message: Message) -> None:
        model, mentions = self._model, message.mentions
        if model.encode is not None:
            self._held.append(model.encode("" if message.notice else message.text))
            self._encoded[:] = 0 if message.notice else self._held[-1]
        name = code_points(message.display_name)
        # Ids are only ever compared, so a hash that differs from process to process serves.
        _read(
            self.window,
            model.lexicon,
            model.network,
            code_points(message.text[:CHARACTERS].rstrip()),
            name,
            hash(message.id),
            hash(message.author),
            message.timestamp.timestamp(),
            _NOBODY if message.reply_to is None else hash(message.reply_to),
            hash(mentions[0]) if mentions else _NOBODY,
            hash(mentions[1]) if len(mentions) > 1 else _NOBODY,
            message.notice * _NOTICE
            + message.threaded * _THREADED
            + message.bot * _BOT
            + (message.attachments > 0) * _ATTACHED,
        )

    def choose(self) -> Choice:
        return _choose(self.window, self._model.network)

    def place(self, conversation: int) -> None:
        survey.place(self.window, conversation)


@compiled
def _read(
    windows: Record,
    lexicons: Record,
    networks: Record,
    text: Text,
    name: Text,
    identity: int,
    author: int,
    time: float,
    reply_to: int,
    mention: int,
    second_mention: int,
    flags: int,
) -> None:
    window, lexicon = windows[0], lexicons[0]
    row, message = window.rows[window.now % WINDOW], window.message[0]
    features = window.message.view(np.float32)
    for index in range(len(features)):
        features[index] = 0
    words.forget_words(window)
    row.id, row.author, row.time = identity, author, time
    row.addressed = row.named = 0
    row.notice = flags & _NOTICE > 0
    row.native = message.native = reply_to != _NOBODY
    row.threaded = message.threaded = flags & _THREADED > 0
    message.bot = flags & _BOT > 0
    if row.native:
        for back in range(1, min(window.now + 1, WINDOW)):
            if survey.earlier(window, back).id == reply_to:
                people.add_addressee(row, survey.earlier(window, back).author, True)
                break
    for person in (mention, second_mention):
        if person != _NOBODY:
            people.add_addressee(row, person, True)
    people.learn_name(window, lexicon, name)
    reading.read_text(window, lexicon, text[: 0 if row.notice else len(text)], flags & _ATTACHED > 0)
    reading.store_meaning(window)
    if row.notice:
        window.group_count = 0
        return
    reading.match_meaning(window)
    survey.tally_conversations(window)
    words.match_words(window)
    survey.describe_author(window)
    survey.describe_channel(window)
    candidates.describe_likeness(window)
    network.summarise(window, networks[0])


@compiled
def _choose(windows: Record, networks: Record) -> Choice:
    window = windows[0]
    if survey.earlier(window, 0).notice:
        return OPENS, 0, _NOTICE_CONFIDENCE
    candidates.choose_candidates(window)
    candidates.describe_conversations(window)
    candidates.describe_pairs(window)
    network.score(window, networks[0])
    winner, mass = vote(window.option_conversations[: window.count], window.probabilities[: window.count])
    return window.option_conversations[winner], window.backs[winner], min(mass, 1.0)
