"""Turns events into stored, assigned messages. It runs on the database's writing thread."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from sqlite3 import Connection

from msgspec.structs import replace

from bot import tagging
from bot.config import Config
from bot.engines import Engines
from bot.events import Channel, ChannelDeleted, Deleted, Edited, Event, Posted, ServerLeft, ThreadDeleted
from bot.ledger import CHUNK, Effects, Ledger
from bot.times import Clock
from disentangler import Anchor, Assignment, Message, Model
from storage import channels, conversations, messages
from storage.records import DAWN, StoredChannel, StoredMessage

SLIGHTLY_LATE = timedelta(minutes=5)
"""Up to this, a late message is taken in order of arrival. An older one is read in its own time's context."""


class Sorter:
    def __init__(self, model: Model, config: Config, clock: Clock) -> None:
        self._model, self._config, self._clock = model, config, clock
        self.engines = Engines(model)

    def ledger(self, db: Connection, stored: StoredChannel, effects: Effects) -> Ledger:
        return Ledger(db, stored, self._model.history, effects)

    def cutoff(self) -> datetime:
        """Messages before this time are past retention."""
        days = self._config.history.retention_days
        return self._clock() - timedelta(days=days) if days else DAWN

    def apply(self, db: Connection, effects: Effects, events: Iterable[Event]) -> None:
        """Each channel's events take effect in the order given."""
        by_channel: defaultdict[Channel, list[Event]] = defaultdict(list)
        names: dict[tuple[str, str, str], str] = {}
        for event in events:
            if isinstance(event, ServerLeft):
                channels.drop_server(db, event.platform, event.server)
                for stored in channels.all_channels(db):
                    if stored.channel.key[:2] == (event.platform, event.server):
                        by_channel[Channel(*stored.channel.key)].append(ChannelDeleted(stored.channel))
            else:
                by_channel[Channel(*event.channel.key)].append(event)
                names[event.channel.key] = event.channel.name
        found = filter(None, (channels.find(db, channel) for channel in by_channel))
        # The search index is quickest when keys rise.
        for stored in sorted(found, key=lambda stored: stored.key):
            identity = stored.channel.key
            stored.channel = Channel(*identity, names.get(identity) or stored.channel.name)
            with self.ledger(db, stored, effects) as ledger:
                self._apply(ledger, by_channel[Channel(*identity)])

    def replay(
        self, db: Connection, effects: Effects, channel: Channel, batch: Sequence[Message]
    ) -> list[Assignment | None]:
        """Store messages whether or not the channel is watched."""
        with self.ledger(db, enrol(db, channel), effects) as ledger:
            placed = [
                self._post(ledger, message, None) or messages.find(db, ledger.key, message.id)
                for message in batch
            ]
        return [stored.assignment if stored else None for stored in placed]

    def _apply(self, ledger: Ledger, events: list[Event]) -> None:
        db, key = ledger.db, ledger.key
        live = []
        for event in events:
            match event:
                case Posted() if ledger.stored.watched:
                    if (stored := self._post(ledger, event.message, event.thread)) and event.live:
                        live.append(stored)
                case Edited():
                    self._edit(ledger, event)
                case Deleted():
                    found = [stored for id in set(event.ids) if (stored := messages.find(db, key, id))]
                    ledger.erase(found, self._clock())
                    if ledger.stored.watched:
                        # A deletion can overtake its message.
                        messages.bury(db, key, [(id, None) for id in event.ids], self._clock())
                case ThreadDeleted():
                    self._erase_thread(ledger, event.thread)
                case ChannelDeleted():
                    ledger.erase_channel()
                    ledger.stored.channel = replace(ledger.stored.channel, name="")
        tagging.tag(ledger, live, self._config.tagging.confidence)

    def _erase_thread(self, ledger: Ledger, thread: str) -> None:
        ledger.erase_all(lambda: messages.in_thread(ledger.db, ledger.key, thread, CHUNK), self._clock())
        conversations.drop_thread(ledger.db, ledger.key, thread)

    def _edit(self, ledger: Ledger, event: Edited) -> None:
        new, since = event.message, ledger.stored.watched_since
        if stored := messages.find(ledger.db, ledger.key, new.id):
            old = stored.message
            if (old.text, old.attachments) != (new.text, new.attachments):
                ledger.rewrite(stored, new, event.at)
        elif since and new.timestamp >= since:
            # The edit overtook its message.
            self._post(ledger, new, None)

    def _post(self, ledger: Ledger, message: Message, thread: str | None) -> StoredMessage | None:
        db, channel, time = ledger.db, ledger.stored, message.timestamp
        if (
            time < self.cutoff()
            or messages.seen(db, channel.key, message.id)
            or channels.opted_out(db, channel.channel, message.author, time)
        ):
            return None
        late = channel.newest - time if channel.newest and time < channel.newest else timedelta()
        turn = time + late if late <= SLIGHTLY_LATE else time
        anchor, parent_thread = self._anchor(ledger, message)
        if message.threaded:
            thread = thread or parent_thread or message.reply_to or message.id
        assignment = self.engines.assign(db, channel, turn, message, anchor)
        stored = StoredMessage(channel.last_message + 1, message, turn, thread, assignment)
        ledger.add(stored)
        if late:
            self._adopt_early_replies(ledger, stored)
        return stored

    def _anchor(self, ledger: Ledger, message: Message) -> tuple[Anchor | None, str | None]:
        found = (
            messages.anchor(ledger.db, ledger.key, message.reply_to) if message.reply_to is not None else None
        )
        if found is None:
            return None, None
        anchor, thread = found
        # A tombstone stays behind when its conversation is merged.
        number = anchor.conversation
        while merged_into := ledger.conversation(number).merged_into:
            number = merged_into
        return Anchor(anchor.id, number), thread

    def _adopt_early_replies(self, ledger: Ledger, parent: StoredMessage) -> None:
        """A reply that overtook its parent opened a conversation, which now joins the parent's."""
        target = parent.assignment.conversation
        for reply in messages.replies_to(ledger.db, ledger.key, parent.message.id)[:1]:
            source = reply.assignment.conversation
            moved = messages.of_conversation(ledger.db, ledger.key, source) if source != target else []
            if moved and moved[0].key == reply.key and not any(each.corrected for each in moved):
                ledger.conversation(source).merged_into = target
                ledger.regroup(moved, target, [0] * len(moved))


def enrol(db: Connection, channel: Channel) -> StoredChannel:
    """The channel's row, made if need be. An export that names no server is matched by the channel's id."""
    if stored := channels.find(db, channel):
        return stored
    if channel.platform in ("discord", "slack"):
        for stored in channels.namesakes(db, channel):
            if not channel.server:
                return stored
            if not stored.channel.server:
                channels.set_server(db, stored, channel.server)
                stored.channel = channel
                return stored
    return channels.add(db, channel)
