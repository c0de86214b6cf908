"""Plays episodes through the real engine, and keeps the features that it worked out."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from disentangler.engine import predict
from disentangler.messages import Message
from disentangler.ranker.layout import (
    CANDIDATES,
    CONVERSATION_SIZE,
    CUES,
    MESSAGE_SIZE,
    PAIR_SIZE,
    STATIC,
    TONE,
)
from disentangler.ranker.scorer import Ranker, RankerScorer
from disentangler.ranker.training.episodes import Episode
from disentangler.ranker.training.lines import Line
from disentangler.scoring import OPENS, Choice

Vectors = Mapping[str, NDArray[np.int8]]
"""What the encoder makes of each of the texts. Empty for `standard`."""
_LINK_WEIGHT, _SIMULATED_LINK_WEIGHT, _GUESSED_LINK_WEIGHT = 0.4, 0.12, 0.024
"""What the parent counts for in the loss, beside the conversation."""


class Examples:
    """Room for `size` messages. An example is a labelled message with its candidates."""

    def __init__(self, size: int, toned: bool) -> None:
        self.size, self.toned = size, toned
        self.messages = self.options = 0
        self.features = np.zeros((size, MESSAGE_SIZE), np.float32)
        self.tones = np.zeros((size, TONE), np.float32)
        self.cues = np.zeros((size, CUES), np.int32)
        self.cue_counts = np.zeros(size, np.int64)
        self.cue_weights = np.zeros(size, np.float32)
        # By message: 0 candidates and no weight if it is no example.
        self.starts = np.zeros(size, np.int64)
        self.counts = np.zeros(size, np.int64)
        self.opens = np.zeros(size, np.bool_)
        self.link_weights = np.zeros(size, np.float32)
        # By candidate.
        self.pairs = np.zeros((size * CANDIDATES, PAIR_SIZE + CONVERSATION_SIZE), np.float32)
        self.candidates = np.zeros(size * CANDIDATES, np.int64)
        self.same_conversation = np.zeros(size * CANDIDATES, np.bool_)
        self.is_parent = np.zeros(size * CANDIDATES, np.bool_)

    def clear(self) -> None:
        self.messages = self.options = 0
        self.counts[:] = 0

    def play(self, episode: Episode, model: Ranker, vectors: Vectors, guided: bool) -> None:
        """If `guided`, a wrong choice is put right before the next message.

        Left wrong, it teaches the ranker what to do after its own mistakes, which is how it will be used.
        """
        count = min(len(episode.lines), self.size - self.messages)
        recorder = _Recorder(self, episode, model, vectors, guided)
        for _ in predict(recorder, episode.messages[:count]):
            pass


class _Recorder(RankerScorer):
    """A scorer that writes down what it sees, and the model that hands out just that scorer."""

    def __init__(
        self,
        examples: Examples,
        episode: Episode,
        model: Ranker,
        vectors: Vectors,
        guided: bool,
    ) -> None:
        super().__init__(model)
        self.kind, self.history = model.kind, model.history
        self._examples, self._vectors, self._guided = examples, vectors, guided
        self._foreign = episode.foreign
        self._link_weight = _SIMULATED_LINK_WEIGHT if episode.simulated else _LINK_WEIGHT
        self._lines: Iterator[Line] = iter(episode.lines)
        self._first = examples.messages
        labels: dict[Hashable, int] = {None: -1}
        self._labels = np.array([labels.setdefault(line.conversation, len(labels)) for line in episode.lines])
        self._positions = {line.id: at for at, line in enumerate(episode.lines)}
        self._view: dict[str, Any] = {
            name: self.window[name][0] for name in ("meaning", "tone", "cues", "backs")
        }
        self._view |= {name: self.window[name][0] for name in ("option_slots", "option_conversations")}
        for name in ("message", "pairs", "conversations"):
            records = self.window[name][0]
            self._view[name] = records.view(np.float32).reshape(len(records), -1)
        self._count, self._cue_count = self.window["count"], self.window["cue_count"]
        self._cue_weight = self.window["cue_weight"]

    def scorer(self) -> "_Recorder":
        return self

    def read(self, message: Message) -> None:
        self._line = line = next(self._lines)
        if self._vectors and not message.notice:
            self._view["meaning"][STATIC:] = 0 if self._foreign else self._encoded_as(line.sources)
        super().read(message)
        examples, at = self._examples, self._examples.messages
        examples.features[at] = self._view["message"]
        examples.tones[at], examples.cues[at] = self._view["tone"], self._view["cues"]
        examples.cue_counts[at], examples.cue_weights[at] = self._cue_count[0], self._cue_weight[0]

    def _encoded_as(self, sources: tuple[str, ...]) -> NDArray[Any]:
        """A post that is made of several texts has a blend of their vectors, and the tone of the first."""
        first, size = self._vectors[sources[0]], self._model.encoded_size
        if len(sources) == 1:
            return first
        blend = np.sum([self._vectors[text][:size] * (len(text) + 1.0) for text in sources], axis=0)
        blend *= np.linalg.norm(first[:size]) / np.linalg.norm(blend)
        return np.concatenate([blend.clip(-127, 127), first[size:]])

    def choose(self) -> Choice:
        choice = super().choose()
        line, examples, view = self._line, self._examples, self._view
        count = int(self._count[0])
        if line.conversation is None or line.original.notice or count == 1:
            return choice
        at = examples.messages
        position = at - self._first
        positions = position - view["backs"][1:count]
        parent = np.zeros(count - 1, np.bool_)
        for id in line.parents:
            parent |= positions == self._positions.get(id, -1)
        same = parent | (self._labels[positions] == self._labels[position])
        opens = not same.any()
        rows = slice(examples.options, examples.options + count - 1)
        examples.starts[at], examples.counts[at], examples.opens[at] = rows.start, count - 1, opens
        link_weight = self._link_weight if line.linked else _GUESSED_LINK_WEIGHT
        examples.link_weights[at] = (opens or parent.any()) * link_weight
        examples.pairs[rows, :PAIR_SIZE] = view["pairs"][1:count]
        examples.pairs[rows, PAIR_SIZE:] = view["conversations"][view["option_slots"][1:count]]
        examples.candidates[rows] = positions + self._first
        examples.same_conversation[rows], examples.is_parent[rows] = same, parent
        examples.options = rows.stop
        if not self._guided:
            return choice
        if opens:
            return OPENS, 0, 1.0
        option = 1 + same.argmax()
        return int(view["option_conversations"][option]), int(view["backs"][option]), 1.0

    def place(self, conversation: int) -> None:
        super().place(conversation)
        self._examples.messages += 1
