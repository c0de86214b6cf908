"""The one message-at-a-time path that live use, prediction and validation share."""

from collections import OrderedDict, deque
from collections.abc import Container, Iterable, Iterator
from datetime import UTC, datetime

from disentangler.messages import Anchor, Assignment, Message
from disentangler.scoring import OPENS, Model, ReadsAhead


class Disentangler:
    """Separates one channel's messages into conversations as they arrive, in bounded memory.

    To carry on after a restart, an edit, a deletion or a correction, build a new one from `history`, the
    channel's last `model.history` messages with their conversations, oldest first, and `last_conversation`,
    the highest number that the channel has ever used. A native reply finds the last `remembered` messages
    without the caller's help.
    """

    def __init__(
        self,
        model: Model,
        history: Iterable[tuple[Message, int]] = (),
        last_conversation: int = 0,
        *,
        remembered: int = 2000,
    ) -> None:
        self._remembered = remembered
        self.last_conversation = last_conversation
        self._scorer = model.scorer()
        self._ids: deque[str] = deque(maxlen=model.history)
        self._anchors: OrderedDict[str, Anchor] = OrderedDict()
        for message, conversation in history:
            self.recall(message, conversation)

    def recall(self, message: Message, conversation: int) -> None:
        """Take in the channel's next message, whose conversation is already known."""
        self._scorer.read(message)
        self._place(message, conversation)
        self.last_conversation = max(self.last_conversation, conversation)

    def assign(self, message: Message, anchor: Anchor | None = None) -> Assignment:
        """Place the channel's next message.

        A caller that stores messages passes the `anchor` of a native reply, so that the reply decides however
        old its parent is. A reply to a message that nobody knows opens a conversation.
        """
        self._scorer.read(message)
        if message.reply_to is None:
            conversation, back, confidence = self._scorer.choose()
            if conversation == OPENS:
                assignment = Assignment(self._open(), None, confidence)
            else:
                assignment = Assignment(conversation, self._ids[-back], confidence)
        elif anchor := anchor or self._anchors.get(message.reply_to):
            assignment = Assignment(anchor.conversation, anchor.id, 1.0, native=True)
        else:
            assignment = Assignment(self._open(), None, 1.0, native=True)
        self._place(message, assignment.conversation)
        return assignment

    def _open(self) -> int:
        self.last_conversation += 1
        return self.last_conversation

    def _place(self, message: Message, conversation: int) -> None:
        self._scorer.place(conversation)
        self._ids.append(message.id)
        if self._remembered:
            self._remember(message, conversation)

    def _remember(self, message: Message, conversation: int) -> None:
        anchors = self._anchors
        anchors[message.id] = anchor = Anchor(message.id, conversation)
        if message.reply_to is not None:
            anchors.setdefault(message.reply_to, anchor)
        while len(anchors) > self._remembered:
            anchors.popitem(last=False)


def predict(
    model: Model,
    messages: Iterable[Message],
    replied_to: Container[str] | None = None,
    *,
    read_ahead: bool = False,
) -> Iterator[tuple[Message, Assignment]]:
    """Assign one channel's messages, given in time order, lazily.

    Every id is remembered, for a native reply may come at any distance. To save that memory pass
    `replied_to`, the ids that some message replies to. With `read_ahead` a slow model takes many messages at
    a time and uses every core. The assignments are the same.
    """
    if read_ahead and isinstance(model, ReadsAhead):
        messages = model.read_ahead(messages)
    engine = Disentangler(model, remembered=0)
    anchors: dict[str | None, Anchor] = {}
    for message in messages:
        anchor = anchors.get(message.reply_to)
        assignment = engine.assign(message, anchor)
        if message.reply_to is not None and anchor is None:
            anchors[message.reply_to] = Anchor(message.id, assignment.conversation)
        if replied_to is None or message.id in replied_to:
            anchors[message.id] = Anchor(message.id, assignment.conversation)
        yield message, assignment


def warm_up(model: Model) -> Model:
    """Load the model's compiled code, or compile it, which its first messages would otherwise wait for."""
    list(predict(model, [Message(id, id, datetime.now(UTC), "warm up") for id in "123"]))
    return model
