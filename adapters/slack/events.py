"""Passes Slack's events to the bot, in order."""

import asyncio
import logging
from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

from slack_bolt.async_app import AsyncApp

from adapters.slack.api import NAME
from adapters.slack.workspace import Workspace
from bot.app import Bot
from bot.events import Channel, ChannelDeleted, Deleted, Edited, Event, ServerLeft

log = logging.getLogger(__name__)


class Events:
    def __init__(self, bot: Bot, workspace: Workspace) -> None:
        self._bot = bot
        self._workspace = workspace
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def listen(self, app: AsyncApp) -> None:
        # app.message() would miss edits and deletions.
        app.event("message")(self._message)
        app.event("channel_deleted")(self._channel_deleted)
        app.event("group_deleted")(self._channel_deleted)
        app.event("member_joined_channel")(self._joined)
        app.event("app_uninstalled")(self._uninstalled)

    async def greet(self, _: object, frame: dict[str, Any], __: object) -> None:
        """Each connection opens with a hello, and what happened since the last one may never be sent."""
        if frame.get("type") == "hello":
            log.info("Connected to Slack workspace %s.", self._workspace.identity.team_name)
            if frame.get("num_connections", 1) > 1:
                log.warning("The app has another connection, which takes some events. Run only one process.")
            self._read_gap()

    def _read_gap(self) -> None:
        self._bot.connected(NAME, [self._workspace.identity.team])

    async def _message(self, event: dict[str, Any]) -> None:
        channel = self._workspace.channel(event["channel"])
        # What is kept of a channel that is no longer watched still follows edits and deletions.
        if self._bot.watches(channel) or event.get("subtype") in ("message_changed", "message_deleted"):
            # Bolt runs each event as its own task, and looking up a name lets a later one finish first.
            async with self._turns[channel.id]:
                if translated := await self._translated(channel, event):
                    self._bot.submit(translated)

    async def _translated(self, channel: Channel, event: dict[str, Any]) -> Event | None:
        match event:
            case {"subtype": "message_deleted", "deleted_ts": id}:
                return Deleted(channel, (id,))
            case {"subtype": "message_changed", "message": {"subtype": "tombstone", "ts": id}}:
                return Deleted(channel, (id,))
            case {"subtype": "message_changed", "message": message}:
                changed = await self._workspace.posted(channel, message)
                at = datetime.fromtimestamp(float(event["ts"]), UTC)
                return Edited(channel, changed.message, at) if changed else None
        return await self._workspace.posted(channel, event)

    async def _channel_deleted(self, event: dict[str, Any]) -> None:
        self._bot.submit(ChannelDeleted(self._workspace.channel(event["channel"])))

    async def _joined(self, event: dict[str, Any]) -> None:
        """While the bot was out of a channel, its events were not sent."""
        is_bot = event["user"] == self._workspace.identity.user
        if is_bot and self._bot.watches(self._workspace.channel(event["channel"])):
            self._read_gap()

    async def _uninstalled(self) -> None:
        log.warning("The app was uninstalled from Slack. The workspace's messages are being erased.")
        self._bot.submit(ServerLeft(NAME, self._workspace.identity.team))
