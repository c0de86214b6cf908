"""Events and commands through each real SDK and the real `unbraid run` process, on loopback.

The baseline is `help`, which crosses the same SDK and sockets but reads no message.
"""

import argparse
import asyncio
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import connect

import numpy as np

from benchmarks.chat import chat
from disentangler import DEFAULT_MODEL
from tests.standins.discord import Discord
from tests.standins.feeding import Feeder
from tests.standins.process import unbraid_run
from tests.standins.slack import Slack

SIZES = (500, 5000, 50_000)
TIMED_EVENTS = 500
EVENTS_A_SECOND = 200
REPEATS = 20
COMMANDS = {
    "help": {},
    "list": {},
    "show": {"conversation": 2},
    "catchup": {"since": "1d"},
    "unanswered": {},
    "search": {"query": "error work"},
    "stats": {},
    "rename": {"conversation": 2, "title": "A better title"},
}


def spread(seconds, percentile):
    median, tail = np.percentile(seconds, [50, percentile]) * 1000
    return f"{median:.1f} / {tail:.1f}"


async def stored(database, room, id):
    """Poll as another reader of the file would, so that the time includes the commit."""
    query = "SELECT 1 FROM channels c JOIN messages m ON m.channel = c.key WHERE c.id = ? AND m.id = ?"
    while not database.execute(query, (room.id, id)).fetchall():
        await asyncio.sleep(0)
        time.sleep(0.0002)  # noqa: ASYNC251 - the event loop's own timers are too coarse.


async def measure_room(platform, database, room, moderator, people, size):
    script = list(chat(size + TIMED_EVENTS, seed=size))
    feeder = Feeder(platform, room, datetime.now(UTC) - script[-1].timestamp, people)
    await platform.command(room, moderator, "watch", history="30d")
    started = time.perf_counter()
    for count, message in enumerate(script[:size], start=1):
        said = await feeder.say(message)
        if count % 5000 == 0 or count == size:
            await stored(database, room, said.id)
    figures = {"burst, messages a second": f"{size / (time.perf_counter() - started):,.0f}"}

    latencies = []
    for message in script[size:]:
        started = time.perf_counter()
        await stored(database, room, (await feeder.say(message)).id)
        latencies.append(time.perf_counter() - started)
        await asyncio.sleep(1 / EVENTS_A_SECOND - latencies[-1])
    figures["event to commit, ms, median / p99"] = spread(latencies, 99)

    for name, arguments in COMMANDS.items():
        latencies = []
        for _ in range(REPEATS):
            started = time.perf_counter()
            answer = await platform.command(room, moderator, name, **arguments)
            latencies.append(time.perf_counter() - started)
            assert "did not work" not in answer.text, answer.text
        figures[f"`{name}`, ms, median / p95"] = spread(latencies, 95)
    return figures


async def measure(kind, sizes, folder):
    async with kind() as platform:
        rooms = [platform.room(f"room-{size}") for size in sizes]
        moderator, people, columns = platform.person("Mo", moderator=True), {}, {}
        started = time.perf_counter()
        async with unbraid_run(folder, [platform], DEFAULT_MODEL) as bot:
            start_up = {"start to connected, s": f"{time.perf_counter() - started:.1f}"}
            with closing(connect(bot.database)) as database:
                for room, size in zip(rooms, sizes, strict=True):
                    figures = await measure_room(platform, database, room, moderator, people, size)
                    columns[f"{kind.__name__}, {size:,} messages"] = start_up | figures
            await bot.terminate()
    return columns


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    scale = parser.parse_args().scale
    columns = {}
    for kind in (Discord, Slack):
        with tempfile.TemporaryDirectory() as scratch:
            columns |= asyncio.run(
                measure(kind, [max(int(size * scale), 1) for size in SIZES], Path(scratch))
            )
    print(f"| | {' | '.join(columns)} |\n|---|{'---:|' * len(columns)}")
    for row in next(iter(columns.values())):
        print(f"| {row} | {' | '.join(column[row] for column in columns.values())} |")


if __name__ == "__main__":
    main()
