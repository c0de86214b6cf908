"""Checks the Discord token, intent and permissions over REST, which spends none of the day's logins."""

from collections.abc import AsyncIterator, Iterable, Sequence

import discord

from adapters.discord.api import INTENTS, NAME, NO_INTENT, PERMISSIONS, configure, connecting, invite_link
from adapters.live.findings import Finding
from bot.config import DiscordConfig, Tokens
from bot.events import Channel

_SAMPLE = 20


async def examine_discord(
    config: DiscordConfig, tokens: Tokens, watched: Iterable[Channel]
) -> AsyncIterator[Finding]:
    configure(config)
    with connecting():
        async with discord.Client(intents=INTENTS) as client:
            await client.login(tokens.discord)
            application, user = client.application, client.user
            assert application and user
            invite = invite_link(application.id)
            yield Finding(True, f"Discord: the token is {user}'s. Invite link: {invite}")
            flags = application.flags
            intent = flags.gateway_message_content or flags.gateway_message_content_limited
            yield Finding(intent, "Discord: the Message Content intent is on." if intent else NO_INTENT)
            if application.interactions_endpoint_url:
                yield Finding(
                    False,
                    "Discord: commands are sent elsewhere. Clear Interactions Endpoint URL in the developer "
                    "portal, under General Information.",
                )
            joined = [guild.id async for guild in client.fetch_guilds(limit=None)]
            if not joined:
                yield Finding(False, "Discord: the bot is in no server. Open the invite link.")
            channels = [channel for channel in watched if channel.platform == NAME]
            for channel in channels:
                if int(channel.server) not in joined:
                    where = f"#{channel.name} is watched, but the bot is not in its server"
                    yield Finding(False, f"Discord: {where}. Check DISCORD_TOKEN, or open the invite link.")
            for id in joined:
                guild = await client.fetch_guild(id)
                own = [channel for channel in channels if channel.server == str(id)]
                async for finding in _server(guild, await guild.fetch_member(user.id), own):
                    yield finding


async def _server(
    guild: discord.Guild, me: discord.Member, watched: Sequence[Channel]
) -> AsyncIterator[Finding]:
    if not watched:
        yield _permissions(f"{guild.name} (no channel watched yet)", me.guild_permissions)
        return
    listed = {channel.id: channel for channel in await guild.fetch_channels()}
    for channel in watched:
        where = f"#{channel.name} in {guild.name}"
        try:
            place = listed.get(int(channel.id)) or await guild.fetch_channel(int(channel.id))
        except (discord.Forbidden, discord.NotFound):
            yield Finding(False, f"Discord: {where} is deleted or hidden. If hidden, let the bot in again.")
            continue
        granted = listed[place.parent_id if isinstance(place, discord.Thread) else place.id].permissions_for(
            me
        )
        yield _permissions(where, granted)
        if granted.read_message_history and isinstance(place, discord.abc.Messageable):
            recent = [message async for message in place.history(limit=_SAMPLE)]
            if _are_blank(recent):
                yield Finding(
                    False,
                    f"Discord: messages in {where} arrive without text. Check the Message Content intent, "
                    "and that its review has not lapsed.",
                )


def _permissions(where: str, granted: discord.Permissions) -> Finding:
    if missing := [title for name, title in PERMISSIONS.items() if not getattr(granted, name)]:
        remedy = "Allow that for the bot's role, in the server's or the channel's settings."
        return Finding(False, f"Discord: in {where} the bot lacks {', '.join(missing)}. {remedy}")
    return Finding(True, f"Discord: the bot has every permission in {where}.")


def _are_blank(messages: Iterable[discord.Message]) -> bool:
    """Without the intent, attachments and embeds are withheld along with the text."""
    written = [message for message in messages if not (message.is_system() or message.author.bot)]
    return len(written) >= 3 and not any(
        message.content or message.attachments or message.stickers for message in written
    )
