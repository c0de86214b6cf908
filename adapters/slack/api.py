"""Sets Slack's Web API client up, and turns its failures into ours."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.http_retry.builtin_async_handlers import (
    AsyncConnectionErrorRetryHandler,
    AsyncRateLimitErrorRetryHandler,
    AsyncServerErrorRetryHandler,
)
from slack_sdk.web.async_client import AsyncWebClient

from bot.config import SlackConfig, Tokens
from bot.platform import DeniedError, GoneError, PlatformError, RateLimitedError
from disentangler import UnbraidError

NAME = "slack"
INVITE = "Invite the bot to this channel with /invite @Unbraid."

_GONE = ("message_not_found", "thread_not_found")
# channel_not_found is also the answer for a private channel that the bot is not in, so it erases nothing.
_OUTSIDE = ("channel_not_found", "not_in_channel")
_REFUSED = ("access_denied", "ekm_access_denied", "is_archived", "no_permission", "restricted_action")


@dataclass(frozen=True)
class Identity:
    """Who the bot token is."""

    team: str
    team_name: str
    url: str
    user: str
    bot: str
    scopes: frozenset[str]


def web_client(
    config: SlackConfig, tokens: Tokens, session: aiohttp.ClientSession, *, patient: bool = True
) -> AsyncWebClient:
    """By default the SDK retries neither a 429 nor a 503, and opens a new connection for each call."""
    handlers = [AsyncConnectionErrorRetryHandler()]
    waiting = [AsyncRateLimitErrorRetryHandler(max_retry_count=5), AsyncServerErrorRetryHandler(2)]
    return AsyncWebClient(
        tokens.slack_bot,
        base_url=config.api_url,
        session=session,
        retry_handlers=[*handlers, *waiting] if patient else [*handlers],
    )


def new_session() -> aiohttp.ClientSession:
    # The client's own timeout does not apply to a session that it is given.
    return aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=30))


def error_code(error: SlackApiError) -> str:
    data = getattr(error.response, "data", None)
    return str(data.get("error", "an HTTP error")) if isinstance(data, dict) else "an unreadable answer"


@contextmanager
def calling(*harmless: str) -> Iterator[None]:
    """Around a call, for which these error codes count as success."""
    try:
        yield
    except SlackApiError as error:
        code = error_code(error)
        if code in harmless:
            return
        if code == "ratelimited":
            raise RateLimitedError(float(error.response.headers.get("Retry-After", 60))) from None
        if code in _GONE:
            raise GoneError("The message no longer exists.") from None
        if code in _OUTSIDE:
            raise DeniedError(INVITE) from None
        if code == "missing_scope":
            raise DeniedError(f"Add the scope {error.response['needed']} and reinstall the app.") from None
        if code in _REFUSED:
            raise DeniedError(f"Slack refuses the bot here ({code}). Ask a workspace admin.") from None
        raise PlatformError(f"Slack answered with {code}.") from None
    except (OSError, aiohttp.ClientError) as error:
        raise PlatformError(f"Slack cannot be reached ({type(error).__name__}).") from None


@contextmanager
def _signing_in(web: AsyncWebClient, variable: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except SlackApiError as error:
        raise UnbraidError(f"Slack refused {variable} with {error_code(error)}. {remedy}") from None
    except (OSError, aiohttp.ClientError) as error:
        raise UnbraidError(
            f"Slack cannot be reached at {web.base_url} ({type(error).__name__}). "
            "Check the network and slack.api_url."
        ) from None


async def identify(web: AsyncWebClient) -> Identity:
    remedy = "Copy the xoxb- token from the app's OAuth & Permissions page."
    with _signing_in(web, "SLACK_BOT_TOKEN", remedy):
        answer = await web.auth_test()
    if not answer.get("bot_id"):
        raise UnbraidError(f"SLACK_BOT_TOKEN is not a bot token. {remedy}")
    headers = {name.lower(): value for name, value in answer.headers.items()}
    scopes = frozenset(headers.get("x-oauth-scopes", "").replace(",", " ").split())
    return Identity(
        answer["team_id"], answer["team"], answer["url"], answer["user_id"], answer["bot_id"], scopes
    )


async def socket_url(web: AsyncWebClient, tokens: Tokens) -> str:
    """Asked for here, because the SDK would retry a bad token for ever."""
    remedy = "Create an xapp- token with connections:write on the app's Basic Information page."
    with _signing_in(web, "SLACK_APP_TOKEN", remedy):
        return str((await web.apps_connections_open(app_token=tokens.slack_app))["url"])
