"""Turns discord.py's channels and messages into the bot's."""

from collections.abc import Iterable, Mapping

import discord
from cachetools import TTLCache
from msgspec.structs import replace

from adapters.discord.api import NAME
from adapters.exports.discord_rules import discord_message
from bot.events import Channel, Posted

Place = discord.abc.GuildChannel | discord.Thread


def locate(place: Place) -> tuple[Channel, str | None]:
    """The bot's channel for a place, and the public thread that the place is, if it is one."""
    server = str(place.guild.id)
    if isinstance(place, discord.Thread) and not place.is_private():
        return Channel(NAME, server, str(place.parent_id), place.parent.name if place.parent else ""), str(
            place.id
        )
    return Channel(NAME, server, str(place.id), place.name), None


async def find(guild: discord.Guild, id: int) -> Place:
    """Archived threads are not cached. For a cached place this never suspends, so events keep their order."""
    return guild.get_channel_or_thread(id) or await guild.fetch_channel(id)


def posted(
    message: discord.Message, place: Place, nicknames: Mapping[int, str] | None = None
) -> Posted | None:
    """None for a notice, and for what the bot itself wrote."""
    guild = place.guild
    if message.author.id == guild.me.id:
        return None

    def name(user: discord.User | discord.Member) -> str:
        return (nicknames and nicknames.get(user.id)) or user.display_name

    forwards = message.message_snapshots
    parts: list[discord.Message | discord.MessageSnapshot] = [message, *forwards]
    places = filter(None, map(guild.get_channel_or_thread, message.raw_channel_mentions))
    names = {str(role.id): role.name for role in message.role_mentions}
    names |= {str(target.id): _shown_name(target, place) for target in places}
    channel, thread = locate(place)
    reference = message.reference and message.reference.message_id
    translated = discord_message(
        id=str(message.id),
        kind=message.type.value,
        author=str(message.author.id),
        name=name(message.author),
        timestamp=message.created_at,
        content=message.content,
        mentions={str(user.id): name(user) for user in message.mentions},
        names=names,
        reference=str(reference) if reference else None,
        thread=thread,
        forwarded="\n".join(forward.content for forward in forwards),
        attachments=sum(len(part.attachments) + len(part.stickers) for part in parts),
        bot=message.author.bot,
    )
    if translated and translated.id == thread:
        # A forum post. Like a reply to something unknown, it opens a conversation whatever the model thinks.
        translated = replace(translated, reply_to=thread, threaded=True)
    return Posted(channel, translated, thread) if translated else None


def _shown_name(target: Place, place: Place) -> str:
    """Discord shows a channel's name only to those who can open it, so the bot must not tell the others."""
    there, here = (each.parent if isinstance(each, discord.Thread) else each for each in (target, place))
    if there is None or here is None or target.type is discord.ChannelType.private_thread:
        return "private"
    is_open = there.permissions_for(place.guild.default_role).view_channel
    return target.name if is_open or there.overwrites == here.overwrites else "private"


class Nicknames:
    """History, unlike live events, lacks server nicknames. Without them a message read back would differ."""

    _BATCH = 100

    def __init__(self) -> None:
        self._known: TTLCache[tuple[int, int], str] = TTLCache(50_000, ttl=600)

    async def of(self, guild: discord.Guild, messages: Iterable[discord.Message]) -> dict[int, str]:
        """By user id; empty for someone who has none, and absent for someone who has left."""
        users = {user.id for message in messages for user in (message.author, *message.mentions)}
        found = {user: name for user in users if (name := self._known.get((guild.id, user))) is not None}
        for batch in discord.utils.as_chunks(users - found.keys(), self._BATCH):
            members = await guild.query_members(user_ids=batch, limit=self._BATCH, cache=False)
            names = {member.id: member.nick or "" for member in members}
            self._known.update({(guild.id, user): name for user, name in names.items()})
            found |= names
        return found
