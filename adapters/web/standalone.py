"""The `html` format: the prediction page as one file that needs no server and loads nothing."""

import base64
import hashlib
import re
from collections.abc import Iterator
from typing import BinaryIO

from adapters.exports import Channels
from adapters.web.templating import STATIC, templates
from adapters.web.views import view_of

_IMPORT = re.compile(r'^import .* from "\./(.+)";\n', re.MULTILINE)


def write_html(channels: Channels, out: BinaryIO) -> None:
    """Holds one channel in memory at a time."""
    script = "".join(_modules("standalone.js", set()))
    style = "".join((STATIC / name).read_text("utf-8") for name in ("base.css", "panes.css"))
    policy = f"default-src 'none'; base-uri 'none'; script-src {_hash(script)}; style-src {_hash(style)}"
    page = templates().get_template("standalone.html")
    blocks = _blocks(channels)
    for piece in page.generate(page="standalone", policy=policy, script=script, style=style, channels=blocks):
        out.write(piece.encode())


def _blocks(channels: Channels) -> Iterator[tuple[str, int, str]]:
    for channel, rows in channels:
        if held := list(rows):
            # Without a "<", nothing in the data can end its script element.
            yield channel.name, len(held), view_of(held).to_json().replace(b"<", rb"\u003c").decode()


def _modules(name: str, seen: set[str]) -> Iterator[str]:
    """A module after all that it imports, for joining into one. Their top-level names must not clash."""
    if name not in seen:
        seen.add(name)
        source = (STATIC / name).read_text("utf-8")
        for imported in _IMPORT.findall(source):
            yield from _modules(imported, seen)
        yield _IMPORT.sub("", source)


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
