"""Renders a reply as Block Kit, escaped and within Slack's limits."""

import html
from datetime import datetime
from typing import Any

import msgspec

from adapters.live.fitting import paragraphs, truncate
from bot.replies import Button, Prompt, Reply, Text

FORM = "unbraid-form"
FIELD = "typed"

_SECTION = 3000
_ALL_SECTIONS = 9000
"""Undocumented: Slack answers msg_blocks_too_long at about 13,000 characters in all."""


def escape(text: str) -> str:
    return html.escape(text, quote=False)


def _markup(part: Text | datetime) -> str:
    if isinstance(part, datetime):
        return f"<!date^{int(part.timestamp())}^{{ago}}|{part:%Y-%m-%d %H:%M} UTC>"
    shown = f"<{escape(part.url)}|{escape(part.text)}>" if part.url else escape(part.text)
    return f"*{shown}*" if part.bold else shown


def _plain(text: str, limit: int) -> dict[str, Any]:
    return {"type": "plain_text", "text": truncate(text, limit), "emoji": False}


def message(reply: Reply, *, controls: bool = True) -> dict[str, Any]:
    """The arguments that post a reply. Only a private one may have controls, since a press replaces it."""
    blocks: list[dict[str, Any]] = [{"type": "header", "text": _plain(reply.title, 150)}]
    for paragraph in paragraphs(reply, _markup, each=_SECTION, total=_ALL_SECTIONS):
        # Unless it is verbatim, Slack makes a mention of a bare @here.
        blocks.append({"type": "section", "text": {"type": "mrkdwn", "text": paragraph, "verbatim": True}})
    if controls and (elements := _controls(reply)):
        blocks.append({"type": "actions", "elements": elements})
    return {
        "text": escape(truncate(reply.title, 150)),
        "blocks": blocks,
        "unfurl_links": False,
        "unfurl_media": False,
    }


def _controls(reply: Reply) -> list[dict[str, Any]]:
    elements: list[dict[str, Any]] = []
    if reply.menu and reply.menu.options:
        options = [
            {"text": _plain(option.label, 75), "value": option.call.encode()} for option in reply.menu.options
        ]
        placeholder = _plain(reply.menu.placeholder, 150)
        elements.append({"type": "static_select", "placeholder": placeholder, "options": options})
    for button in reply.buttons:
        button = msgspec.structs.replace(button, label=truncate(button.label, 75))
        element = {
            "type": "button",
            "text": _plain(button.label, 75),
            "value": msgspec.json.encode(button).decode(),
        }
        elements.append(element | {"style": "danger"} if button.danger else element)
    return [element | {"action_id": f"unbraid-{place}"} for place, element in enumerate(elements)]


def form(button: Button, prompt: Prompt, state: str) -> dict[str, Any]:
    field = {"type": "plain_text_input", "action_id": FIELD, "max_length": prompt.max_length}
    if prompt.initial:
        field["initial_value"] = truncate(prompt.initial, prompt.max_length)
    return {
        "type": "modal",
        "callback_id": FORM,
        "private_metadata": state,
        "title": _plain(button.label, 24),
        "submit": _plain("Save", 24),
        "blocks": [
            {"type": "input", "block_id": FIELD, "label": _plain(prompt.label, 2000), "element": field}
        ],
    }
