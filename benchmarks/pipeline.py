"""The live pipeline, from event to commit, over 500 channels: flat out, and at 200 messages a second.

The baseline is the least that any such bot must do: the model, and a row and a full-text entry for each
message, with no conversations, markers or checks.
"""

import asyncio
import resource
import sqlite3
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from benchmarks.chat import chat
from benchmarks.processes import scale_argument
from bot.app import Bot
from bot.config import Config
from bot.events import Channel, Deleted, Edited, Event, Posted
from bot.pipeline import BATCH
from bot.replies import Call
from bot.requests import Request, operator
from disentangler import Disentangler, load_model

CHANNELS = [Channel("discord", "server", str(number)) for number in range(500)]
CHATS = 20
FLAT_OUT = 400_000
PACED = 3000
RATE = 200


def traffic() -> Iterator[Posted]:
    """Each channel in turn, which gives the caches least to work with."""
    chats = [chat(10**9, seed) for seed in range(CHATS)]
    while True:
        said = [next(each) for each in chats]
        yield from (Posted(channel, said[number % CHATS]) for number, channel in enumerate(CHANNELS))


def with_changes(posts: Iterable[Posted]) -> Iterator[Event]:
    """Of every 51 messages one is edited and one deleted. Each makes its channel's state be rebuilt."""
    for number, posted in enumerate(posts):
        yield posted
        if number % 51 == 0:
            yield Edited(posted.channel, replace(posted.message, text=f"{posted.message.text} (edited)"))
        elif number % 51 == 25:
            yield Deleted(posted.channel, (posted.message.id,))


async def paced(bot: Bot, events: Iterable[Event]) -> list[float]:
    """Milliseconds from when each event was due until its commit."""

    async def committed(due: float) -> float:
        await bot.pipeline.settled()
        return 1000 * (time.perf_counter() - due)

    waits, start = [], time.perf_counter()
    for number, event in enumerate(events):
        due = start + number / RATE
        await asyncio.sleep(due - time.perf_counter())
        bot.submit(event)
        waits.append(asyncio.create_task(committed(due)))
    return await asyncio.gather(*waits)


async def measure(path: Path, scale: float) -> dict[str, str]:
    posts, count, figures = traffic(), int(FLAT_OUT * scale), {}
    async with Bot.open(Config(database=str(path))) as bot:
        for channel in CHANNELS:
            await bot.answer(Request(Call("watch"), channel, "moderator", operator))
        started, cpu = time.perf_counter(), time.process_time()
        for done in range(0, count, BATCH):
            for posted in islice(posts, min(BATCH, count - done)):
                bot.submit(posted)
            await bot.drain()
        figures[f"Flat out, {count:,} messages"] = (
            f"{count / (time.perf_counter() - started):,.0f} a second "
            f"({count / (time.process_time() - cpu):,.0f} a CPU second)"
        )
        for name, events in ("", posts), (", 4% edited or deleted", with_changes(posts)):
            waits = await paced(bot, islice(events, int(PACED * min(1, 3 * scale))))
            median, slow = np.percentile(waits, [50, 99])
            figures[f"Event to commit at {RATE} a second{name}"] = (
                f"{median:.1f} ms median, {slow:.1f} ms p99"
            )
        stored = bot.metrics()["unbraid_messages_stored_total"]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    figures["Peak memory"] = f"{peak / 1e6:.0f} MB"
    figures["Database"] = f"{(await asyncio.to_thread(path.stat)).st_size / stored:.0f} bytes a message"
    return figures


def baseline(path: Path, count: int) -> float:
    model = load_model()
    engines = {channel: Disentangler(model, remembered=0) for channel in CHANNELS}
    with closing(sqlite3.connect(path)) as db:
        db.executescript(
            "PRAGMA journal_mode = WAL; CREATE VIRTUAL TABLE said USING fts5(text, number UNINDEXED)"
        )
        started = time.perf_counter()
        for number, posted in enumerate(islice(traffic(), count)):
            found = engines[posted.channel].assign(posted.message)
            db.execute("INSERT INTO said VALUES (?, ?)", (posted.message.text, found.conversation))
            if number % BATCH == 0:
                db.commit()
        return count / (time.perf_counter() - started)


def main() -> None:
    scale = scale_argument(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        figures = asyncio.run(measure(Path(folder, "unbraid.db"), scale))
        rate = baseline(Path(folder, "plain.db"), int(FLAT_OUT * scale / 4))
    print(f"| Over {len(CHANNELS)} channels | Result |\n|---|--:|")
    for name, figure in (figures | {"Baseline: model and one insert": f"{rate:,.0f} a second"}).items():
        print(f"| {name} | {figure} |")


if __name__ == "__main__":
    main()
