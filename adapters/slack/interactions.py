"""Answers the slash command, message shortcuts, buttons and forms."""

import re
from functools import partial
from typing import Any

import aiohttp
import msgspec
from msgspec import Struct
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.webhook.async_client import AsyncWebhookClient

from adapters.slack import rendering
from adapters.slack.api import calling
from adapters.slack.manifest import SLASH_COMMAND
from adapters.slack.workspace import Workspace
from bot.app import Bot
from bot.commands.parsing import parse
from bot.platform import PlatformError
from bot.replies import Button, Call
from bot.requests import Request

_ANY = re.compile("")


class Origin(Struct, frozen=True):
    """Where something was asked, and where its answer goes."""

    channel: str
    response_url: str
    replace: bool = False
    thread: str | None = None


class Interactions:
    def __init__(
        self, bot: Bot, workspace: Workspace, web: AsyncWebClient, session: aiohttp.ClientSession
    ) -> None:
        self._bot = bot
        self._workspace = workspace
        self._web = web
        self._session = session

    def listen(self, app: AsyncApp) -> None:
        app.command(SLASH_COMMAND)(self._command)
        app.message_shortcut(_ANY)(self._shortcut)
        app.block_action(_ANY)(self._press)
        app.view_submission(rendering.FORM)(self._submit)

    async def _command(self, ack: AsyncAck, body: dict[str, Any]) -> None:
        await ack()
        # Parsed while still escaped, so that only Slack's own <#C123> counts as a channel.
        call = parse(body.get("text", ""))
        call = call.having(
            **{name: await self._workspace.text(value) for name, value in call.arguments.items()}
        )
        await self._answer(call, body["user_id"], Origin(body["channel_id"], body["response_url"]))

    async def _shortcut(self, ack: AsyncAck, body: dict[str, Any]) -> None:
        await ack()
        id, thread = body["message"]["ts"], body["message"].get("thread_ts")
        origin = _origin(body, thread=thread if thread != id else None)
        await self._answer(Call(body["callback_id"], {"message": id}), body["user"]["id"], origin)

    async def _press(self, ack: AsyncAck, body: dict[str, Any], action: dict[str, Any]) -> None:
        await ack()
        origin = _origin(body, replace=True)
        if "selected_option" in action:
            button = Button("", Call.decode(action["selected_option"]["value"]))
        else:
            button = msgspec.json.decode(action["value"], type=Button)
        if button.prompt is None:
            await self._answer(button.call, body["user"]["id"], origin)
            return
        state = msgspec.json.encode((origin, button.call, button.prompt.parameter)).decode()
        with calling():
            await self._web.views_open(
                trigger_id=body["trigger_id"], view=rendering.form(button, button.prompt, state)
            )

    async def _submit(self, ack: AsyncAck, body: dict[str, Any], view: dict[str, Any]) -> None:
        await ack()
        origin, call, parameter = msgspec.json.decode(view["private_metadata"], type=tuple[Origin, Call, str])
        typed = view["state"]["values"][rendering.FIELD][rendering.FIELD]["value"] or ""
        await self._answer(call.having(**{parameter: typed}), body["user"]["id"], origin)

    async def _answer(self, call: Call, asker: str, origin: Origin) -> None:
        here = await self._workspace.named_channel(origin.channel)
        reply = await self._bot.run(Request(call, here, asker, partial(self._workspace.access, asker, here)))
        shown = rendering.message(reply)
        with calling():
            # An answer through the response URL would appear outside the thread that the asker is reading.
            if origin.thread and self._bot.watches(here):
                await self._web.chat_postEphemeral(
                    channel=here.id, user=asker, thread_ts=origin.thread, **shown
                )
                return
            hook = AsyncWebhookClient(
                origin.response_url, session=self._session, retry_handlers=self._web.retry_handlers
            )
            answer = await hook.send_dict(
                shown | {"response_type": "ephemeral", "replace_original": origin.replace}
            )
        if answer.status_code != 200:
            raise PlatformError(f"Slack answered a reply with status {answer.status_code}.")


def _origin(body: dict[str, Any], *, replace: bool = False, thread: str | None = None) -> Origin:
    return Origin(body["channel"]["id"], body["response_url"], replace, thread)
