"""What the bot asks of Discord: reactions, history and threads."""

import asyncio
import time
from collections.abc import AsyncIterator
from datetime import datetime

import discord

from adapters.discord.api import HAS_THREAD, NAME, calling, denied
from adapters.discord.rendering import embeds
from adapters.discord.translation import Nicknames, Place, find, posted
from adapters.live.fitting import truncate
from bot.events import Channel, Posted
from bot.markers import Marker
from bot.platform import Address, Pace, PlatformError
from bot.replies import Reply

PACE = Pace(0.25)
_CHANNELS_AT_FULL_PACE = 10
"""40 reactions a second, which leaves room under Discord's limit of 50 requests."""
_READING = ("view_channel", "read_message_history")


class DiscordPlatform:
    name = NAME

    def __init__(self, client: discord.Client, pace: Pace) -> None:
        self.pace = pace
        self._client = client
        self._nicknames = Nicknames()
        self._next_turn = 0.0

    def link(self, address: Address) -> str:
        channel = address.channel
        return (
            f"https://discord.com/channels/{channel.server}/{address.thread or channel.id}/{address.message}"
        )

    async def react(self, address: Address, marker: Marker) -> None:
        await self._take_turn()
        with calling("add_reactions", "read_message_history"):
            await self._message(address).add_reaction(marker.emoji)

    async def unreact(self, address: Address, marker: Marker) -> None:
        await self._take_turn()
        with calling("read_message_history"):
            await self._message(address).remove_reaction(marker.emoji, self._guild(address.channel).me)

    async def history(self, channel: Channel, thread: str | None, after: datetime) -> AsyncIterator[Posted]:
        with calling(*_READING):
            place = await self._readable(channel, thread)
            if not isinstance(place, discord.abc.Messageable):  # A forum holds only threads.
                return
            async for batch in discord.utils.as_chunks(place.history(limit=None, after=after), 1000):
                nicknames = await self._nicknames.of(place.guild, batch)
                for message in batch:
                    if event := posted(message, place, nicknames):
                        yield event

    async def threads(self, channel: Channel, after: datetime) -> set[str]:
        with calling(*_READING):
            place = await self._readable(channel, None)
            if not isinstance(place, discord.TextChannel | discord.ForumChannel):
                return set()
            found = [thread for thread in place.threads if not thread.is_private()]
            async for thread in place.archived_threads(limit=None):  # Most recently archived first.
                if thread.archive_timestamp < after:
                    break
                found.append(thread)
        earliest = discord.utils.time_snowflake(after)
        return {str(thread.id) for thread in found if (thread.last_message_id or earliest) >= earliest}

    async def start_thread(self, address: Address, title: str, opening: Reply) -> None:
        with calling("create_public_threads", "send_messages_in_threads", "embed_links"):
            if address.thread is None:
                try:
                    await self._message(address).create_thread(name=truncate(title, 100))
                except discord.HTTPException as error:
                    if error.code != HAS_THREAD:
                        raise
            thread = self._client.get_partial_messageable(int(address.thread or address.message))
            await thread.send(embeds=embeds(opening))

    def _guild(self, channel: Channel) -> discord.Guild:
        guild = self._client.get_guild(int(channel.server))
        if guild is None or guild.unavailable:
            raise PlatformError("The server is unavailable.")
        return guild

    def _message(self, address: Address) -> discord.PartialMessage:
        place, guild = int(address.thread or address.channel.id), int(address.channel.server)
        messageable = self._client.get_partial_messageable(place, guild_id=guild)
        return messageable.get_partial_message(int(address.message))

    async def _readable(self, channel: Channel, thread: str | None) -> Place:
        """Without Read Message History Discord answers with no messages, as if all had been deleted."""
        guild = self._guild(channel)
        place = await find(guild, int(thread or channel.id))
        granted = place.permissions_for(guild.me)
        if missing := [name for name in _READING if not getattr(granted, name)]:
            raise denied(*missing)
        return place

    async def _take_turn(self) -> None:
        now = time.monotonic()
        turn = max(now, self._next_turn)
        self._next_turn = turn + self.pace.seconds / _CHANNELS_AT_FULL_PACE
        await asyncio.sleep(turn - now)
        if self._client.is_closed():
            raise PlatformError("The bot is stopping.")
