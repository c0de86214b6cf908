"""Sets discord.py up, and turns its failures into ours."""

from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
import discord
from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL

from bot.config import DiscordConfig
from bot.platform import DeniedError, GoneError, PlatformError, RateLimitedError
from disentangler import UnbraidError

NAME = "discord"
INTENTS = discord.Intents(guilds=True, guild_messages=True, message_content=True)
PERMISSIONS = {
    "view_channel": "View Channel",
    "read_message_history": "Read Message History",
    "add_reactions": "Add Reactions",
    "send_messages": "Send Messages",
    "embed_links": "Embed Links",
    "create_public_threads": "Create Public Threads",
    "send_messages_in_threads": "Send Messages in Threads",
}
NO_INTENT = (
    "Discord: the Message Content intent is off. Turn it on in the developer portal, "
    "under Bot > Privileged Gateway Intents."
)
HAS_THREAD = 160004

_UNREACHABLE = (OSError, aiohttp.ClientError)
_GONE = {10003: "The channel or thread no longer exists.", 10008: "The message no longer exists."}
_DENIED = (50001, 50013)
_EXPLAINED = {
    50024: "Discord allows no thread here.",
    50083: "The thread is archived.",
    160005: "The thread is locked.",
    160006: "This server has as many active threads as Discord allows. Archive some.",
}


def configure(config: DiscordConfig) -> None:
    """discord.py keeps these settings on its classes, so they hold for the whole process."""
    Route.BASE = config.api_url.rstrip("/")
    DiscordWebSocket.DEFAULT_GATEWAY = URL(config.gateway_url)
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


def invite_link(application: int) -> str:
    return discord.utils.oauth_url(
        application, permissions=discord.Permissions(**dict.fromkeys(PERMISSIONS, True))
    )


def denied(*permissions: str) -> DeniedError:
    return DeniedError(
        f"Give the bot {', '.join(PERMISSIONS[name] for name in permissions)} in this channel."
    )


@contextmanager
def calling(*needed: str) -> Iterator[None]:
    """Around a request that needs these permissions. The SDK's own error texts may hold a token."""
    try:
        yield
    except discord.HTTPException as error:
        if error.code in _GONE:
            raise GoneError(_GONE[error.code]) from None
        # A 403 alone does not say so: it also answers a member's block, or a message's 21st reaction.
        if error.code in _DENIED:
            raise denied(*needed or ["view_channel"]) from None
        if error.status == 429:
            raise RateLimitedError(float(error.response.headers.get("Retry-After", 60))) from None
        unexplained = f"Discord answered {error.status} with code {error.code}."
        raise PlatformError(_EXPLAINED.get(error.code, unexplained)) from None
    except discord.ClientException:
        raise PlatformError("The channel is not in this server.") from None
    except _UNREACHABLE as error:
        raise PlatformError(f"Discord cannot be reached ({type(error).__name__}).") from None


@contextmanager
def connecting() -> Iterator[None]:
    """Around what only the operator can mend."""
    bad_token = "DISCORD_TOKEN was refused. Reset it in the developer portal, under Bot, and set the new one."
    try:
        yield
    except discord.LoginFailure:
        raise UnbraidError(bad_token) from None
    except discord.PrivilegedIntentsRequired:
        raise UnbraidError(NO_INTENT) from None
    except discord.ConnectionClosed as error:
        closed = f"Discord closed the connection with code {error.code}. Run `unbraid doctor`."
        raise UnbraidError(bad_token if error.code == 4004 else closed) from None
    except (discord.HTTPException, discord.GatewayNotFound, *_UNREACHABLE) as error:
        cause = error.status if isinstance(error, discord.HTTPException) else type(error).__name__
        raise UnbraidError(
            f"Discord cannot be used at {Route.BASE} ({cause}). Check the network and discord.api_url."
        ) from None
