"""What the bot asks of Slack: reactions, history and threads."""

from collections.abc import AsyncIterator
from datetime import datetime, timedelta
from typing import Any

from slack_sdk.web.async_client import AsyncWebClient

from adapters.slack.api import NAME, calling
from adapters.slack.rendering import message
from adapters.slack.workspace import Workspace
from bot.events import Channel, Posted
from bot.markers import Marker
from bot.platform import Address, Pace
from bot.replies import Reply

PACE = Pace(60 / 50, per_server=True)
THREAD_AGE = timedelta(days=7)
"""Slack lists no threads by activity. One that began this long before a gap is still searched for replies."""


class SlackPlatform:
    name = NAME

    def __init__(self, workspace: Workspace, web: AsyncWebClient, hasty: AsyncWebClient, pace: Pace) -> None:
        """`hasty` does not wait out a 429: the bot does that, and drops the markers that go stale."""
        self.pace = pace
        self._workspace = workspace
        self._web = web
        self._hasty = hasty

    def link(self, address: Address) -> str:
        channel = address.channel.id
        url = f"{self._workspace.identity.url}archives/{channel}/p{address.message.replace('.', '')}"
        return f"{url}?thread_ts={address.thread}&cid={channel}" if address.thread else url

    async def react(self, address: Address, marker: Marker) -> None:
        with calling("already_reacted"):
            await self._hasty.reactions_add(
                channel=address.channel.id, timestamp=address.message, name=marker.name
            )

    async def unreact(self, address: Address, marker: Marker) -> None:
        with calling("no_reaction"):
            await self._hasty.reactions_remove(
                channel=address.channel.id, timestamp=address.message, name=marker.name
            )

    async def history(self, channel: Channel, thread: str | None, after: datetime) -> AsyncIterator[Posted]:
        rows = [row async for row in self._rows(channel, thread, after)]
        await self._workspace.learn_names(rows)
        for row in rows:
            # A thread's replies begin with its parent, and a broadcast reply is in the channel's history too.
            if (event := await self._workspace.posted(channel, row)) and event.thread == thread:
                yield event

    async def threads(self, channel: Channel, after: datetime) -> set[str]:
        return {
            row["thread_ts"]
            async for row in self._rows(channel, None, after - THREAD_AGE)
            if "thread_ts" in row and float(row.get("latest_reply", row["ts"])) > after.timestamp()
        }

    async def start_thread(self, address: Address, title: str, opening: Reply) -> None:
        with calling():
            await self._web.chat_postMessage(
                channel=address.channel.id,
                thread_ts=address.thread or address.message,
                **message(opening, controls=False),
            )

    async def _rows(
        self, channel: Channel, thread: str | None, after: datetime
    ) -> AsyncIterator[dict[str, Any]]:
        query: dict[str, Any] = {
            "channel": channel.id,
            "oldest": f"{max(after.timestamp(), 0):.6f}",
            "limit": 999,
        }
        with calling():
            if thread is None:
                pages = await self._web.conversations_history(**query)
            else:
                pages = await self._web.conversations_replies(ts=thread, **query)
            async for page in pages:
                for row in page["messages"]:
                    yield row
