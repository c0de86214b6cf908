"""The commands that work on a database."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from adapters.cli.options import Inputs, ModelOption, shared_options
from adapters.cli.output import Output, refuse_overwriting
from adapters.cli.terminal import Problems, progress_bar, say
from adapters.exports import Anonymizer, Channel, Feed, ReadOptions, Row, open_feeds
from disentangler import DEFAULT_MODEL, UnbraidError

if TYPE_CHECKING:
    from sqlite3 import Connection

    from storage.records import StoredChannel

app = typer.Typer()

BATCH = 1000
"""Messages in one transaction of a replay. A running bot's own writes wait for no longer than that."""
_FILE = "file-"

Db = Annotated[Path, typer.Option("--db", metavar="FILE", help="The SQLite database.")]
Only = Annotated[
    list[str] | None,
    typer.Option("--channel", metavar="NAME", help="Only this channel, by name or id. Repeatable."),
]
Since = Annotated[str, typer.Option(metavar="TIME", help="Such as 2h, 3d or 2026-05-01.", show_default=False)]
PageNumber = Annotated[int, typer.Option(min=1, metavar="N", help="Which page of the result.")]


@app.command()
@shared_options
def replay(inputs: Inputs, db: Db, options: ReadOptions, model: ModelOption = DEFAULT_MODEL) -> None:
    """Feed exported chat through the live pipeline into a database. Safe to repeat."""
    import asyncio

    with Problems() as problems, open_feeds(inputs, options, problems) as feeds:
        if feeds:
            stored = asyncio.run(_replay(feeds, db, model))
            say(f"Stored {stored:,} new of {sum(feed.count for feed in feeds):,} messages in {db}.")


async def _replay(feeds: list[Feed], db: Path, model: str) -> int:
    from bot import events
    from bot.app import Bot
    from bot.config import Config
    from bot.replay import replay

    done, total = 0, sum(feed.count for feed in feeds)
    async with Bot.open(Config(database=str(db), model=model)) as bot:
        with progress_bar() as show:
            for feed in feeds:
                source = feed.channel
                channel = events.Channel(source.platform, _server(feed), source.id, source.name)
                messages = iter(feed.messages())
                while batch := list(islice(messages, BATCH)):
                    await replay(bot, channel, batch)
                    done += len(batch)
                    show("Storing", done / total)
        return int(bot.metrics()["unbraid_messages_stored_total"])


def _server(feed: Feed) -> str:
    """Where ids are only line numbers and the like, the first message tells one file from another."""
    if not feed.channel.file:
        return feed.channel.server
    first = next(iter(feed.messages()))
    return _FILE + hashlib.sha256(ascii((first.id, first.author, first.text)).encode()).hexdigest()[:8]


@app.command()
@shared_options
def export(db: Db, destination: Output, channel: Only = None) -> None:
    """Write out what a database holds, corrections included."""
    from bot.export import assignments
    from storage.database import snapshot

    refuse_overwriting(destination.path, [db, f"{db}-wal", f"{db}-shm"])
    with snapshot(db) as connection:
        chosen = _channels(connection, db, channel)

        def rows(stored: "StoredChannel") -> Iterator[Row]:
            return (Row.assigned(*pair) for pair in assignments(connection, stored))

        everything = (row.message for row in chain.from_iterable(map(rows, chosen)))
        anonymizer = Anonymizer(everything) if destination.anonymize else None
        # Storage does not know which channels are private, and so named after people.
        described = _described(chosen, private=destination.anonymize)
        destination.write(zip(described, map(rows, chosen), strict=True), anonymizer)


@app.command()
def backup(
    db: Db, target: Annotated[Path, typer.Argument(metavar="COPY", help="The file to write.")]
) -> None:
    """Copy a database safely, even while the bot is running."""
    from storage import database

    database.backup(db, target)
    say(f"Copied {db} to {target}.")


@app.command()
def search(
    words: Annotated[list[str], typer.Argument(metavar="WORD", help="What to look for.")],
    db: Db,
    channel: Only = None,
    page: PageNumber = 1,
) -> None:
    """Find stored conversations, each with its question and likely answer."""
    _ask(db, channel, "search", query=" ".join(words), page=page)


@app.command()
def show(
    number: Annotated[int, typer.Argument(metavar="NUMBER", help="The conversation's number.")],
    db: Db,
    channel: Only = None,
    page: PageNumber = 1,
) -> None:
    """Print one stored conversation."""
    _ask(db, channel, "show", conversation=number, page=page)


@app.command()
def unanswered(
    db: Db,
    channel: Only = None,
    since: Since = "",
    replied: Annotated[
        bool, typer.Option("--replied", help="Those with a reply that are not resolved.")
    ] = False,
    page: PageNumber = 1,
) -> None:
    """List stored questions that nobody has replied to, oldest first."""
    _ask(db, channel, "unanswered", since=since, state="replied" if replied else "open", page=page)


@app.command()
def catchup(
    db: Db,
    channel: Only = None,
    since: Since = "",
    user: Annotated[
        str, typer.Option(metavar="ID", help="Catch up as this author.", show_default=False)
    ] = "",
    page: PageNumber = 1,
) -> None:
    """Digest the stored conversations since a time."""
    _ask(db, channel, "catchup", user, since=since, page=page)


@app.command()
def stats(db: Db, channel: Only = None, since: Since = "") -> None:
    """Say how well each stored channel's questions get answered."""
    _ask(db, channel, "stats", since=since)


def _ask(db: Path, names: list[str] | None, command: str, asker: str = "", /, **arguments: object) -> None:
    """Run one of the bot's commands on each chosen channel. An archive's present is its last message."""
    import asyncio

    from msgspec.structs import replace

    from adapters.cli.replies import print_reply
    from bot.app import Bot
    from bot.config import Config
    from bot.replies import Call
    from bot.requests import Request, operator
    from bot.times import utc_now
    from storage.database import snapshot

    with snapshot(db) as connection:
        chosen = _channels(connection, db, names)
    if not chosen:
        raise UnbraidError(f"{db}: it holds no messages yet. Fill it with `unbraid replay` or `unbraid run`.")
    if command == "show" and len(chosen) > 1:
        raise UnbraidError(f"{db}: it holds several channels. Choose one with --channel.")
    call, now = Call(command).having(**arguments), utc_now()

    async def each_channel() -> None:
        nonlocal now
        # These commands assign nothing, so they need not wait for a real model to load.
        async with Bot.open(Config(database=str(db), model="gap"), lambda: now) as bot:
            replies = []
            for stored, described in zip(chosen, _described(chosen), strict=True):
                now = utc_now() if stored.watched or not stored.newest else stored.newest
                reply = await bot.answer(Request(call, stored.channel, asker, operator))
                replies.append(replace(reply, title=f"#{described.name.lstrip('#')}: {reply.title}"))
        for place, reply in enumerate([reply for reply in replies if reply.entries] or replies):
            if place:
                print()
            print_reply(reply)

    asyncio.run(each_channel())


def _channels(connection: "Connection", db: Path, names: list[str] | None) -> list["StoredChannel"]:
    from storage.channels import all_channels

    stored = [each for each in all_channels(connection) if each.size]
    described = _described(stored)
    for name in names or ():
        if not any(channel.answers_to(name) for channel in described):
            known = ", ".join(channel.name for channel in described[:20]) or "none"
            raise UnbraidError(f"--channel {name}: {db} has no such channel. It has: {known}.")
    pairs = zip(stored, described, strict=True)
    return [each for each, channel in pairs if not names or any(map(channel.answers_to, names))]


def _described(chosen: list["StoredChannel"], private: bool = False) -> list[Channel]:
    """As the writers want them, with unique ids."""
    uses = Counter(stored.channel.id for stored in chosen)
    described = []
    for stored in chosen:
        platform, server, id = stored.channel.key
        server = "" if server.startswith(_FILE) else server
        unique = id if uses[id] == 1 else f"{id}~{stored.key}"
        described.append(Channel(unique, stored.channel.name or id, platform, server, private=private))
    return described
