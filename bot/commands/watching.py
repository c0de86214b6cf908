"""What moderators do with a channel: `watch`, `unwatch`, `tagging` and `status`."""

from datetime import datetime, timedelta
from sqlite3 import Connection

from bot import housekeeping
from bot.commands.context import Ask, View
from bot.ledger import Ledger
from bot.replies import Button, Entry, Line, Reply, Text
from bot.sorter import enrol
from bot.times import counted, parse_since
from disentangler import UnbraidError
from storage import channels
from storage.records import StoredChannel

LONGEST_HISTORY = timedelta(days=90)
_MODES = {
    "auto": "Messages get a marker only while conversations overlap.",
    "all": "Every message gets its conversation's marker.",
    "off": "No message gets a marker.",
}


async def watch(ask: Ask) -> Reply:
    start = parse_since(ask.get("history"), ask.now) if ask.get("history") else None
    if start and not ask.now - LONGEST_HISTORY <= start <= ask.now:
        raise UnbraidError(
            f"Give a time in the last {LONGEST_HISTORY.days} days. For more, replay an export."
        )
    if ask.platform:
        # Commands can reach the bot from a channel whose messages never would.
        async for _ in ask.platform.history(ask.channel, None, ask.now):
            pass
    stored = await ask.services.pipeline.database.write(_watch, ask, start)
    ask.services.intake.watched[ask.channel.key] = stored.channel
    ask.services.pipeline.tags.cancel(ask.channel)
    if stored.unread_since:
        ask.services.intake.catch_up(stored.channel)
    return Reply(
        "Watching this channel",
        note=f"{'Its recent history is being read. ' * bool(start)}{_MODES[stored.tagging]} "
        "Please tell members that their messages are stored; /unbraid help gives the details.",
    )


def _watch(db: Connection, ask: Ask, start: datetime | None) -> StoredChannel:
    stored = enrol(db, ask.channel)
    stored.channel = ask.channel if ask.channel.name else stored.channel
    stored.tagging = stored.tagging or ask.services.config.tagging.mode
    now = ask.services.clock()
    stored.watched_since = min(start or now, stored.watched_since or now)
    if start:
        stored.unread_since = min(start, stored.unread_since or start)
    channels.save(db, stored)
    return stored


async def unwatch(ask: Ask) -> Reply:
    erase = bool(ask.get("erase"))

    def stop(view: View, ledger: Ledger) -> int:
        size = view.stored.size
        view.stored.watched_since = view.stored.unread_since = None
        if erase:
            ledger.erase_channel()
        return size

    size = await ask.write(stop)
    ask.services.intake.unwatch(ask.channel)
    if erase:
        housekeeping.checkpoint_now(ask.services.pipeline)
        return Reply(f"Erased {counted(size, 'message')}", note="Nothing of this channel is stored now.")
    return Reply(
        "No longer watching this channel",
        note=f"Still stored and searchable: {counted(size, 'message')}. Erasing cannot be undone."
        * bool(size),
        buttons=(Button("Erase what is stored", ask.next("unwatch", erase="yes"), danger=True),) * bool(size),
    )


async def tagging(ask: Ask) -> Reply:
    mode = ask.get("mode").lower()
    await ask.write(lambda view, _: setattr(view.stored, "tagging", mode))
    ask.services.pipeline.tags.cancel(ask.channel)
    return Reply(f"Tagging is {mode}", note=_MODES[mode])


async def status(ask: Ask) -> Reply:
    services, key = ask.services, ask.channel.key
    stored = await services.pipeline.database.read(channels.find, ask.channel)
    days = services.config.history.retention_days
    facts: dict[str, Line] = {}
    if stored and stored.watched_since:
        facts["Watched since"] = (stored.watched_since,)
        facts["Tagging"] = (Text(f"{stored.tagging}. {_MODES[stored.tagging]}"),)
    facts["Stored"] = (
        Text(counted(stored.size if stored else 0, "message") + f", kept for {days:g} days" * bool(days)),
    )
    if stored and stored.size and stored.newest:
        facts["Latest message"] = (stored.newest,)
    denied = services.pipeline.tags.denied.get(key)
    problems = {
        "History": services.intake.is_reading(ask.channel)
        and "Being read. New messages wait until it is in.",
        "History could not be read": services.intake.problems.get(key),
        "Tagging has stopped": denied and f"{denied} It is tried again hourly, or on /unbraid tagging.",
        "Messages are waiting": services.pipeline.problem
        and "The database cannot be written. Tell the operator.",
    }
    facts |= {label: (Text(text),) for label, text in problems.items() if text}
    return Reply(
        "Watching this channel" if stored and stored.watched else "Not watching this channel",
        tuple(Entry((Text(label, bold=True),), (line,)) for label, line in facts.items()),
    )
