"""How a conversation appears in a reply."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from msgspec.structs import replace

from bot import cues, titles
from bot.commands.context import Ask, View
from bot.digests import Digest, digest
from bot.markers import MARKERS
from bot.prose import clip, gist, own_words, topic_words, wordless
from bot.replies import Button, Entry, Line, Menu, Option, Text
from bot.states import LABELS
from bot.times import counted
from disentangler import Message
from storage import corrections, messages
from storage.records import Conversation, StoredMessage

HEAD, TAIL = 25, 15
"""Of a long conversation, a card reads this many messages from each end."""
LABEL = 75
QUOTE = 110


@dataclass
class Card:
    view: View
    conversation: Conversation

    @cached_property
    def excerpt(self) -> list[StoredMessage]:
        return messages.both_ends(self.view.db, self.view.key, self.conversation.number, HEAD, TAIL)

    @cached_property
    def title(self) -> str:
        given = corrections.title(self.view.db, self.view.key, self.conversation.number)
        return given or titles.title([stored.message for stored in self.excerpt])

    @cached_property
    def digest(self) -> Digest:
        return digest([stored.message for stored in self.excerpt])

    @property
    def tag(self) -> str:
        """Its marker and number."""
        marker = self.conversation.marker
        return f"{'' if marker is None else MARKERS[marker].emoji + ' '}#{self.conversation.number}"

    @property
    def label(self) -> str:
        return clip(f"{self.tag} {self.title}", LABEL)

    def entry(self, time: datetime, quoted: Iterable[Message] = (), remark: str = "") -> Entry:
        heading = Text(f"{self.tag} "), Text(self.title, bold=True, url=self.view.link(self.excerpt[0]))
        return Entry(heading, (self.facts(time, remark), *map(quotation, quoted)))

    def facts(self, time: datetime, remark: str = "") -> Line:
        size = counted(self.conversation.size, "message")
        parts = remark, LABELS[self.conversation.state], self._people(), size
        return Text("".join(f"{part} · " for part in parts if part)), time

    def story(self) -> list[Message]:
        opening = self.digest.opening
        return self._opening() + [message for message in self.digest.messages if message is not opening]

    def question_and_answer(self) -> list[Message]:
        return [*self._opening(), *filter(None, [self.digest.answer])]

    def _opening(self) -> list[Message]:
        """What the opening message says beyond the title, its question before all else."""
        told = self.title.rstrip("…").lower()
        rest: list[str] = []
        for sentence in titles.sentences(self.digest.opening.text):
            if (at := sentence.lower().find(told)) < 0:
                rest.append(sentence)
                continue
            rest = [earlier for earlier in rest if cues.asks(earlier)]
            if self.title.endswith("…"):
                rest.append("…" + sentence[at + len(told) :].lstrip(" ,;:.-–—"))
        question = next((at for at, each in enumerate(rest) if cues.asks(each) and topic_words(each)), 0)
        text = " ".join(rest[question:])
        return [replace(self.digest.opening, text=text)] if topic_words(text) else []

    def _people(self) -> str:
        names = {stored.message.author: name(stored.message) for stored in self.excerpt}
        first, *others = names
        shown = ", ".join(names[author] for author in [first, *others[:2]])
        if self.conversation.size > HEAD + TAIL and len(others) > 2:
            return f"{shown} and others"
        return f"{shown} +{len(others) - 2}" if len(others) > 2 else shown


def name(message: Message) -> str:
    return clip(message.display_name, 24)


def quoted_words(message: Message) -> str:
    return (
        clip(titles.without_preamble(own_words(message.text)), QUOTE)
        or gist(message.text, QUOTE)
        or wordless(message)
    )


def quotation(message: Message) -> Line:
    return Text(f"{name(message)}: ", bold=True), Text(quoted_words(message))


def show_menu(cards: Sequence[Card]) -> Menu | None:
    options = [
        Option(card.label, card.view.ask.next("show", conversation=card.conversation.number))
        for card in cards
    ]
    return Menu("Show a conversation", tuple(options)) if options else None


@dataclass(frozen=True)
class Page:
    ask: Ask
    number: int
    """From 0."""
    size: int
    total: int

    @staticmethod
    def of(ask: Ask, size: int, total: int, showing: int = 0) -> "Page":
        """The page asked for; else the one that holds the item `showing`."""
        asked = ask.get("page")
        number = int(asked[:9]) - 1 if asked.isdecimal() else showing // size
        return Page(ask, max(0, min(number, math.ceil(total / size) - 1)), size, total)

    @property
    def start(self) -> int:
        return self.number * self.size

    @property
    def note(self) -> str:
        return f"Page {self.number + 1} of {math.ceil(self.total / self.size):,}. " * (self.total > self.size)

    def buttons(self, **fixed: object) -> tuple[Button, ...]:
        call = self.ask.call.having(**fixed)
        previous = [Button("Previous", call.having(page=self.number))] * (self.number > 0)
        following = [Button("Next", call.having(page=self.number + 2))] * (
            self.start + self.size < self.total
        )
        return *previous, *following
