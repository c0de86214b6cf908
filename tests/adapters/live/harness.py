"""The real bot, SQLite and SDK in this process, connected to a stand-in."""

import asyncio
from contextlib import asynccontextmanager

import msgspec

from adapters.discord.client import DiscordConnection
from adapters.live.service import serve
from adapters.slack.app import SlackConnection
from bot.app import Bot
from bot.config import Config, load_tokens
from bot.events import Channel
from bot.platform import Pace
from storage import channels, messages
from storage.database import Database
from storage.records import DAWN
from tests.standins.base import PATIENCE

CONNECTIONS = {"discord": DiscordConnection, "slack": SlackConnection}
HOSTILE = (
    "@everyone @here <!channel> <@1> **bold** _it_ `code` ||spoiler|| [click](https://evil.example) &amp;"
)


class Live:
    """A watched room, its moderator and two members."""

    def __init__(self, chat, folder):
        self.chat, self.path = chat, folder / "bot.db"
        self.moderator = chat.person("Mo", moderator=True)
        self.ada, self.bo = chat.person("Ada"), chat.person("Bo")
        self.room = chat.room("general")
        self.bot = self.connection = None

    def config(self, **settings):
        table = {"database": str(self.path), "model": "gap", self.chat.name: self.chat.addresses}
        return msgspec.convert(table | settings, Config)

    @asynccontextmanager
    async def running(self, port=0, **settings):
        chat, config, stop = self.chat, self.config(**settings), asyncio.Event()
        async with Bot.open(config, chat.now) as self.bot:
            self.connection = self._connection(config, chat.environment)
            serving = asyncio.create_task(serve(self.bot, [self.connection], stop, port))
            try:
                await chat.connected()
                await self.settle()
                yield self
            finally:
                stop.set()
                await serving
        await chat.disconnected()
        assert chat.violations == []

    async def refusal(self, environment=None, port=0):
        """Run the bot where it is expected to give up."""
        async with Bot.open(self.config()) as self.bot, asyncio.timeout(PATIENCE):
            connection = self._connection(self.config(), environment or self.chat.environment)
            await serve(self.bot, [connection], asyncio.Event(), port)

    def _connection(self, config, environment):
        name = self.chat.name
        return CONNECTIONS[name](self.bot, getattr(config, name), load_tokens(environment), Pace(0))

    async def settle(self):
        """Wait until all that the stand-in has sent is stored, and all markers are set."""
        for server in {room.space for room in self.chat.rooms.values()} | {self.room.space}:
            # An answer shows that the events before it have been dispatched.
            lobby = next((room for room in self.chat.rooms.values() if room.space == server), self.room)
            await self.chat.command(lobby, self.ada, "help")
        async with asyncio.timeout(PATIENCE):
            await asyncio.gather(*filter(_handles_an_event, asyncio.all_tasks()))
            await self.bot.drain()

    async def watch(self, room=None, **arguments):
        answer = await self.chat.command(room or self.room, self.moderator, "watch", **arguments)
        await self.settle()
        return answer

    async def say(self, person, text, room=None, **more):
        return await self.chat.say(room or self.room, person, self.chat.escaped(text), **more)

    async def ask(self, name, person=None, room=None, **arguments):
        await self.settle()
        return await self.chat.command(room or self.room, person or self.ada, name, **arguments)

    async def stored(self, room=None):
        await self.settle()
        room = room or self.room
        async with Database.open(self.path, create=False) as database:
            found = await database.read(channels.find, Channel(self.chat.name, room.space, room.id))
            return await database.read(messages.after, found.key, DAWN) if found else []

    async def texts(self, room=None):
        return [each.message.text for each in await self.stored(room)]

    async def conversations(self):
        return [each.assignment.conversation for each in await self.stored()]


def _handles_an_event(task):
    """Both SDKs run each listener as a task of its own."""
    from_discord = task.get_name().startswith("discord.py: on_")
    return from_discord or task.get_coro().__name__ == "run_ack_function_asynchronously"
