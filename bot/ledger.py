"""Changes one channel within a transaction, and keeps what is derived from its messages true."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from sqlite3 import Connection
from types import TracebackType
from typing import Self

from msgspec import Struct

from bot import states
from bot.markers import MARKERS
from bot.platform import Address
from bot.times import LIVE
from disentangler import Message
from storage import channels, conversations, corrections, messages
from storage.corrections import Title
from storage.records import DAWN, Conversation, StoredChannel, StoredMessage, micros
from storage.terms import terms

CHUNK = 1000
"""Messages that are erased at a time."""
RETOLD = 100
"""After a change, a conversation's state is worked out from this many messages at each end."""
RETAGGED = 25
"""How many of the latest moved messages get their marker put right."""


class Tag(Struct, frozen=True):
    """A marker to put on a message, or to take off."""

    address: Address
    marker: int
    remove: bool = False


class Effects(Struct):
    """What is left to do once a transaction has committed."""

    tags: list[Tag] = []
    stale: list[int] = []
    """The keys of channels whose working state no longer matches what is stored."""
    stored: int = 0
    erased: int = 0
    rewritten: int = 0
    untitled: int = 0


class Ledger:
    """Use it in a `with` block, which saves what changed. `history` is how many messages the model sees."""

    def __init__(self, db: Connection, stored: StoredChannel, history: int, effects: Effects) -> None:
        self.db, self.stored, self.key, self.effects = db, stored, stored.key, effects
        self._history = history
        self._open: dict[int, Conversation] = {}
        self._disturbed: set[int] = set()
        self._erased_terms: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if error is None:
            self.settle()
            channels.save(self.db, self.stored)

    def settle(self) -> None:
        """Bring the stored conversations and titles up to date."""
        for number in self._disturbed:
            told = messages.both_ends(self.db, self.key, number, RETOLD, RETOLD)
            conversation = self.conversation(number)
            states.retell(conversation, (stored.message for stored in told))
            conversation.size = messages.conversation_size(self.db, self.key, number)
            if told:
                conversation.merged_into = None
            else:
                conversation.marker = None
        conversations.save(self.db, self.key, self._open.values())
        if self._erased_terms:
            self._drop_quoting_titles()
        self._open, self._disturbed, self._erased_terms = {}, set(), set()

    def conversation(self, number: int, started: datetime = DAWN) -> Conversation:
        """Changes to it are saved. It is made if it is not there."""
        if number not in self._open:
            found = conversations.find(self.db, self.key, number)
            self._open[number] = found or Conversation(number, started, started)
        return self._open[number]

    def add(self, stored: StoredMessage) -> None:
        messages.add(self.db, self.key, stored)
        message, channel = stored.message, self.stored
        channel.size += 1
        channel.last_message = stored.key
        channel.newest = max(channel.newest or stored.turn, stored.turn)
        channel.last_conversation = max(channel.last_conversation, stored.assignment.conversation)
        self.effects.stored += 1
        conversation = self.conversation(stored.assignment.conversation, message.timestamp)
        if message.timestamp < conversation.started:
            self.disturb(conversation.number)
        states.advance(conversation, message)
        if conversation.size == 2 and stored.turn == channel.newest:
            # For lists to show. Half stay free for conversations that come to need one on their messages.
            self.marker(conversation, spare=len(MARKERS) // 2)

    def marker(self, conversation: Conversation, spare: int = 0) -> int | None:
        """Its own; else the one out of use for longest; None if live conversations leave only `spare`."""
        if conversation.marker is not None or self.stored.newest is None:
            return conversation.marker
        holders = conversations.marker_holders(self.db, self.key)
        for other in self._open.values():
            if other.marker is not None:
                holders[other.marker] = micros(other.latest), other.number
        ended = micros(self.stored.newest - LIVE)
        free = [marker for marker in range(len(MARKERS)) if marker not in holders]
        free += sorted((marker for marker in holders if holders[marker][0] <= ended), key=holders.__getitem__)
        if len(free) <= spare:
            return None
        if free[0] in holders:
            _, number = holders[free[0]]
            conversations.release_marker(self.db, self.key, number)
            if number in self._open:
                self._open[number].marker = None
        conversation.marker = free[0]
        return conversation.marker

    def tag(self, stored: StoredMessage, marker: int | None) -> None:
        """Make this the message's only marker."""
        if marker != stored.tag:
            address = Address(self.stored.channel, stored.message.id, stored.thread)
            if stored.tag is not None:
                self.effects.tags.append(Tag(address, stored.tag, remove=True))
            if marker is not None:
                self.effects.tags.append(Tag(address, marker))
            messages.set_tag(self.db, stored.key, marker)
            stored.tag = marker

    def disturb(self, number: int) -> None:
        """Have the conversation worked out again from its messages."""
        self._disturbed.add(number)

    def rewrite(self, old: StoredMessage, new: Message, at: datetime | None) -> None:
        if messages.rewrite(self.db, old, new, at):
            self._unsettle([old], erased=True)
            self.effects.rewritten += 1

    def regroup(self, moved: Sequence[StoredMessage], target: int, levels: Iterable[int]) -> None:
        """Move messages, given in order, each with its new `corrected` level."""
        placements = [(each.key, target, level) for each, level in zip(moved, levels, strict=True)]
        messages.place(self.db, placements)
        self._unsettle(moved, erased=False)
        self.disturb(target)
        self.settle()
        tagged = [each for each in moved if each.tag is not None][-RETAGGED:]
        conversation = self.conversation(target)
        marker = self.marker(conversation) if tagged else None
        for each in tagged:
            self.tag(each, marker if self.stored.tagging != "off" else None)

    def erase(self, doomed: Sequence[StoredMessage], buried: datetime | None = None) -> None:
        """With `buried`, the present, their ids are remembered and never stored again."""
        self._unsettle(doomed, erased=True)
        messages.remove(self.db, doomed)
        if buried:
            graves = [(each.message.id, each.assignment.conversation) for each in doomed]
            messages.bury(self.db, self.key, graves, buried)
        self.stored.size -= len(doomed)
        self.effects.erased += len(doomed)

    def erase_all(self, some: Callable[[], Sequence[StoredMessage]], buried: datetime | None = None) -> None:
        """Erase until `some` finds no more."""
        while doomed := some():
            self.erase(doomed, buried)

    def erase_channel(self) -> None:
        """Only the channel's ids stay, with the count that keeps conversation numbers from being reused."""
        self.drop_titles(corrections.titles(self.db, self.key))
        while doomed := messages.after(self.db, self.key, DAWN, limit=CHUNK):
            self.erase(doomed)
            self._open, self._disturbed, self._erased_terms = {}, set(), set()
        channels.clear(self.db, self.key)
        self.stored.watched_since = self.stored.unread_since = self.stored.newest = None

    def drop_titles(self, doomed: Iterable[Title]) -> None:
        for title in doomed:
            corrections.drop_title(self.db, self.key, title)
            self.effects.untitled += 1

    def _unsettle(self, changed: Sequence[StoredMessage], erased: bool) -> None:
        horizon = messages.turn_from_end(self.db, self.key, self._history) or DAWN
        if any(each.turn >= horizon for each in changed):
            self.stored.revise()
            self.effects.stale.append(self.key)
        for each in changed:
            self.disturb(each.assignment.conversation)
            if erased:
                self._erased_terms.update(terms(each.message.text))

    def _drop_quoting_titles(self) -> None:
        """A given title goes when it has a word from an erased message that its conversation now lacks."""
        for title in corrections.titles(self.db, self.key):
            if quoted := self._erased_terms.intersection(terms(title.text)):
                now = conversations.follow(self.db, self.key, title.conversation)
                if now is None or now.number in self._disturbed:
                    left = messages.of_conversation(self.db, self.key, now.number) if now else []
                    if quoted.difference(*(terms(each.message.text) for each in left)):
                        self.drop_titles([title])
