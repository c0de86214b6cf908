"""Discord's gateway: shards, sessions, resuming, and the payloads of its events."""

import json
import re
from collections import deque
from dataclasses import dataclass, field

from aiohttp import web
from discord import Permissions

from tests.standins.base import StandIn

TOKEN = "discord-token-for-tests"
MESSAGE_CONTENT = 1 << 15
EVERYONE = Permissions(
    view_channel=True,
    read_message_history=True,
    add_reactions=True,
    send_messages=True,
    embed_links=True,
    create_public_threads=True,
    send_messages_in_threads=True,
)
MODERATOR = Permissions(manage_messages=True, manage_channels=True)
JOINED = "2020-01-01T00:00:00+00:00"


@dataclass
class Session:
    id: str
    shard: int
    intents: int
    socket: web.WebSocketResponse | None
    sequence: int = 0
    sent: deque = field(default_factory=lambda: deque(maxlen=20_000))


class DiscordGateway(StandIn):
    def __init__(self, shards=1):
        super().__init__()
        self.shards = shards
        self.sessions = {}
        self.content_intent = True
        self.me = self.person("Unbraid", bot=True)
        self.guilds = []
        self.space = self.guild()
        self.app.router.add_get("/gateway", self._serve_gateway)

    def guild(self):
        """Successive guilds fall to successive shards."""
        self.guilds.append(str((10**10 + len(self.guilds)) << 22))
        return self.guilds[-1]

    async def dispatch(self, guild, event, data):
        session = self.sessions.get((int(guild) >> 22) % self.shards)
        if session and self.online:
            for _ in range(1 if event == "INTERACTION_CREATE" else self.repeats):
                await self._push(session, event, data)

    async def connected(self):
        await self.until(
            lambda: sum(each.socket is not None for each in self.sessions.values()) == self.shards
        )

    async def disconnected(self):
        await self.until(lambda: not self.sessions)

    async def reconnect(self, resume=True):
        """Ask every shard to reconnect, and wait until it has. Without `resume` the sessions are lost."""
        call = "resume" if resume else "identify"
        expected = self.calls[call] + self.shards
        for shard, session in list(self.sessions.items()):
            socket, session.socket = session.socket, None
            if not resume:
                del self.sessions[shard]
            await socket.send_json({"op": 7 if resume else 9, "d": False})
        await self.until(lambda: self.calls[call] >= expected)

    def _new_id(self, kind):
        return str(10**17 + next(self._numbers))

    async def _push(self, session, event, data):
        session.sequence += 1
        frame = json.dumps({"op": 0, "t": event, "s": session.sequence, "d": data})
        session.sent.append((session.sequence, frame))
        if session.socket is not None:
            await self._send(session.socket, frame)

    async def _serve_gateway(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41_250}})
        async for frame in socket:
            match frame.json():
                case {"op": 1}:
                    await self._send(socket, '{"op": 11}')
                case {"op": 2, "d": data}:
                    await self._identify(socket, data)
                case {"op": 6, "d": data}:
                    await self._resume(socket, data)
                case {"op": 8, "d": data}:
                    await self._send_members(data)
        for shard, session in list(self.sessions.items()):
            if session.socket is socket:
                session.socket = None
                if socket.close_code == 1000:
                    del self.sessions[shard]
        self._changed.set()
        return socket

    async def _identify(self, socket, data):
        if data["intents"] & MESSAGE_CONTENT and not self.content_intent:
            await socket.close(code=4014)
            return
        shard = data["shard"][0]
        session = Session(self._new_id("S"), shard, data["intents"], socket)
        guilds = [guild for guild in self.guilds if (int(guild) >> 22) % self.shards == shard]
        ready = {
            "user": self.user(self.me),
            "guilds": [{"id": guild, "unavailable": True} for guild in guilds],
            "session_id": session.id,
            "resume_gateway_url": f"ws://{self.address}/gateway",
            "shard": data["shard"],
        }
        await self._push(session, "READY", ready)
        for guild in guilds:
            await self._push(session, "GUILD_CREATE", self.guild_payload(guild))
        self.sessions[shard] = session
        self.online = True
        self._count("identify")

    async def _resume(self, socket, data):
        (session,) = (s for s in self.sessions.values() if s.id == data["session_id"])
        seen = data["seq"]
        while seen < session.sequence:
            missed = [frame for sequence, frame in session.sent if sequence > seen]
            seen = session.sequence
            for frame in missed:
                await self._send(socket, frame)
        session.socket = socket
        await self._push(session, "RESUMED", {})
        self._count("resume")

    async def _send_members(self, data):
        self._require(len(data["user_ids"]) <= 100, "100 members a request")
        people = [self.people[str(id)] for id in data["user_ids"]]
        members = [self.member(person) | {"user": self.user(person)} for person in people]
        chunk = {
            "guild_id": str(data["guild_id"]),
            "members": members,
            "nonce": data["nonce"],
            "chunk_count": 1,
        }
        if session := self.sessions.get((data["guild_id"] >> 22) % self.shards):
            await self._push(session, "GUILD_MEMBERS_CHUNK", chunk)

    def user(self, person):
        """A person's name is their server nickname, which only a member payload has."""
        return {
            "id": person.id,
            "username": f"user{person.id[-4:]}",
            "global_name": None,
            "discriminator": "0",
            "avatar": None,
            "bot": person.bot,
        }

    def member(self, person):
        return {
            "roles": ["1"] if person.moderator else [],
            "nick": person.name,
            "flags": 0,
            "joined_at": JOINED,
        }

    def permissions(self, room, person):
        channel = room.parent or room
        if person is self.me:
            granted = EVERYONE.value & ~self._denied(channel)
        elif channel.members is not None and person not in channel.members:
            granted = 0
        else:
            granted = EVERYONE.value | (MODERATOR.value if person.moderator else 0)
            granted &= ~(Permissions.read_message_history.flag if person.guest else 0)
        return Permissions(granted)

    def _denied(self, room):
        return Permissions(**dict.fromkeys(room.denied, True)).value

    def guild_payload(self, guild):
        rooms = [room for room in self.rooms.values() if room.space == guild]
        return {
            "id": guild,
            "name": f"Server {self.guilds.index(guild) + 1}",
            "unavailable": False,
            "owner_id": "2",
            "roles": [
                {"id": guild, "name": "@everyone", "permissions": str(EVERYONE.value)},
                {"id": "1", "name": "moderators", "permissions": str(MODERATOR.value), "position": 1},
            ],
            "members": [self.member(self.me) | {"user": self.user(self.me)}],
            "channels": [self.channel(room) for room in rooms if not room.parent],
            "threads": [self.channel(room) for room in rooms if room.parent and not room.archived],
        }

    def channel(self, room):
        payload = {"id": room.id, "name": room.name, "guild_id": room.space, "position": 0}
        payload["last_message_id"] = next(reversed(room.posts), None)
        if room.parent:
            archived = max((post.at for post in room.posts.values()), default=self.now())
            return payload | {
                "type": 11 if room.members is None else 12,
                "parent_id": room.parent.id,
                "owner_id": "2",
                "message_count": len(room.posts),
                "member_count": 1,
                "thread_metadata": {
                    "archived": room.archived,
                    "auto_archive_duration": 1440,
                    "archive_timestamp": archived.isoformat(),
                },
            }
        view, history = Permissions.view_channel.flag, Permissions.read_message_history.flag
        rules = [(self.me.id, 1, view & ~self._denied(room), self._denied(room))]
        if room.members is not None:
            rules += [(room.space, 0, 0, view), *((person.id, 1, view, 0) for person in room.members)]
        rules += [(person.id, 1, 0, history) for person in self.people.values() if person.guest]
        overwrites = [{"id": i, "type": t, "allow": str(a), "deny": str(d)} for i, t, a, d in rules]
        return payload | {"type": 15 if room.forum else 0, "permission_overwrites": overwrites}

    def message(self, room, post, live=True):
        """History, unlike the gateway, leaves out the guild and the member."""
        mentioned = [
            self.people[i] for i in dict.fromkeys(re.findall(r"<@(\d+)>", post.text)) if i in self.people
        ]
        payload = {
            "id": post.id,
            "channel_id": room.id,
            "type": 19 if post.reply_to else 0,
            "author": self.user(post.author),
            "content": post.text if self.content_intent else "",
            "timestamp": post.at.isoformat(),
            "mentions": [self.user(p) | ({"member": self.member(p)} if live else {}) for p in mentioned],
            "mention_roles": [],
            "attachments": [],
            "embeds": [],
        }
        if post.reply_to:
            payload["message_reference"] = {"type": 0, "message_id": post.reply_to, "channel_id": room.id}
        if live:
            payload |= {"guild_id": room.space, "member": self.member(post.author)}
        return payload | (post.extra or {})
