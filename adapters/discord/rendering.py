"""Renders a reply as embeds and components, escaped and within Discord's limits."""

import re
from collections.abc import Callable
from datetime import datetime

import discord
from discord import ui

from adapters.live.fitting import length, paragraphs, truncate
from bot.replies import Button, Prompt, Reply, Text

Remember = Callable[[Button], str]
"""Gives the id by which a press finds its button again."""

_TITLE, _DESCRIPTION, _ALL_EMBEDS = 256, 4096, 6000
# discord.utils.escape_markdown lets <@mentions>, <t:times> and bare links through.
_MARKUP = re.compile(r"[\\*_~`|\[\]<]|:(?=//)|@(?=everyone|here)|^[#>-]")
# A masked link shows backslashes as they are, and falls apart on emoji or on text that looks like a link.
_UNFIT_FOR_A_LINK = re.compile(r"[\\*_~`|\[\]<@\u20e3-\u2bff\U0001f000-\U0001faff]|:\w+:|://|\.[a-z]+/")


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _markup(part: Text | datetime) -> str:
    if isinstance(part, datetime):
        return discord.utils.format_dt(part, "R")
    if part.url is None:
        shown = escape(part.text)
    elif _UNFIT_FOR_A_LINK.search(part.text):
        shown = f"{escape(part.text)} [→]({part.url})"
    else:
        shown = f"[{part.text}]({part.url})"
    return f"**{shown}**" if part.bold else shown


def embeds(reply: Reply) -> list[discord.Embed]:
    title = escape(truncate(reply.title, _TITLE // 2))
    room = _ALL_EMBEDS - length(title) - 2 * len(reply.entries)
    descriptions = [""]
    for paragraph in paragraphs(reply, _markup, each=_DESCRIPTION, total=room):
        joined = f"{descriptions[-1]}\n\n{paragraph}".lstrip("\n")
        if length(joined) <= _DESCRIPTION:
            descriptions[-1] = joined
        else:
            descriptions.append(paragraph)
    colour = discord.Colour.red() if reply.failed else discord.Colour.blurple()
    shown = [discord.Embed(description=description, colour=colour) for description in descriptions]
    shown[0].title = title
    return shown


def controls(reply: Reply, remember: Remember) -> ui.View:
    view = ui.View()
    if reply.menu and reply.menu.options:
        options = [
            discord.SelectOption(label=truncate(option.label, 100), value=remember(Button("", option.call)))
            for option in reply.menu.options
        ]
        view.add_item(ui.Select(placeholder=truncate(reply.menu.placeholder, 150), options=options))
    for button in reply.buttons:
        style = discord.ButtonStyle.danger if button.danger else discord.ButtonStyle.secondary
        view.add_item(ui.Button(label=truncate(button.label, 80), style=style, custom_id=remember(button)))
    # Stopped, it is only a layout: discord.py neither keeps it nor dispatches to it.
    view.stop()
    return view


def form(id: str, title: str, prompt: Prompt) -> ui.Modal:
    modal = ui.Modal(title=truncate(title, 45), custom_id=id)
    initial = truncate(prompt.initial, prompt.max_length) or None
    field: ui.TextInput[ui.Modal] = ui.TextInput(default=initial, max_length=prompt.max_length)
    modal.add_item(ui.Label(text=truncate(prompt.label, 45), component=field))
    modal.stop()
    return modal
