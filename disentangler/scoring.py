"""What a model gives the engine."""

from collections.abc import Iterable, Iterator
from typing import Protocol, runtime_checkable

from disentangler.messages import Message

OPENS = 0
"""In place of a conversation: the message opens a new one."""

Choice = tuple[int, int, float]
"""A conversation or OPENS; how many messages back the parent lies (0 with OPENS); the confidence."""


class Scorer(Protocol):
    """A model's bounded working state for one channel.

    For each message the engine calls `read`, then `choose` unless the conversation is already decided,
    then `place`. What `choose` returns may depend only on the last `Model.history` messages and on which
    of them share a conversation. That is what lets a restart rebuild the state from storage.
    """

    def read(self, message: Message) -> None: ...

    def choose(self) -> Choice: ...

    def place(self, conversation: int) -> None: ...


class Model(Protocol):
    """Settings and weights, shared by any number of channels and threads."""

    @property
    def kind(self) -> str:
        """`standard`, `classic` and so on."""

    @property
    def history(self) -> int:
        """How many earlier messages can influence an assignment."""

    def scorer(self) -> Scorer: ...


@runtime_checkable
class ReadsAhead(Protocol):
    """A model with slow work that needs only the message itself, and so can be shared among cores."""

    def read_ahead(self, messages: Iterable[Message]) -> Iterator[Message]:
        """The same messages, each once that work is done."""
