"""What Discord lets the person behind an interaction do in a channel."""

import discord

from adapters.discord.api import calling
from adapters.discord.translation import Place, find, locate
from bot.events import Channel
from bot.platform import PlatformError
from bot.requests import Access


async def access(interaction: discord.Interaction, here: Place, channel: Channel) -> Access:
    # Without the members intent no member is cached: only the interaction has the asker's roles.
    asker = interaction.user
    if not isinstance(asker, discord.Member) or channel.server != str(here.guild.id):
        return Access.NONE
    is_here = channel.key == locate(here)[0].key
    try:
        with calling():
            if is_here:
                place, granted = here, interaction.permissions
            elif channel.id.isdecimal():
                place = await find(here.guild, int(channel.id))
                granted = place.permissions_for(asker)
            else:
                return Access.NONE
            if not (granted.view_channel and granted.read_message_history):
                return Access.NONE
            # A private thread's permissions are its parent's: they say nothing of who was let in.
            if isinstance(place, discord.Thread) and place.is_private() and not granted.manage_threads:
                try:
                    await place.fetch_member(asker.id)
                except discord.Forbidden:  # The bot is not in it, but whoever asks from inside it is.
                    if not is_here:
                        raise
    except PlatformError:
        return Access.NONE
    return Access.MODERATE if granted.manage_messages else Access.READ
