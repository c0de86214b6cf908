"""Describes the app, with the bot's command table, to Slack."""

from typing import Any

from bot.commands.table import MESSAGE_ACTIONS

SLASH_COMMAND = "/unbraid"
SCOPES = {
    "channels:history": "read public channels",
    "channels:read": "check who may see a public channel",
    "chat:write": "continue a conversation in a thread",
    "commands": "answer commands and shortcuts",
    "groups:history": "read private channels",
    "groups:read": "check who may see a private channel",
    "reactions:write": "add markers",
    "users:read": "show names and recognise admins",
}
EVENTS = (
    "app_uninstalled",
    "channel_deleted",
    "group_deleted",
    "member_joined_channel",
    "message.channels",
    "message.groups",
)


def manifest() -> dict[str, Any]:
    description = "Follow a busy channel one conversation at a time"
    command = {
        "command": SLASH_COMMAND,
        "description": description,
        "usage_hint": "list | catchup | unanswered | search words | help",
        "should_escape": True,
    }
    shortcuts = [
        {
            "type": "message",
            "name": action.label,
            "callback_id": action.command,
            "description": action.description,
        }
        for action in MESSAGE_ACTIONS
    ]
    return {
        "display_information": {"name": "Unbraid", "description": description},
        "features": {
            "bot_user": {"display_name": "Unbraid"},
            "slash_commands": [command],
            "shortcuts": shortcuts,
        },
        "oauth_config": {"scopes": {"bot": list(SCOPES)}},
        "settings": {
            "event_subscriptions": {"bot_events": list(EVENTS)},
            "interactivity": {"is_enabled": True},
            "socket_mode_enabled": True,
            "token_rotation_enabled": False,
        },
    }
