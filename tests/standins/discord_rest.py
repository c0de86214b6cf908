"""Discord's REST API, with its limits and error codes."""

import json
import re

from aiohttp import web

from tests.standins.base import Post, Room, length
from tests.standins.discord_gateway import TOKEN, DiscordGateway

MESSAGE_CONTENT_ENABLED = 1 << 19


class Refusal(Exception):
    """An HTTP status and one of Discord's error codes."""


class DiscordRest(DiscordGateway):
    def __init__(self, shards=1):
        super().__init__(shards)
        self.application = "42"
        self.commands = []
        self.responses = {}
        """The bot's responses, by interaction token."""
        message = "/channels/{room}/messages/{post}"
        routes = {
            "GET /users/@me": self._me,
            "GET /users/@me/guilds": self._my_guilds,
            "GET /oauth2/applications/@me": self._application,
            "GET /gateway/bot": self._gateway,
            "PUT /applications/{application}/commands": self._register,
            "GET /guilds/{guild}": self._guild,
            "GET /guilds/{guild}/channels": self._channels,
            "GET /guilds/{guild}/members/{person}": self._member,
            "GET /channels/{room}": self._channel,
            "GET /channels/{room}/messages": self._history,
            "GET /channels/{room}/threads/archived/public": self._archived,
            "GET /channels/{room}/thread-members/{person}": self._thread_member,
            "POST /channels/{room}/messages": self._post,
            f"POST {message}/threads": self._start_thread,
            f"PUT {message}/reactions/{{emoji}}/@me": self._react,
            f"DELETE {message}/reactions/{{emoji}}/@me": self._unreact,
            "POST /interactions/{id}/{token}/callback": self._callback,
            "PATCH /webhooks/{application}/{token}/messages/@original": self._edit_response,
        }
        for route, handler in routes.items():
            method, path = route.split()
            self.app.router.add_route(method, f"/api/v10{path}", self._endpoint(handler))

    @property
    def addresses(self):
        return {"api_url": f"http://{self.address}/api/v10", "gateway_url": f"ws://{self.address}/gateway"}

    def _endpoint(self, handler):
        async def serve(request):
            headers = {"Content-Type": "application/json", "Via": "1.1 google"}
            path = request.match_info
            body = await request.json() if request.can_read_body else dict(request.query)
            try:
                if status := self._count(handler.__name__.lstrip("_")):
                    raise Refusal(status, 0)
                if "token" not in path and request.headers.get("Authorization") != f"Bot {TOKEN}":
                    raise Refusal(401, 0)
                broken = len(self.violations)
                status, result = 200, await handler(body, **path)
                if len(self.violations) > broken:
                    raise Refusal(400, 50035)
                headers |= {"X-RateLimit-Limit": "50", "X-RateLimit-Remaining": "49"}
                headers |= {"X-RateLimit-Reset-After": "0.01"}
            except Refusal as refusal:
                status, code = refusal.args
                result = {"code": code, "message": "Refused", "retry_after": 0.01}
            self._changed.set()
            return web.Response(status=status, body=json.dumps(result).encode(), headers=headers)

        return serve

    def _open(self, room, *needed):
        if room not in self.rooms:
            raise Refusal(404, 10003)
        granted = self.permissions(self.rooms[room], self.me)
        if not granted.view_channel or "membership" in self.rooms[room].denied:
            raise Refusal(403, 50001)
        if not all(getattr(granted, name) for name in needed):
            raise Refusal(403, 50013)
        return self.rooms[room]

    async def _me(self, body):
        return self.user(self.me)

    async def _my_guilds(self, body):
        return [{"id": guild, "name": self.guild_payload(guild)["name"]} for guild in self.guilds]

    async def _application(self, body):
        return {
            "id": self.application,
            "name": "Unbraid",
            "description": "",
            "icon": None,
            "bot_public": False,
            "bot_require_code_grant": False,
            "owner": self.user(self.me),
            "verify_key": "",
            "flags": MESSAGE_CONTENT_ENABLED if self.content_intent else 0,
        }

    async def _gateway(self, body):
        limit = {"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 1}
        return {"url": f"ws://{self.address}/gateway", "shards": self.shards, "session_start_limit": limit}

    async def _register(self, body, application):
        def check(entry):
            self._require(re.fullmatch(r"[-_a-z0-9]{1,32}", entry["name"]), "command name")
            self._require(1 <= length(entry["description"]) <= 100, f"description of {entry['name']}")
            options = entry.get("options", [])
            self._require(len(options) <= 25 and len(entry.get("choices", [])) <= 25, "25 options")
            required = [option.get("required", False) for option in options]
            self._require(required == sorted(required, reverse=True), "required options come first")
            for option in options:
                check(option)

        for command in body:
            if command["type"] == 1:
                check(command)
            self._require(length(command["name"]) <= 32, "menu name")
        self.commands = body
        return []

    async def _guild(self, body, guild):
        if guild not in self.guilds:
            raise Refusal(404, 10004)
        return self.guild_payload(guild) | {"channels": [], "threads": [], "members": []}

    async def _channels(self, body, guild):
        return self.guild_payload(guild)["channels"]

    async def _member(self, body, guild, person):
        return self.member(self.people[person]) | {"user": self.user(self.people[person])}

    async def _channel(self, body, room):
        return self.channel(self._open(room))

    async def _history(self, body, room):
        room, limit = self._open(room), int(body["limit"])
        self._require(limit <= 100, "100 messages a page")
        if not self.permissions(room, self.me).read_message_history:
            return []
        ids = sorted(map(int, room.posts))
        if "after" in body:
            page = [i for i in ids if i > int(body["after"])][:limit]
        else:
            page = [i for i in ids if i < int(body.get("before", 1 << 64))][-limit:]
        return [self.message(room, room.posts[str(i)], live=False) for i in reversed(page)]

    async def _archived(self, body, room):
        room = self._open(room, "read_message_history")
        found = [t for t in self.rooms.values() if t.parent is room and t.archived and t.members is None]
        threads = sorted(map(self.channel, found), key=lambda t: t["thread_metadata"]["archive_timestamp"])
        return {"threads": threads[::-1], "members": [], "has_more": False}

    async def _thread_member(self, body, room, person):
        if self.people[person] not in self._open(room).members:
            raise Refusal(404, 10007)
        return {"id": room, "user_id": person, "join_timestamp": self.now().isoformat(), "flags": 0}

    def _reactions(self, room, post, *needed):
        room = self._open(room, "read_message_history", *needed)
        if room.archived:
            raise Refusal(400, 50083)
        if post not in room.posts:
            raise Refusal(404, 10008)
        return self.reactions[room.id, post]

    async def _react(self, body, room, post, emoji):
        reactions = self._reactions(room, post, "add_reactions")
        if len(reactions) >= 20:
            raise Refusal(403, 30010)
        if "blocked" in reactions:
            raise Refusal(403, 90001)
        reactions.add(emoji)

    async def _unreact(self, body, room, post, emoji):
        self._reactions(room, post).discard(emoji)

    async def _start_thread(self, body, room, post):
        room = self._open(room, "create_public_threads")
        self._require(1 <= length(body["name"]) <= 100, "thread name")
        if room.parent:
            raise Refusal(400, 50024)
        if post not in room.posts:
            raise Refusal(404, 10008)
        if post in self.rooms:
            raise Refusal(400, 160004)
        return self.channel(await self.thread(room, post, name=body["name"]))

    async def thread(self, room, post=None, members=None, name="thread"):
        """A thread started from a message shares its id. With `members` it is private."""
        thread = Room(post or self._snowflake(self.now()), name, room.space, members, room)
        self.rooms[thread.id] = thread
        await self.dispatch(room.space, "THREAD_CREATE", self.channel(thread) | {"newly_created": True})
        if post:
            await self.dispatch(room.space, "MESSAGE_UPDATE", self.message(room, room.posts[post]))
        return thread

    def _snowflake(self, at):
        return str((round(at.timestamp() * 1000) - 1420070400000 << 22) + next(self._numbers) % (1 << 22))

    async def _post(self, body, room):
        room = self._open(room, "send_messages_in_threads", "embed_links")
        self.check_message(body)
        self.published.append((room.parent, room.id, body))
        post = Post(self._snowflake(self.now()), self.me, body.get("content") or "", self.now())
        room.posts[post.id] = post
        await self.dispatch(room.space, "MESSAGE_CREATE", self.message(room, post))
        return self.message(room, post, live=False)

    async def _callback(self, body, id, token):
        if token not in self.responses:
            raise Refusal(404, 10062)
        self._require(not self.responses[token], "an interaction is acknowledged once")
        data = body.get("data") or {}
        if body["type"] in (4, 5):
            self._require(data.get("flags", 0) & 64, "replies are ephemeral")
        if body["type"] in (4, 7):
            self.check_message(data)
        if body["type"] == 8:
            self._require(len(data["choices"]) <= 25, "25 choices")
            self._require(all(1 <= length(c["name"]) <= 100 for c in data["choices"]), "choice name")
        if body["type"] == 9:
            self._require(length(data["title"]) <= 45 and length(data["custom_id"]) <= 100, "modal")
        self.responses[token].append(body)
        return {"interaction": {"id": id, "type": 2}}

    async def _edit_response(self, body, application, token):
        if not self.responses.get(token):
            raise Refusal(404, 10015)
        self.check_message(body)
        self.responses[token].append({"type": 7, "data": body})
        post = Post("1", self.me, "", self.now())
        return self.message(next(iter(self.rooms.values())), post, live=False)

    def check_message(self, body):
        require = self._require
        require(body.get("allowed_mentions") == {"parse": []}, "mentions are off")
        require(length(body.get("content") or "") <= 2000, "content")
        embeds, rows = body.get("embeds") or [], body.get("components") or []
        require(embeds or body.get("content"), "an empty message")
        require(len(embeds) <= 10 and sum(map(length, embed_texts(embeds))) <= 6000, "embeds in all")
        for embed in embeds:
            require(length(embed.get("title", "")) <= 256, "embed title")
            require(length(embed.get("description", "")) <= 4096, "embed description")
            require(length(embed.get("footer", {}).get("text", "")) <= 2048, "embed footer")
            require(len(embed.get("fields", [])) <= 25, "25 fields")
            for field in embed.get("fields", []):
                require(length(field["name"]) <= 256 and 1 <= length(field["value"]) <= 1024, "field")
        require(len(rows) <= 5 and all(1 <= len(row["components"]) <= 5 for row in rows), "rows")
        controls = [control for row in rows for control in row["components"]]
        ids = [control["custom_id"] for control in controls if "custom_id" in control]
        require(len(set(ids)) == len(ids) and all(length(i) <= 100 for i in ids), "custom_id")
        for control in controls:
            require(length(control.get("label", "")) <= 80, "button label")
            if options := control.get("options"):
                require(len({option["value"] for option in options}) == len(options) <= 25, "25 entries")
                require(
                    all(1 <= length(o[key]) <= 100 for o in options for key in ("label", "value")), "entry"
                )


def embed_texts(embeds):
    for embed in embeds:
        yield embed.get("title", "")
        yield embed.get("description", "")
        for field in embed.get("fields", []):
            yield field["name"]
            yield field["value"]
        yield embed.get("footer", {}).get("text", "")
