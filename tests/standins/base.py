"""What the two stand-ins share: a small community, a server, and ways to make it misbehave."""

import asyncio
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count

from aiohttp import web

PATIENCE = 60
"""Seconds after which a wait counts as a hang."""


@dataclass(eq=False)
class Person:
    id: str
    name: str
    moderator: bool = False
    bot: bool = False
    guest: bool = False


@dataclass(eq=False, slots=True)
class Post:
    id: str
    author: Person
    text: str
    at: datetime
    reply_to: str | None = None
    extra: dict | None = None
    """Fields that override the usual payload."""


@dataclass(eq=False)
class Room:
    """A channel, or a Discord thread."""

    id: str
    name: str
    space: str
    members: set | None = None
    """Who can read it; None for everyone."""
    parent: "Room | None" = None
    archived: bool = False
    forum: bool = False
    denied: set = field(default_factory=set)
    """The Discord permissions that the bot lacks here, or "membership" if it has not been let in."""
    posts: dict = field(default_factory=dict)


@dataclass
class Answer:
    """What the bot showed to the person who asked."""

    room: Room
    person: Person
    raw: dict
    text: str
    controls: dict
    """Buttons and menu entries by label."""
    is_form: bool = False


class StandIn:
    """Each subclass offers the same verbs, so that one test serves both platforms."""

    def __init__(self):
        self.app = web.Application()
        self.people = {}
        self.rooms = {}
        self.reactions = defaultdict(set)
        self.published = []
        """(room, thread, payload) for everything that the bot posted in public."""
        self.violations = []
        """Each request that the real service would refuse, or that could ping someone."""
        self.calls = Counter()
        self.throttled = Counter()
        """How many more calls of each kind get a 429."""
        self.broken = Counter()
        """How many more calls of each kind get a 503."""
        self.repeats = 1
        """How many times each event is delivered."""
        self.online = True
        """While False, events are lost."""
        self.time = None
        """Set it to take the place of the real time. Each message then moves it on."""
        self._numbers = count(1)
        self._changed = asyncio.Event()

    async def __aenter__(self):
        self._runner = web.AppRunner(self.app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.address = f"127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def now(self):
        return self.time or datetime.now(UTC)

    def person(self, name, **traits):
        person = Person(self._new_id("U"), name, **traits)
        self.people[person.id] = person
        return person

    def room(self, name, members=None, space=None):
        room = Room(self._new_id("C"), name, space or self.space, members and set(members))
        self.rooms[room.id] = room
        return room

    async def until(self, condition):
        """Wait for a condition on what the bot has sent here, and return its value."""
        async with asyncio.timeout(PATIENCE):
            while not (value := condition()):
                self._changed.clear()
                await self._changed.wait()
        return value

    async def cut(self):
        """Break every connection without a word, as a failing network does."""
        for connection in self._runner.server.connections:
            connection.transport.abort()

    def _written(self, at):
        if self.time:
            self.time = at or self.time + timedelta(seconds=5)
        return at or self.now()

    def _new_id(self, kind):
        raise NotImplementedError

    def _require(self, condition, rule):
        if not condition:
            self.violations.append(rule)

    def _count(self, call):
        """Note a call, and return the status of the failure that is due, if one is."""
        self.calls[call] += 1
        self._changed.set()
        for status, due in ((429, self.throttled), (503, self.broken)):
            if due[call] > 0:
                due[call] -= 1
                return status
        return None

    @staticmethod
    async def _send(socket, text):
        with suppress(ConnectionError):
            await socket.send_str(text)


def length(text):
    """In UTF-16 units, the strictest way that either platform may count."""
    return len(text.encode("utf-16-le")) // 2
