"""Turns threads into gold conversations."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from adapters.exports.records import Channel, Row


def label_by_threads(channel: Channel, rows: Iterable[Row], replied_to: set[str]) -> Iterator[Row]:
    """Each thread or chain of replies becomes a conversation, and its messages lose all trace of it.

    On Slack, where answering means threading, a message outside any thread is a conversation of its own.
    Elsewhere, and in a channel without threads, it is only context.
    """
    alone = channel.platform == "slack" and bool(replied_to)
    starters: dict[str, str] = {}
    for row in rows:
        message = row.message
        starter = message.id if message.reply_to is None else starters.get(message.reply_to, message.reply_to)
        if message.id in replied_to:
            starters[message.id] = starter
        known = alone or message.reply_to is not None or message.id in replied_to
        yield Row(replace(message, reply_to=None, threaded=False), starter if known else None)
