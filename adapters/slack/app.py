"""The Socket Mode connection to Slack."""

import asyncio
import logging
from contextlib import suppress

from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.web.async_client import AsyncWebClient

from adapters.slack.api import NAME, Identity, identify, new_session, socket_url, web_client
from adapters.slack.events import Events
from adapters.slack.interactions import Interactions
from adapters.slack.platform import PACE, SlackPlatform
from adapters.slack.workspace import Workspace
from bot.app import Bot
from bot.config import SlackConfig, Tokens
from bot.platform import Pace, PlatformError
from bot.tasks import log_fault

log = logging.getLogger(__name__)

PING_SECONDS = 10.0


class _Handler(AsyncSocketModeHandler):
    async def handle(self, client: SocketModeClient, req: SocketModeRequest) -> None:  # type: ignore[override]
        # An acknowledgement that meets a closing socket is no fault: the event comes again, harmlessly.
        with suppress(ConnectionError):
            await super().handle(client, req)


class SlackConnection:
    name = NAME

    def __init__(self, bot: Bot, config: SlackConfig, tokens: Tokens, pace: Pace = PACE) -> None:
        self._bot = bot
        self._config = config
        self._tokens = tokens
        self._pace = pace
        self._socket: SocketModeClient | None = None

    async def serve(self) -> None:
        async with new_session() as session:
            web = web_client(self._config, self._tokens, session)
            workspace = Workspace(web, await identify(web))
            url = await socket_url(web, self._tokens)
            hasty = web_client(self._config, self._tokens, session, patient=False)
            self._bot.attach(SlackPlatform(workspace, web, hasty, self._pace))
            app, events = _app(web, workspace.identity), Events(self._bot, workspace)
            events.listen(app)
            Interactions(self._bot, workspace, web, session).listen(app)
            handler = _Handler(app, self._tokens.slack_app, ping_interval=PING_SECONDS)
            self._socket = socket = handler.client
            socket.message_listeners.append(events.greet)
            socket.wss_uri = url
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(socket.connect())  # type: ignore[no-untyped-call]
                while True:
                    await asyncio.sleep(PING_SECONDS)
                    # After a failed attempt the SDK would try the same single-use URL for ever.
                    socket.wss_uri = None

    async def is_up(self) -> bool:
        return self._socket is not None and await self._socket.is_connected()

    async def stop(self) -> None:
        if self._socket:
            await self._socket.close()  # type: ignore[no-untyped-call]


def _app(web: AsyncWebClient, identity: Identity) -> AsyncApp:
    # Bolt's own way is to call auth.test when the first events arrive, which lets them overtake each other.
    async def authorize() -> AuthorizeResult:
        return AuthorizeResult(
            enterprise_id=None,
            team_id=identity.team,
            bot_token=web.token,
            bot_id=identity.bot,
            bot_user_id=identity.user,
        )

    async def report(error: Exception) -> None:
        if isinstance(error, PlatformError):
            log.warning("A reply was not delivered. %s", error)
        else:
            log_fault("handling a Slack event", error)

    # Bolt would warn that it has a token in the environment as well as a client.
    quiet = logging.getLogger("slack_bolt")
    quiet.setLevel(logging.ERROR)
    app = AsyncApp(
        name="unbraid", client=web, authorize=authorize, logger=quiet, request_verification_enabled=False
    )
    app.error(report)
    return app
