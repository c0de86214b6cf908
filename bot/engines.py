"""The working state of each channel that spoke lately. It is used on the database's writing thread alone."""

import time
from collections import OrderedDict, deque
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Connection

from disentangler import Anchor, Assignment, Disentangler, Message, Model
from storage import channels, messages
from storage.records import StoredChannel, StoredMessage

KEPT = 512
"""Channels whose state stays in memory. Another's is rebuilt from storage when it speaks."""
_SLICE_SECONDS = 0.001


@dataclass
class _Engine:
    """Good for a message from `turn` until the next stored one, once it has caught up."""

    disentangler: Disentangler
    revision: int
    turn: datetime
    until: datetime | None
    unread: deque[StoredMessage]
    former: Disentangler | None
    """The one that it replaces. While that lives, a sentence encoder need not read its texts again."""

    def fits(self, channel: StoredChannel, turn: datetime) -> bool:
        in_time = self.turn <= turn and (self.until is None or turn < self.until)
        return in_time and self.revision == channel.revision

    def catch_up(self, deadline: float = float("inf")) -> None:
        while self.unread and time.perf_counter() < deadline:
            stored = self.unread.popleft()
            self.disentangler.recall(stored.message, stored.assignment.conversation)
        if not self.unread:
            self.former = None


class Engines:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._kept: OrderedDict[int, _Engine] = OrderedDict()
        self.outdated: deque[int] = deque()
        """The keys of channels that wait for `renew`."""

    def assign(
        self, db: Connection, channel: StoredChannel, turn: datetime, message: Message, anchor: Anchor | None
    ) -> Assignment:
        """Place a message at its turn. The channel gets a new revision, to be saved with the message."""
        engine = self._take(db, channel, turn)
        engine.catch_up()
        engine.disentangler.last_conversation = channel.last_conversation
        assignment = engine.disentangler.assign(message, anchor)
        channel.revise()
        engine.revision, engine.turn = channel.revision, turn
        self._kept[channel.key] = engine
        return assignment

    def outdate(self, keys: Iterable[int]) -> None:
        self.outdated.extend(key for key in keys if key in self._kept and key not in self.outdated)

    def renew(self, db: Connection) -> None:
        """Take one short step in rebuilding an outdated state.

        Left until the channel next speaks, that would hold up all others, and erased words would linger.
        """
        key = self.outdated.popleft()
        channel = channels.by_key(db, key)
        if channel.newest is None:
            self._kept.pop(key, None)
        elif key in self._kept:
            engine = self._take(db, channel, channel.newest)
            engine.catch_up(time.perf_counter() + _SLICE_SECONDS)
            self._kept[key] = engine
            if engine.unread:
                self.outdated.appendleft(key)

    def _take(self, db: Connection, channel: StoredChannel, turn: datetime) -> _Engine:
        """Out of the cache, so that a failure half-way through a message leaves no engine behind."""
        old = self._kept.pop(channel.key, None)
        if old and old.fits(channel, turn):
            return old
        while len(self._kept) >= KEPT:
            self._kept.popitem(last=False)
        return _Engine(
            Disentangler(self._model, remembered=0),
            channel.revision,
            turn,
            messages.next_turn(db, channel.key, turn),
            deque(messages.up_to(db, channel.key, turn, self._model.history)),
            old.former or old.disentangler if old else None,
        )
