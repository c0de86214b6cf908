"""Describes the bot's command table to Discord."""

from typing import Any

from discord import AppCommandOptionType, AppCommandType, ChannelType

from bot.commands.table import COMMANDS, MESSAGE_ACTIONS, Parameter

_WATCHABLE = (
    ChannelType.text,
    ChannelType.news,
    ChannelType.forum,
    ChannelType.media,
    ChannelType.voice,
    ChannelType.stage_voice,
    ChannelType.private_thread,
)
_IN_SERVERS_ONLY = {"contexts": [0], "integration_types": [0]}


def definitions() -> list[Any]:
    subcommands = [
        {
            "type": AppCommandOptionType.subcommand.value,
            "name": command.name,
            "description": command.description,
            "options": [_option(parameter) for parameter in command.parameters],
        }
        for command in COMMANDS
    ]
    root = {
        "type": AppCommandType.chat_input.value,
        "name": "unbraid",
        "description": "Follow this channel one conversation at a time",
        "options": subcommands,
    }
    menus = [{"type": AppCommandType.message.value, "name": action.label} for action in MESSAGE_ACTIONS]
    return [definition | _IN_SERVERS_ONLY for definition in (root, *menus)]


def _option(parameter: Parameter) -> dict[str, Any]:
    option = {"name": parameter.name, "description": parameter.description, "required": parameter.required}
    if parameter.kind == "channel":
        kinds = [kind.value for kind in _WATCHABLE]
        return option | {"type": AppCommandOptionType.channel.value, "channel_types": kinds}
    option["type"] = AppCommandOptionType.string.value
    if parameter.choices:
        return option | {"choices": [{"name": choice, "value": choice} for choice in parameter.choices]}
    return option | {"max_length": parameter.max_length, "autocomplete": parameter.kind == "conversation"}
