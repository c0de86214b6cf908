"""The connection to Discord: passes its events to the bot, in order."""

import asyncio
import logging
import sys
from collections.abc import Callable, Iterable
from functools import partial

import discord

from adapters.discord.api import INTENTS, NAME, calling, configure, connecting, invite_link
from adapters.discord.commands import definitions
from adapters.discord.interactions import Interactions
from adapters.discord.platform import PACE, DiscordPlatform
from adapters.discord.translation import Place, find, locate, posted
from bot.app import Bot
from bot.config import DiscordConfig, Tokens
from bot.events import Channel, ChannelDeleted, Deleted, Edited, ServerLeft, ThreadDeleted
from bot.platform import Pace, PlatformError
from bot.tasks import log_fault

log = logging.getLogger(__name__)


def _parse_or_skip(event: str, parse: Callable[[object], None], payload: object) -> None:
    try:
        parse(payload)
    except Exception as error:
        log_fault(f"reading Discord's {event}, which is skipped", error)


class DiscordConnection(discord.AutoShardedClient):
    name = NAME

    def __init__(self, bot: Bot, config: DiscordConfig, tokens: Tokens, pace: Pace = PACE) -> None:
        configure(config)
        # With no message cache, deleted text does not linger in memory; the raw events need none.
        super().__init__(intents=INTENTS, allowed_mentions=discord.AllowedMentions.none(), max_messages=None)
        self._bot = bot
        self._token = tokens.discord
        self._interactions = Interactions(bot)
        self._shards_up: set[int] = set()
        self._listing = asyncio.Lock()
        # discord.py ends the whole connection on one payload that it cannot parse.
        parsers = self._connection.parsers
        parsers.update({event: partial(_parse_or_skip, event, parse) for event, parse in parsers.items()})
        bot.attach(DiscordPlatform(self, pace))

    async def serve(self) -> None:
        with connecting():
            async with self:
                await self.start(self._token)

    async def stop(self) -> None:
        # discord.py cannot close a client that it has not set up, and until it has logged in none is needed.
        if self.user:
            await self.close()

    async def is_up(self) -> bool:
        return len(self._shards_up) == self.shard_count

    async def setup_hook(self) -> None:
        assert self.application_id is not None
        await self.http.bulk_upsert_global_commands(self.application_id, definitions())

    async def on_error(self, event: str, /, *_: object, **__: object) -> None:
        error = sys.exception()
        if isinstance(error, PlatformError):
            log.warning("Discord's %s was not handled. %s", event, error)
        elif error and not self.is_closed():
            log_fault(f"handling Discord's {event}", error)

    async def on_shard_connect(self, shard: int) -> None:
        """A new session, in which nothing that was missed is replayed. Its servers follow one by one."""
        servers = {channel.server for channel in self._bot.watched(NAME)}
        self._bot.disconnected(NAME, {id for id in servers if (int(id) >> 22) % self.shard_count == shard})
        self._shards_up.add(shard)
        log.info("Connected to Discord as %s (shard %d of %d).", self.user, shard + 1, self.shard_count)
        if not self.guilds and self.shard_count == 1 and self.application_id:
            log.warning("The bot is in no server yet. Invite it: %s", invite_link(self.application_id))

    async def on_shard_resumed(self, shard: int) -> None:
        self._shards_up.add(shard)

    async def on_shard_disconnect(self, shard: int) -> None:
        self._shards_up.discard(shard)

    async def on_shard_ready(self, shard: int) -> None:
        await self._report_servers()

    async def on_guild_available(self, guild: discord.Guild) -> None:
        self._bot.connected(NAME, [str(guild.id)])

    async def on_guild_join(self, guild: discord.Guild) -> None:
        await self.on_guild_available(guild)
        await self._report_servers()

    async def on_guild_unavailable(self, guild: discord.Guild) -> None:
        self._bot.disconnected(NAME, [str(guild.id)])

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        self._bot.submit(ServerLeft(NAME, str(guild.id)))

    async def on_guild_channel_update(self, before: Place, after: Place) -> None:
        """While a channel was hidden from the bot, its events were not sent."""
        was, now = (place.permissions_for(after.guild.me).view_channel for place in (before, after))
        if now and not was and self._bot.watches(locate(after)[0]):
            await self.on_guild_available(after.guild)

    async def on_guild_role_update(self, before: discord.Role, after: discord.Role) -> None:
        if before.permissions != after.permissions and after in after.guild.me.roles:
            await self.on_guild_available(after.guild)

    async def on_member_update(self, before: discord.Member, after: discord.Member) -> None:
        """Without the members intent, Discord sends this of the bot alone."""
        if after == self.user and before.roles != after.roles:
            await self.on_guild_available(after.guild)

    async def on_thread_join(self, thread: discord.Thread) -> None:
        if thread.is_private() and self._bot.watches(locate(thread)[0]):
            await self.on_guild_available(thread.guild)

    async def on_guild_channel_delete(self, channel: Place) -> None:
        self._bot.submit(ChannelDeleted(locate(channel)[0]))

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        server, thread = str(event.guild_id), str(event.thread_id)
        if event.thread_type is discord.ChannelType.private_thread:
            self._bot.submit(ChannelDeleted(Channel(NAME, server, thread)))
        else:
            self._bot.submit(ThreadDeleted(Channel(NAME, server, str(event.parent_id)), thread))

    async def on_message(self, message: discord.Message) -> None:
        place = await self._place(message.guild, message.channel.id)
        if place and self._bot.watches(locate(place)[0]) and (event := posted(message, place)):
            self._bot.submit(event)

    async def on_raw_message_edit(self, edit: discord.RawMessageUpdateEvent) -> None:
        """Edits and deletions count in a channel that is no longer watched too: its messages may be kept."""
        message = edit.message
        if (place := await self._place(message.guild, edit.channel_id)) and (event := posted(message, place)):
            self._bot.submit(Edited(event.channel, event.message, message.edited_at))

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self._delete(event.guild_id, event.channel_id, [event.message_id])

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        await self._delete(event.guild_id, event.channel_id, event.message_ids)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        with calling():
            await self._interactions.answer(interaction)

    async def _delete(self, guild: int | None, channel: int, ids: Iterable[int]) -> None:
        if place := await self._place(self.get_guild(guild or 0), channel):
            self._bot.submit(Deleted(locate(place)[0], tuple(map(str, ids))))

    async def _place(self, guild: discord.Guild | None, id: int) -> Place | None:
        with calling():
            return await find(guild, id) if guild else None

    async def _report_servers(self) -> None:
        """So that one which removed the bot while it was away is erased. The cache would still hold it."""
        async with self._listing:
            with calling():
                joined = {str(guild.id) async for guild in self.fetch_guilds(limit=None, with_counts=False)}
            await self._bot.present(NAME, str(self.application_id), joined)
