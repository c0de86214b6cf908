"""Whether a conversation holds a question, and how far that has got."""

from collections.abc import Iterable, Sequence

from bot import cues
from bot.prose import own_words
from disentangler import Message
from storage.records import Conversation, State

OPENING = 4
"""A question counts if it comes within this many messages."""

LABELS = {
    State.CHAT: "",
    State.OPEN: "no reply",
    State.REPLIED: "replied",
    State.SEEMS_RESOLVED: "seems resolved",
    State.RESOLVED: "resolved",
}


def advance(conversation: Conversation, message: Message) -> None:
    """Take one more message into account."""
    if not conversation.size:
        conversation.started = conversation.latest = message.timestamp
    conversation.size += 1
    conversation.started = min(conversation.started, message.timestamp)
    conversation.latest = max(conversation.latest, message.timestamp)
    if message.bot or message.notice:
        return
    if conversation.asker is None:
        conversation.asker = message.author
    elif conversation.helper is None and message.author != conversation.asker:
        conversation.helper, conversation.replied = message.author, message.timestamp
    conversation.state = _judged(conversation) or _guessed(conversation, message)


def judge(conversation: Conversation, verdict: bool) -> None:
    conversation.verdict = verdict
    conversation.state = _judged(conversation)


def retell(conversation: Conversation, messages: Iterable[Message]) -> None:
    """Work it all out again, keeping what people decided."""
    conversation.size, conversation.state = 0, State.CHAT
    conversation.asker = conversation.helper = conversation.replied = None
    for message in messages:
        advance(conversation, message)


def state_of(messages: Sequence[Message]) -> State:
    conversation = Conversation(0, messages[0].timestamp, messages[0].timestamp)
    retell(conversation, messages)
    return conversation.state


def _judged(conversation: Conversation) -> State:
    if conversation.verdict is None:
        return State.CHAT
    return State.RESOLVED if conversation.verdict else _waiting(conversation)


def _waiting(conversation: Conversation) -> State:
    return State.OPEN if conversation.helper is None else State.REPLIED


def _guessed(conversation: Conversation, message: Message) -> State:
    state, by_asker = conversation.state, message.author == conversation.asker
    if state is State.CHAT:
        opening = conversation.helper is None and conversation.size <= OPENING
        return State.OPEN if opening and cues.asks(own_words(message.text)) else state
    words = own_words(message.text)
    if not by_asker:
        return State.SEEMS_RESOLVED if cues.done(words) else max(state, State.REPLIED)
    if cues.has_question_mark(words) or cues.unsolved(words):
        return _waiting(conversation)
    if cues.solved(words) or (conversation.helper is not None and cues.thanks(words)):
        return State.SEEMS_RESOLVED
    return state
