"""What the bot looks up in a workspace: names, and who may read a channel."""

import asyncio
import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import msgspec
from cachetools import TTLCache
from slack_sdk.web.async_client import AsyncWebClient

from adapters.exports.slack_rules import SlackRow, SlackUser, slack_message, slack_text
from adapters.slack.api import NAME, Identity, calling
from bot.events import Channel, Posted
from bot.platform import PlatformError
from bot.requests import Access

log = logging.getLogger(__name__)

_MANY = 100
_NAME_SECONDS = 6 * 3600


class Workspace:
    def __init__(self, web: AsyncWebClient, identity: Identity) -> None:
        self.identity = identity
        self._web = web
        self._names: TTLCache[str, str] = TTLCache(100_000, ttl=_NAME_SECONDS)
        self._listing, self._listed_until = asyncio.Lock(), 0.0
        # These decide what someone may do, so they are kept only long enough to page through a reply.
        self._users: TTLCache[str, dict[str, Any]] = TTLCache(1000, ttl=60)
        self._channels: TTLCache[str, dict[str, Any]] = TTLCache(1000, ttl=60)

    def channel(self, id: str, name: str = "") -> Channel:
        """Always under the token's own workspace: in a shared channel an event may name another."""
        return Channel(NAME, self.identity.team, id, name)

    async def named_channel(self, id: str) -> Channel:
        """A command's payload calls every private channel "privategroup"."""
        with suppress(PlatformError), calling():
            return self.channel(id, (await self._info(id, may_be_stale=True)).get("name", ""))
        return self.channel(id)

    async def text(self, markup: str) -> str:
        """What was typed, as it would read in a message."""
        names = {user: await self._name(user) for user in slack_text(markup, lambda _: None)[1]}
        return slack_text(markup, names.get)[0]

    async def learn_names(self, rows: Iterable[dict[str, Any]]) -> None:
        """Slack allows 100 single lookups a minute, so for many strangers the member list is quicker."""
        async with self._listing:
            strangers = {row["user"] for row in rows if row.get("user") and row["user"] not in self._names}
            if len(strangers) < _MANY or time.monotonic() < self._listed_until:
                return
            self._listed_until = time.monotonic() + _NAME_SECONDS
            with suppress(PlatformError), calling():
                async for page in await self._web.users_list(limit=1000):
                    self._names.update(
                        (user.id, user.shown) for user in msgspec.convert(page["members"], list[SlackUser])
                    )

    async def posted(self, channel: Channel, raw: dict[str, Any]) -> Posted | None:
        """None for a notice or tombstone, and for what the bot itself wrote."""
        row = msgspec.convert(raw, SlackRow)
        if row.bot_id == self.identity.bot:
            return None
        names = {user: await self._name(user) for user in row.users}
        message = slack_message(row, names.get)
        return Posted(channel, message, message.reply_to) if message else None

    async def access(self, asker: str, here: Channel, channel: Channel) -> Access:
        if channel.server != self.identity.team:
            return Access.NONE
        user: dict[str, Any] = {}
        is_here = channel.key == here.key
        try:
            with calling():
                user = await self._own_user(asker)
                is_full_member = bool(user) and not user.get("is_restricted")
                is_public = not (await self._info(channel.id, may_be_stale=is_here)).get("is_private", True)
                is_open = is_public and (is_here or is_full_member)
                can_read = is_open or await self._is_member(asker, channel)
        except PlatformError:
            # Slack shows the bot nothing of a private channel that it is not in. The asker is there, though.
            can_read = is_here
        if not can_read:
            return Access.NONE
        return Access.MODERATE if user.get("is_admin") or user.get("is_owner") else Access.READ

    async def _name(self, user: str) -> str:
        if (name := self._names.get(user)) is None:
            name = ""
            try:
                with calling("user_not_found", "user_not_visible"):
                    name = msgspec.convert((await self._web.users_info(user=user))["user"], SlackUser).shown
                self._names[user] = name
            except PlatformError as error:
                log.warning("A member's name could not be looked up. %s", error)
        return name

    async def _own_user(self, id: str) -> dict[str, Any]:
        """Empty for someone from another organisation, whose rank there counts for nothing here."""
        if (user := self._users.get(id)) is None:
            user = self._users[id] = (await self._web.users_info(user=id))["user"]
        teams = (user.get("team_id"), *user.get("enterprise_user", {}).get("teams", ()))
        return user if self.identity.team in teams else {}

    async def _info(self, id: str, *, may_be_stale: bool) -> dict[str, Any]:
        info = self._channels.get(id) if may_be_stale else None
        if info is None:
            info = self._channels[id] = (await self._web.conversations_info(channel=id))["channel"]
        return info

    async def _is_member(self, user: str, channel: Channel) -> bool:
        async for page in await self._web.conversations_members(channel=channel.id, limit=1000):
            if user in page["members"]:
                return True
        return False
