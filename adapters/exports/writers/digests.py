"""What each conversation came to, chosen as the bot chooses it."""

import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import msgspec

from adapters.exports.records import Channels, Row
from adapters.exports.writers import conversations, counted, shortened
from adapters.exports.writers.grouped import printable
from bot.digests import digest
from bot.states import LABELS, state_of
from bot.titles import title
from disentangler import Message
from storage.records import State

_QUOTED = 400
_MARKUP = re.compile(r"(https?://[\w./?=&%#~+:@-]*[\w/])|[\\`*_\[\]#|~$<>&]")
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}


def _spoken(rows: Iterable[Row]) -> Iterator[tuple[int | str, list[Message]]]:
    """The labelled conversations in which someone said something."""
    for label, group in conversations(rows).items():
        if label is not None and not all(row.message.notice for row in group):
            yield label, [row.message for row in group]


def _escaped(text: str) -> str:
    """Addresses stay links that show where they lead. All other markup becomes plain text."""
    line = printable(shortened(text, _QUOTED))
    return _MARKUP.sub(
        lambda mark: f"<{mark[1]}>" if mark[1] else _ENTITIES.get(mark[0], f"\\{mark[0]}"), line
    )


def markdown(channels: Channels, out: BinaryIO) -> None:
    for channel, rows in channels:
        out.write(f"# {_escaped('#' + channel.name)}\n\n".encode())
        for label, messages in _spoken(rows):
            people = len({message.author for message in messages})
            facts = [
                f"Conversation {_escaped(str(label))}",
                f"{messages[0].timestamp:%Y-%m-%d %H:%M} UTC",
                counted(len(messages), "message"),
                "1 person" if people == 1 else f"{people} people",
                LABELS[state_of(messages)],
            ]
            quoted = [
                f"- **{_escaped(message.display_name)}**: {_escaped(message.text) or '(no text)'}"
                for message in digest(messages).messages
            ]
            lines = [
                f"## {_escaped(title(messages))}",
                "",
                " · ".join(filter(None, facts)),
                "",
                *quoted,
                "\n",
            ]
            out.write("\n".join(lines).encode())


def questions(channels: Channels, out: BinaryIO) -> None:
    """A line for each question that someone else responded to, with the likeliest answer."""
    for channel, rows in channels:
        for label, messages in _spoken(rows):
            state = state_of(messages)
            if state in (State.CHAT, State.OPEN) or (found := digest(messages)).answer is None:
                continue
            pair = {
                "channel": channel.id,
                "conversation": label,
                "timestamp": found.opening.timestamp,
                "title": title(messages),
                "state": LABELS[state],
                "question": found.opening.text,
                "question_id": found.opening.id,
                "asker": found.opening.display_name,
                "answer": found.answer.text,
                "answer_id": found.answer.id,
                "answerer": found.answer.display_name,
            }
            out.write(msgspec.json.encode(pair) + b"\n")
