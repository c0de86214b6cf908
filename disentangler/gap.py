"""The baseline: native replies, else a new conversation after a silence."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from disentangler.kinds import Kind
from disentangler.messages import Message
from disentangler.scoring import OPENS, Choice


class GapSettings(Struct, frozen=True):
    silence: Annotated[float, Meta(ge=0, description="Seconds of silence that end a conversation.")] = 1800


@dataclass(frozen=True)
class GapModel:
    silence: float

    kind: ClassVar[str] = "gap"
    history: ClassVar[int] = 1

    def scorer(self) -> "GapScorer":
        return GapScorer(self.silence)


class GapScorer:
    # The rule has no notion of doubt, so it never claims more than a coin toss.
    CONFIDENCE = 0.5

    def __init__(self, silence: float) -> None:
        self._silence = silence
        self._time = self._gap = 0.0
        self._conversation = OPENS

    def read(self, message: Message) -> None:
        time = message.timestamp.timestamp()
        self._gap, self._time = time - self._time, time

    def choose(self) -> Choice:
        if self._conversation == OPENS or self._gap > self._silence:
            return OPENS, 0, self.CONFIDENCE
        return self._conversation, 1, self.CONFIDENCE

    def place(self, conversation: int) -> None:
        self._conversation = conversation


KIND = Kind(GapSettings, lambda settings, _: GapModel(settings.silence), tunable=frozenset({"silence"}))
