"""Reads a command typed as one line, where the platform does not split it into options."""

import re

from bot.commands.table import COMMANDS
from bot.replies import Call

_CHANNEL = re.compile(r"<#(\w+)(?:\|[^>]*)?>")


def parse(line: str) -> Call:
    """`rename 12 New title`: words fill the parameters in order, and the last takes the rest.

    A channel is given anywhere, as `<#ID>` or `<#ID|name>`.
    """
    name, *rest = line.split(maxsplit=1) or ["help"]
    name, text = name.lower(), "".join(rest)
    parameters = next((command.parameters for command in COMMANDS if command.name == name), ())
    names = [parameter.name for parameter in parameters]
    arguments = {}
    if "channel" in names:
        names.remove("channel")
        if found := _CHANNEL.search(text):
            arguments["channel"] = found[1]
            text = _CHANNEL.sub("", text)
    return Call(name, arguments | dict(zip(names, text.strip().split(maxsplit=len(names) - 1), strict=False)))
