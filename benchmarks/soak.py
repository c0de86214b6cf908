"""Both bots in one real process, for two million messages with edits, deletions, commands and reconnects.

Unlike the other benchmarks this one takes about 40 minutes at full size. It fails if anything is amiss.
"""

import argparse
import asyncio
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from sqlite3 import connect

from msgspec.structs import replace

from benchmarks.chat import START, chat
from disentangler import DEFAULT_MODEL
from storage import channels, messages
from storage.records import DAWN
from tests.standins.discord import Discord
from tests.standins.feeding import Feeder
from tests.standins.process import unbraid_run
from tests.standins.slack import Slack

MESSAGES = 2_000_000
ROOMS = 25
"""On each platform."""
ROUND = 40
"""Messages in each room between two waits for the bot."""
KEPT = 800
"""Messages that a stand-in keeps of each room, well over the hour that the bot reads again."""
SAMPLES = 10


class Community:
    """One platform's members, and what the database ought to hold after all that they did."""

    def __init__(self, platform, seed, count, done):
        self.platform, self.done, self.rng = platform, done, random.Random(seed)
        self.moderator = platform.person("Mo", moderator=True)
        # The chat lies in the past, 20 seconds apart, so that it never overtakes the bot's clock.
        shift, people = datetime.now(UTC) - timedelta(seconds=count * 22 + 3600) - START, {}
        rooms = [platform.room(f"room-{number}") for number in range(ROOMS)]
        self.feeds = [
            (Feeder(platform, room, shift, people), chat(count, seed + n)) for n, room in enumerate(rooms)
        ]
        self.expected = {room: {} for room in rooms}
        self.lobby = platform, rooms[0], self.moderator

    async def watch(self):
        for room in self.expected:
            await self.platform.command(room, self.moderator, "watch", history="60d")

    async def talk(self):
        platform, rng = self.platform, self.rng
        for feeder, script in self.feeds:
            room, expected = feeder.room, self.expected[feeder.room]
            for message in islice(script, ROUND):
                platform.repeats = 2 if rng.random() < 0.01 else 1
                # Nobody can reply to a message that is gone, and no history would show a thread under one.
                said = await feeder.say(
                    message if feeder.holds(message.reply_to) else replace(message, reply_to=None)
                )
                expected[said.id] = hash(said.text)
                self.done.update(messages=1, repeats=platform.repeats - 1)
            if rng.random() < 0.8:
                id, text = self._recent(room), f"edited {rng.random()}"
                await platform.edit(room, id, text)
                expected[id] = hash(text)
                self.done["edits"] += 1
            if rng.random() < 0.4:
                await platform.delete(room, id := self._recent(room))
                del expected[id]
                self.done["deletions"] += 1
            for id in list(room.posts)[:-KEPT]:
                del room.posts[id]
                platform.reactions.pop((room.id, id), None)
            await asyncio.sleep(0)

    async def ask(self):
        room, rng = self.rng.choice(list(self.expected)), self.rng
        name = rng.choice(["list", "catchup", "unanswered", "stats", "search"])
        arguments = {"search": {"query": "error work"}, "list": {}}.get(name, {"since": "60d"})
        answer = await self.platform.command(room, self.moderator, name, **arguments)
        self.done.update({"commands": 1, "commands that failed": "did not work" in answer.text})
        action = rng.choice(["Move message", "Split from here", "Mark resolved"])
        answer = await self.platform.shortcut(room, self.moderator, action, self._recent(room))
        if "A new conversation" in answer.controls:
            answer = await self.platform.click(answer, rng.choice(list(answer.controls)[:-1]))
        if "Undo" in answer.controls:
            self.done["corrections"] += 1
            if rng.random() < 0.2:
                await self.platform.click(answer, "Undo")

    async def drop_connection(self, lose):
        """With `lose`, a round of events is never delivered."""
        if lose:
            self.platform.online = False
            await self.talk()
            self.platform.throttled.update(["history", "conversations.history"])
        await self.platform.reconnect(resume=not lose)
        self.done["reconnects with a gap" if lose else "reconnects without a gap"] += 1

    async def wait_for_history(self):
        for room in self.expected:
            while "Being read" in (await self.platform.command(room, self.moderator, "status")).text:  # noqa: ASYNC110
                await asyncio.sleep(0.2)

    def audit(self, database):
        faults = Counter()
        keys = {stored.channel.id: stored.key for stored in channels.all_channels(database)}
        for room, expected in self.expected.items():
            rows = [stored.message for stored in messages.after(database, keys[room.id], DAWN)]
            found = {message.id: hash(message.text) for message in rows}
            faults["lost"] += len(expected.keys() - found.keys())
            faults["doubled"] += len(rows) - len(found)
            faults["deleted but stored"] += len(found.keys() - expected.keys())
            faults["with the wrong text"] += sum(expected.get(id, text) != text for id, text in found.items())
        return faults

    def _recent(self, room):
        return self.rng.choice(list(islice(reversed(self.expected[room]), 20)))


def megabytes(process):
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)])) / 1024


async def soak(total, folder):
    done, rounds = Counter(), max(total // (2 * ROOMS * ROUND), 4)
    async with Discord() as discord, Slack() as slack:
        both = [Community(each, 100 * n, rounds * ROUND, done) for n, each in enumerate((discord, slack))]
        async with unbraid_run(folder, [discord, slack], DEFAULT_MODEL, ["history.recheck_hours = 1"]) as bot:
            for community in both:
                await community.watch()
            print("| Messages | Minutes | The bot's memory, MB |\n|---:|---:|---:|", flush=True)
            started, round, sampled = time.monotonic(), 0, 0
            while round < rounds:
                round += 1
                await asyncio.gather(*(community.talk() for community in both))
                if round % min(25, rounds // 2) == 0 and round < rounds:
                    lose = done["reconnects with a gap"] <= done["reconnects without a gap"]
                    await asyncio.gather(*(community.drop_connection(lose) for community in both))
                    round += lose
                    # The next round arrives while the gap is being read.
                    continue
                await bot.settle(*(community.lobby for community in both))
                await asyncio.gather(*(community.ask() for community in both))
                if round * SAMPLES // rounds > sampled:
                    sampled, minutes = round * SAMPLES // rounds, (time.monotonic() - started) / 60
                    print(
                        f"| {done['messages']:,} | {minutes:.1f} | {megabytes(bot.process):.0f} |", flush=True
                    )
            for community in both:
                await community.wait_for_history()
            done["markers set"] = int((await bot.metrics())["unbraid_tags_sent_total"])
            faults = Counter({"exit status": await bot.terminate()})
    with closing(connect(bot.database)) as database:
        for community in both:
            faults.update(community.audit(database))
    errors = [line for line in bot.log.read_text().splitlines() if " ERROR " in line]
    faults["errors logged"] = len(errors)
    faults["platform limits broken"] = len(discord.violations + slack.violations)
    faults["commands that failed"] = done.pop("commands that failed")
    print("\n| What | Count |\n|---|---:|")
    for name, count in (dict(done) | dict(faults)).items():
        print(f"| {name} | {count:,} |")
    return "\n".join(errors[:10]) or int(any(faults.values()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(asyncio.run(soak(int(MESSAGES * parser.parse_args().scale), Path(scratch))))
