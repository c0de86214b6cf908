"""Checks the Slack tokens, the scopes, and that the bot is in each watched channel."""

from collections.abc import AsyncIterator, Iterable

from adapters.live.findings import Finding
from adapters.slack.api import NAME, calling, identify, new_session, socket_url, web_client
from adapters.slack.manifest import SCOPES
from bot.config import SlackConfig, Tokens
from bot.events import Channel
from bot.platform import PlatformError


async def examine_slack(
    config: SlackConfig, tokens: Tokens, watched: Iterable[Channel]
) -> AsyncIterator[Finding]:
    async with new_session() as session:
        web = web_client(config, tokens, session)
        identity = await identify(web)
        yield Finding(True, f"Slack: the bot token is for the workspace {identity.team_name}.")
        missing = [scope for scope in SCOPES if scope not in identity.scopes]
        for scope in missing:
            remedy = "Add it on the app's OAuth & Permissions page, and reinstall the app."
            yield Finding(False, f"Slack: without the scope {scope} the bot cannot {SCOPES[scope]}. {remedy}")
        if not missing:
            yield Finding(True, "Slack: the bot has every scope.")
        for channel in watched:
            if channel.platform != NAME:
                continue
            where = f"#{channel.name or channel.id}"
            if channel.server != identity.team:
                yield Finding(
                    False, f"Slack: {where} is watched in another workspace. Check SLACK_BOT_TOKEN."
                )
                continue
            try:
                with calling():
                    await web.conversations_history(channel=channel.id, limit=1)
                yield Finding(True, f"Slack: the bot can read {where}.")
            except PlatformError as error:
                yield Finding(False, f"Slack: the bot cannot read {where}. {error}")
        await socket_url(web, tokens)
        yield Finding(True, "Slack: the app token can open a Socket Mode connection.")
