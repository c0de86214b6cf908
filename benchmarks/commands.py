"""Every command on a million stored messages, all in the channel asked about, while 200 a second arrive.

A time runs from the request to the neutral reply. The baseline is one plain scan of the stored text.
"""

import asyncio
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Awaitable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from benchmarks.chat import START, chat, labelled_chat, vocabulary
from benchmarks.pipeline import CHANNELS, paced
from benchmarks.processes import scale_argument
from bot.app import Bot
from bot.config import Config
from bot.events import Posted
from bot.replay import replay
from bot.replies import Call
from bot.requests import Request, operator
from disentangler import Message

STORED = 1_000_000
PEOPLE = 20_000
ROUNDS = 40
BUSY = CHANNELS[:20]


async def fill(path: Path, count: int) -> list[Message]:
    """Gives a sample. Native replies impose the generator's conversations, which spares running the model."""
    said = (
        replace(message, reply_to="none" + parent if parent == message.id else parent)
        for message, _, parent in labelled_chat(count, people=PEOPLE, pace=5)
    )
    sample = []
    async with Bot.open(Config(database=str(path), model="gap")) as bot:
        while batch := list(islice(said, 2000)):
            await replay(bot, BUSY[0], batch)
            sample += batch[49::50]
    return sample


def arriving(after: Message) -> Iterator[Posted]:
    for message in chat(10**9, seed=1, pace=1):
        later = replace(message, timestamp=after.timestamp + (message.timestamp - START))
        yield from (Posted(channel, later) for channel in BUSY)


def calls(rng: random.Random, sample: list[Message]) -> Iterator[tuple[str, Call]]:
    old, other = rng.sample(sample, 2)
    words = vocabulary()
    for name in ("list", "catchup", "unanswered", "stats", "status", "help"):
        yield f"`{name}`", Call(name)
    yield "`catchup 30d`", Call("catchup", {"since": "30d"})
    yield "`search`, a rare word", Call("search", {"query": rng.choice(words)})
    yield "`search`, three common words", Call("search", {"query": " ".join(rng.sample(words[50:150], 3))})
    yield "`search`, a sentence", Call("search", {"query": other.text[:200]})
    yield "`show`", Call("show", {"message": old.id})
    yield "`move`, offering targets", Call("move", {"message": old.id})
    for name in ("move", "split", "merge", "rename", "resolve"):
        yield (
            f"`{name}`",
            Call(name, {"message": old.id, "into": str(rng.randint(1, 500)), "title": "A title"}),
        )
        yield "`undo`", Call("undo")
    yield "`forget`", Call("forget", {"confirm": "yes"})


async def measure(path: Path, count: int) -> dict[str, list[float]]:
    rng, sample, times = random.Random(0), await fill(path, count), defaultdict(list)
    async with Bot.open(Config(database=str(path)), lambda: sample[-1].timestamp) as bot:
        for channel in BUSY:
            await bot.answer(Request(Call("watch"), channel, "moderator", operator))
        stream = asyncio.create_task(paced(bot, arriving(sample[-1])))

        async def timed(name: str, work: Awaitable[object]) -> None:
            started = time.perf_counter()
            await work
            times[name].append(1000 * (time.perf_counter() - started))
            await asyncio.sleep(0.01)

        for _ in range(max(3, ROUNDS * count // STORED)):
            asker = str(900_000 + int(PEOPLE * rng.random()))
            for name, call in calls(rng, sample):
                await timed(name, bot.run(Request(call, BUSY[0], asker, operator)))
            typed = rng.choice(["", "1", rng.choice(vocabulary())])
            await timed("Autocomplete", bot.suggest(Request(Call("show"), BUSY[0], asker, operator), typed))
        stream.cancel()
        scan = "SELECT count(*) FROM texts WHERE text LIKE '%needle%'"
        for _ in range(3):
            await timed(
                "Baseline: one scan", bot.pipeline.database.read(lambda db: db.execute(scan).fetchone())
            )
    return times


def main() -> None:
    count = int(STORED * scale_argument(__doc__))
    with tempfile.TemporaryDirectory() as folder:
        times = asyncio.run(measure(Path(folder, "unbraid.db"), count))
    print(f"| On {count:,} messages | Median | p95 |\n|---|--:|--:|")
    for name, taken in times.items():
        median, slow = np.percentile(taken, [50, 95])
        print(f"| {name} | {median:.1f} ms | {slow:.1f} ms |")


if __name__ == "__main__":
    main()
