"""The `html` format: the prediction page as one file that needs no server and loads nothing."""

import base64
import hashlib
from collections.abc import Iterator
from typing import BinaryIO

from adapters.exports import Channels
from adapters.web.templating import IMPORT, modules, static_text, templates
from adapters.web.views import view_of


def write_html(channels: Channels, out: BinaryIO) -> None:
    """Holds one channel in memory at a time."""
    # The modules become one, so their top-level names must not clash.
    script = "".join(IMPORT.sub("", static_text(name)) for name in modules("standalone.js"))
    style = "".join(static_text(name) for name in ("base.css", "panes.css"))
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


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
