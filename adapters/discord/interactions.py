"""Answers slash commands, context menus, autocomplete, buttons and forms."""

import secrets
from functools import partial
from typing import Any

import discord
from cachetools import TTLCache
from discord import AppCommandType, InteractionType
from discord.app_commands import Choice

from adapters.discord import rendering
from adapters.discord.access import access
from adapters.discord.translation import Place, locate
from adapters.live.fitting import truncate
from bot.app import Bot
from bot.commands.table import MESSAGE_ACTIONS
from bot.replies import Button, Call, Reply
from bot.requests import Request

_EXPIRED = Reply("This reply has expired", note="Run the command again.", failed=True)


class Interactions:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        # A component's id holds 100 characters, too few for a search's next page.
        self._buttons: TTLCache[str, Button] = TTLCache(20_000, ttl=3600)

    async def answer(self, interaction: discord.Interaction) -> None:
        here = interaction.channel
        if not isinstance(here, Place):
            return
        data: Any = interaction.data
        response = interaction.response

        def request(call: Call) -> Request:
            return Request(
                call, locate(here)[0], str(interaction.user.id), partial(access, interaction, here)
            )

        if interaction.type is InteractionType.autocomplete:
            typed = next(option["value"] for option in data["options"][0]["options"] if option.get("focused"))
            found = await self._bot.suggest(request(_call(data)), typed)
            await response.autocomplete(
                [Choice(name=truncate(name, 100), value=value) for name, value in found[:25]]
            )
            return

        call: Call | None
        if interaction.type is InteractionType.application_command:
            call = _call(data)
        else:
            id = data["values"][0] if data.get("values") else data["custom_id"]
            button = self._buttons.get(id)
            call = button.call if button else None
            if button and button.prompt:
                if interaction.type is InteractionType.component:
                    await response.send_modal(rendering.form(id, button.label, button.prompt))
                    return
                typed = data["components"][0]["component"]["value"]
                call = button.call.having(**{button.prompt.parameter: typed})

        # Privacy is fixed here, by the first response. After a press, the reply that held it is replaced.
        await response.defer(ephemeral=True)
        reply = await self._bot.run(request(call)) if call else _EXPIRED
        await interaction.edit_original_response(
            embeds=rendering.embeds(reply), view=rendering.controls(reply, self._remember)
        )

    def _remember(self, button: Button) -> str:
        id = secrets.token_hex(8)
        self._buttons[id] = button
        return id


def _call(data: dict[str, Any]) -> Call:
    if data["type"] == AppCommandType.message.value:
        commands = {action.label: action.command for action in MESSAGE_ACTIONS}
        return Call(commands.get(data["name"], data["name"]), {"message": str(data["target_id"])})
    (command,) = data["options"]
    return Call(command["name"], {given["name"]: str(given["value"]) for given in command.get("options", ())})
