"""Picks the messages that tell a conversation: the opening, the responses that matter, the outcome."""

from collections.abc import Sequence

from msgspec import Struct

from bot import cues
from bot.prose import own_words, topic_words
from bot.states import OPENING
from disentangler import Message

RESPONSES = 2


class Digest(Struct, frozen=True):
    opening: Message
    responses: tuple[Message, ...]
    outcome: Message | None
    answer: Message | None
    """The likeliest answer to the opening: one of the responses, or the outcome."""

    @property
    def messages(self) -> list[Message]:
        chosen = [self.opening, *self.responses, *([self.outcome] if self.outcome else [])]
        return sorted(chosen, key=lambda message: message.timestamp)


def digest(messages: Sequence[Message]) -> Digest:
    """`messages` are one conversation's, in order, and at least one."""
    spoken = [message for message in messages if not message.notice and not message.bot] or list(messages)
    words = [own_words(message.text[:500]) for message in spoken]
    topics = [topic_words(each) for each in words]
    asker = spoken[0].author
    first_reply = next((at for at, message in enumerate(spoken) if message.author != asker), len(spoken))
    opening = max(
        range(min(first_reply, OPENING)),
        key=lambda at: (min(len(topics[at]), 4) + 2 * cues.asks(words[at])) * 0.8**at,
    )
    subject = set().union(*topics[:first_reply])
    outcome = _outcome(spoken, words, opening, first_reply)

    def worth(at: int) -> float:
        message = spoken[at]
        score = min(len(topics[at]), 8) / 8 + min(len(topics[at] & subject), 3) / 6
        score += 0.3 * ("`" in message.text or "://" in message.text)
        score -= 0.6 * words[at].endswith("?") + (not words[at])
        score += 0.5 * (message.reply_to == spoken[opening].id or at == first_reply)
        score += 0.3 * (outcome is not None and (at == outcome - 1 or spoken[outcome].reply_to == message.id))
        return score - 0.06 * min(at - first_reply, 10)

    others = [at for at in range(first_reply, len(spoken)) if spoken[at].author != asker and at != outcome]
    best = sorted(others, key=worth, reverse=True)[:RESPONSES]
    best = best[:1] + [at for at in best[1:] if topics[at]]
    answer = best[0] if best else outcome
    return Digest(
        spoken[opening],
        tuple(spoken[at] for at in sorted(best)),
        None if outcome is None else spoken[outcome],
        None if answer is None else spoken[answer],
    )


def _outcome(spoken: list[Message], words: list[str], opening: int, first_reply: int) -> int | None:
    """The last sign of how it went."""
    for at in range(len(spoken) - 1, opening, -1):
        if spoken[at].author != spoken[0].author:
            if cues.done(words[at]):
                return at
        elif cues.solved(words[at]) or (
            at > first_reply and (cues.thanks(words[at]) or cues.unsolved(words[at]))
        ):
            return at
    return None
