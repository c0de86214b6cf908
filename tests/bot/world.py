"""A chat platform in memory, and a real bot on real SQLite connected to it."""

import subprocess
import sys
from collections import defaultdict
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta
from itertools import count

from msgspec.structs import replace

from bot.app import Bot
from bot.config import Config
from bot.events import Channel, Deleted, Edited, Posted
from bot.export import assignments
from bot.platform import Pace
from bot.replies import Call, Text
from bot.requests import Access, Request
from disentangler import Message
from storage import channels
from storage.database import snapshot

START = datetime(2025, 1, 1, tzinfo=UTC)
GENERAL = Channel("discord", "s1", "general", "general")
SECRET = Channel("discord", "s1", "secret", "secret")
ELSEWHERE = Channel("discord", "s2", "elsewhere", "elsewhere")
APART = 3600
"""Seconds of silence after which the gap rule opens a conversation."""


class Chat:
    name = "discord"

    def __init__(self):
        self.pace = Pace(0)
        self.posts = defaultdict(dict)
        self.reactions = defaultdict(list)
        self.started = []
        self.failures = defaultdict(list)
        """By method, the errors that its next calls raise."""

    def _call(self, method):
        if self.failures[method] and (failure := self.failures[method].pop(0)):
            raise failure

    def link(self, address):
        return f"https://chat.example/{address.thread or address.channel.id}/{address.message}"

    async def react(self, address, marker):
        self._call("react")
        self.reactions[address.message].append(marker.emoji)

    async def unreact(self, address, marker):
        self._call("unreact")
        self.reactions[address.message].remove(marker.emoji)

    async def history(self, channel, thread, after):
        self._call("history")
        for posted in reversed(list(self.posts[channel.id].values())):
            if posted.thread == thread and posted.message.timestamp > after:
                yield posted

    async def threads(self, channel, after):
        return {posted.thread for posted in self.posts[channel.id].values() if posted.thread}

    async def start_thread(self, address, title, opening):
        self._call("start_thread")
        self.started.append((address, title, opening))


class World:
    """`mod` moderates, `outsider` can read nothing, and only `mod` can read SECRET."""

    def __init__(self, folder):
        self.path = folder / "unbraid.db"
        self.config = Config(database=str(self.path), model="gap")
        self.chat, self.now, self.online = Chat(), START, False
        self._ids, self._stack = count(1), AsyncExitStack()

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.stop()

    async def start(self, **settings):
        await self.stop()
        self.config = replace(self.config, **settings)
        self.bot = await self._stack.enter_async_context(Bot.open(self.config, lambda: self.now))
        self.bot.attach(self.chat)
        self.connect()
        await self.bot.drain()

    async def stop(self):
        self.online = False
        await self._stack.aclose()

    def connect(self):
        self.online = True
        self.bot.connected("discord")

    def disconnect(self):
        self.online = False
        self.bot.disconnected("discord")

    def deliver(self, event):
        if self.online:
            self.bot.submit(event)

    def post(self, message, channel=GENERAL, thread=None):
        self.now = max(self.now, message.timestamp)
        self.chat.posts[channel.id][message.id] = posted = Posted(channel, message, thread)
        self.deliver(posted)
        return message.id

    def write(self, author, text, after=10, **fields):
        """A message that has not been posted yet."""
        self.now += timedelta(seconds=after)
        return Message(str(next(self._ids)), author, self.now, text, **fields)

    def say(self, author, text, after=10, channel=GENERAL, thread=None, **fields):
        if thread:
            fields = {"threaded": True, "reply_to": thread} | fields
        return self.post(self.write(author, text, after, **fields), channel, thread)

    def open(self, author, text, after=10, **fields):
        """Starts a conversation whatever the model, by replying to something unknown."""
        return self.say(author, text, after, reply_to=f"unknown {self.now}", **fields)

    def edit(self, id, text):
        posted = self.chat.posts[GENERAL.id][id]
        self.chat.posts[GENERAL.id][id] = posted = replace(posted, message=replace(posted.message, text=text))
        self.deliver(Edited(GENERAL, posted.message))

    def delete(self, *ids):
        for id in ids:
            del self.chat.posts[GENERAL.id][id]
        self.deliver(Deleted(GENERAL, ids))

    def request(self, call, asker="mod", here=GENERAL):
        async def access(channel):
            if asker == "mod":
                return Access.MODERATE
            return Access.NONE if asker == "outsider" or channel.id == SECRET.id else Access.READ

        return Request(call, here, asker, access)

    async def ask(self, command, asker="mod", here=GENERAL, **arguments):
        call = command if isinstance(command, Call) else Call(command)
        await self.bot.drain()
        reply = await self.bot.run(self.request(call.having(**arguments), asker, here))
        await self.bot.drain()
        return reply

    async def press(self, reply, label, asker="mod"):
        controls = [*reply.buttons, *(reply.menu.options if reply.menu else ())]
        return await self.ask(next(control.call for control in controls if label in control.label), asker)

    async def stored(self, channel=GENERAL):
        if self.online:
            await self.bot.drain()
        with snapshot(self.path) as db:
            found = channels.find(db, channel)
            return list(assignments(db, found)) if found else []

    async def texts(self, channel=GENERAL):
        return [message.text for message, _ in await self.stored(channel)]

    async def numbers(self):
        return [assignment.conversation for _, assignment in await self.stored()]

    def bytes_on_disk(self):
        """Through another process, for closing a file here would drop SQLite's locks on it."""
        program = "import sys\nfor name in sys.argv[1:]: sys.stdout.buffer.write(open(name, 'rb').read())"
        files = self.path.parent.glob(f"{self.path.name}*")
        return subprocess.run(
            [sys.executable, "-IS", "-c", program, *files], capture_output=True, check=True
        ).stdout


def plain(line):
    return "".join(part.text if isinstance(part, Text) else "<time>" for part in line)


def headings(reply):
    return [plain(entry.heading) for entry in reply.entries]


def words(reply):
    """Everything that a reply shows."""
    lines = [plain(line) for entry in reply.entries for line in (entry.heading, *entry.lines)]
    controls = [*reply.buttons, *(reply.menu.options if reply.menu else ())]
    prompts = [button.prompt.initial for button in reply.buttons if button.prompt]
    return "\n".join([reply.title, *lines, reply.note, *(control.label for control in controls), *prompts])
