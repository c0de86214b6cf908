"""Slack's Web API and Socket Mode, with their limits and error codes."""

import json
import re
from collections import deque

from aiohttp import web

from adapters.slack.manifest import manifest
from tests.standins.base import Post, StandIn, length

BOT_TOKEN, APP_TOKEN = "xoxb-for-tests", "xapp-for-tests"
BOT_ID = "B0001"
NEEDED = {
    "conversations.history": "channels:history",
    "conversations.replies": "channels:history",
    "conversations.info": "channels:read",
    "conversations.members": "channels:read",
    "chat.postMessage": "chat:write",
    "chat.postEphemeral": "chat:write",
    "reactions.add": "reactions:write",
    "reactions.remove": "reactions:write",
    "users.info": "users:read",
    "users.list": "users:read",
}


class Refusal(Exception):
    """One of Slack's error codes."""


class SlackApi(StandIn):
    """The app is installed from the real manifest, and gets only the scopes and events that it asks for."""

    space = "T0001"

    def __init__(self):
        super().__init__()
        self.manifest = manifest()
        self.scopes = set(self.manifest["oauth_config"]["scopes"]["bot"])
        self.me = self.person("Unbraid", bot=True)
        self.outsiders = set()
        """People from another organisation."""
        self.page_size = 200
        self.socket = None
        self.unacknowledged = {}
        self.responses = {}
        """The bot's responses, by response URL or trigger."""
        self.ephemeral = deque()
        self._tickets = set()
        self.app.router.add_route("*", "/api/{method}", self._serve_method)
        self.app.router.add_post("/respond/{id}", self._serve_response)
        self.app.router.add_get("/socket", self._serve_socket)

    @property
    def addresses(self):
        return {"api_url": f"http://{self.address}/api/"}

    async def connected(self):
        await self.until(lambda: self.socket is not None)

    async def disconnected(self):
        await self.until(lambda: self.socket is None)
        self.online = False

    async def reconnect(self, resume=True):
        """Recycle the connection and wait for the next. With `resume`, unacknowledged events come again."""
        socket, self.socket = self.socket, None
        if not resume:
            self.unacknowledged.clear()
        await socket.send_json({"type": "disconnect", "reason": "refresh_requested"})
        await self.connected()

    async def push(self, kind, payload):
        if self.online:
            id = self._new_id("E")
            self.unacknowledged[id] = frame = json.dumps(
                {"type": kind, "envelope_id": id, "payload": payload}
            )
            if self.socket is not None:
                await self._send(self.socket, frame)

    def row(self, room, post):
        row = {"type": "message", "ts": post.id, "user": post.author.id, "text": post.text}
        if post.author.bot:
            row["bot_id"] = BOT_ID if post.author is self.me else f"B{post.author.id}"
        if post.reply_to:
            row["thread_ts"] = post.reply_to
        return row | (post.extra or {})

    def _new_id(self, kind):
        return f"{kind}{next(self._numbers):08}"

    def _add_post(self, room, person, text, at, reply_to=None, extra=None):
        micros = round(at.timestamp() * 1e6)
        while (id := f"{micros // 10**6}.{micros % 10**6:06}") in room.posts:
            micros += 1
        if parent := room.posts.get(reply_to):
            reply_to = parent.reply_to or reply_to
            if parent := room.posts.get(reply_to):
                parent.extra = (parent.extra or {}) | {"thread_ts": reply_to, "latest_reply": id}
        post = room.posts[id] = Post(id, person, text, at, reply_to, extra)
        return post

    async def _serve_socket(self, request):
        ticket = request.query["ticket"]
        valid = ticket in self._tickets
        self._tickets.discard(ticket)
        if self._count("socket") or not valid:
            return web.Response(status=503 if valid else 408)
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello", "num_connections": 1})
        self.socket, self.online = socket, True
        for frame in list(self.unacknowledged.values()):
            await self._send(socket, frame)
        self._changed.set()
        async for frame in socket:
            self.unacknowledged.pop(frame.json()["envelope_id"], None)
            self._changed.set()
        if self.socket is socket:
            self.socket = None
            self._changed.set()
        return socket

    async def _serve_method(self, request):
        method = request.match_info["method"]
        arguments = dict(request.query)
        if request.can_read_body:
            arguments |= await (
                request.json() if request.content_type == "application/json" else request.post()
            )
        headers = {"x-oauth-scopes": ",".join(self.scopes)}
        if status := self._count(method):
            error = "ratelimited" if status == 429 else "service_unavailable"
            return web.json_response(
                {"ok": False, "error": error}, status=status, headers={"Retry-After": "0"}
            )
        token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
        try:
            if request.headers.get("Authorization") != f"Bearer {token}":
                raise Refusal("invalid_auth")
            if method in NEEDED and NEEDED[method] not in self.scopes:
                raise Refusal("missing_scope")
            result = {"ok": True} | (getattr(self, "_" + method.replace(".", "_").lower())(**arguments) or {})
        except Refusal as refusal:
            result = {"ok": False, "error": str(refusal), "needed": NEEDED.get(method)}
        self._changed.set()
        return web.json_response(result, headers=headers)

    async def _serve_response(self, request):
        body = await request.json()
        if status := self._count("respond"):
            return web.Response(status=status, headers={"Retry-After": "0"})
        self._require(body["response_type"] == "ephemeral", "replies are ephemeral")
        self.check_message(body["text"], body["blocks"])
        self.responses[request.match_info["id"]] = body
        return web.Response(text="ok")

    def _open(self, channel, joined=True):
        room = self.rooms.get(channel)
        outside = room and "membership" in room.denied
        if room is None or (outside and room.members is not None):
            raise Refusal("channel_not_found")
        if outside and joined:
            raise Refusal("not_in_channel")
        return room

    def _page(self, key, items, limit, cursor):
        start = int(cursor or 0)
        end = start + min(int(limit), self.page_size)
        return {
            key: items[start:end],
            "response_metadata": {"next_cursor": str(end) if end < len(items) else ""},
        }

    def _auth_test(self):
        url = "https://example.slack.com/"
        return {"team_id": self.space, "team": "Example", "url": url, "user_id": self.me.id, "bot_id": BOT_ID}

    def _apps_connections_open(self, **_):
        self._tickets.add(ticket := self._new_id("K"))
        return {"url": f"ws://{self.address}/socket?ticket={ticket}"}

    def _users_info(self, user, **_):
        if user not in self.people:
            raise Refusal("user_not_found")
        person = self.people[user]
        team = "T0002" if person in self.outsiders else self.space
        traits = {"is_admin": person.moderator, "is_restricted": person.guest}
        return {"user": {"id": user, "team_id": team, "profile": {"display_name": person.name}} | traits}

    def _users_list(self, limit, cursor=None):
        return self._page("members", [self._users_info(id)["user"] for id in self.people], limit, cursor)

    def _conversations_info(self, channel, **_):
        room = self._open(channel, joined=False)
        return {"channel": {"id": room.id, "name": room.name, "is_private": room.members is not None}}

    def _conversations_members(self, channel, limit, cursor=None):
        members = self._open(channel, joined=False).members
        if members is None:
            members = [person for person in self.people.values() if not person.guest]
        return self._page("members", sorted(person.id for person in members), limit, cursor)

    def _conversations_history(self, channel, limit, oldest="0", cursor=None):
        self._require(int(limit) <= 999, "999 messages a page")
        room = self._open(channel)
        rows = [self.row(room, post) for post in room.posts.values() if float(post.id) > float(oldest)]
        rows = [
            r
            for r in rows
            if r.get("thread_ts", r["ts"]) == r["ts"] or r.get("subtype") == "thread_broadcast"
        ]
        return self._page("messages", sorted(rows, key=lambda row: row["ts"], reverse=True), limit, cursor)

    def _conversations_replies(self, channel, ts, limit, oldest="0", cursor=None):
        room = self._open(channel)
        parent = [room.posts[ts]] if ts in room.posts else []
        replies = [post for post in room.posts.values() if post.reply_to == ts]
        if not parent and not replies:
            raise Refusal("thread_not_found")
        posts = parent + [post for post in replies if float(post.id) > float(oldest)]
        return self._page("messages", [self.row(room, post) for post in posts], limit, cursor)

    def _reactions(self, channel, timestamp):
        if timestamp not in self._open(channel).posts:
            raise Refusal("message_not_found")
        return self.reactions[channel, timestamp]

    def _reactions_add(self, channel, timestamp, name):
        reactions = self._reactions(channel, timestamp)
        if name in reactions or len(reactions) >= 20:
            raise Refusal("already_reacted" if name in reactions else "too_many_emoji")
        reactions.add(name)

    def _reactions_remove(self, channel, timestamp, name):
        if name not in (reactions := self._reactions(channel, timestamp)):
            raise Refusal("no_reaction")
        reactions.remove(name)

    def _chat_postmessage(self, channel, thread_ts, text, blocks, **_):
        room = self._open(channel)
        self.check_message(text, blocks)
        self.published.append((room, thread_ts, {"text": text, "blocks": blocks}))
        return {"ts": self._add_post(room, self.me, text, self.now(), thread_ts).id}

    def _chat_postephemeral(self, channel, user, thread_ts, text, blocks, **_):
        self._open(channel)
        self.check_message(text, blocks)
        self.ephemeral.append({"user": user, "thread_ts": thread_ts, "text": text, "blocks": blocks})

    def _views_open(self, trigger_id, view):
        self._require(length(view["title"]["text"]) <= 24, "modal title")
        self._require(length(view["private_metadata"]) <= 3000, "private_metadata")
        self.responses[trigger_id] = view

    def check_message(self, text, blocks):
        require = self._require
        require(length(text) < 4000 and not re.search("[<>]", text), "the fallback text is escaped")
        require(
            len(blocks) <= 50 and sum(length(b.get("text", {}).get("text", "")) for b in blocks) < 13_000,
            "blocks",
        )
        for block in blocks:
            if shown := block.get("text"):
                require(
                    1 <= length(shown["text"]) <= (150 if block["type"] == "header" else 3000), block["type"]
                )
                if shown["type"] == "mrkdwn":
                    require(shown.get("verbatim"), "mrkdwn is verbatim")
                    live = re.findall(r"<(?!!date\^|https://example\.slack\.com/)", shown["text"])
                    require(not live, "only the bot's own times and links are live")
            elements = block.get("elements", [])
            require(len({element["action_id"] for element in elements}) == len(elements) <= 25, "actions")
            for element in elements:
                options = element.get("options", [])
                require(len({option["value"] for option in options}) == len(options) <= 100, "options")
                for control in options or [element]:
                    require(1 <= length(control["text"]["text"]) <= 75, "label")
                    require(length(control["value"]) <= (150 if options else 2000), "value")
