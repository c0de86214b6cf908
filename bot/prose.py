"""Makes chat text readable on one line."""

import re

READ = 1500
"""Characters of a message that titles, digests and states look at."""

_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_QUOTATION = re.compile(r"^> .*$", re.MULTILINE)
_URL = re.compile(r"<?https?://(?:www\.)?([^\s/?#>)]+)([^\s?#>)]*)[^\s>)]*>?")
_NUMBERED = re.compile(r"/(pull|issues|merge_requests)/(\d+)")
_CUSTOM_EMOJI = re.compile(r"<a?(:\w+:)\d+>")
_MARKUP = re.compile(r"\*\*|~~|`|^#+ ", re.MULTILINE)
_SPOILER = re.compile(r"\|\|\S.*?\|\|", re.DOTALL)
# Control characters, and the marks that would turn the rest of a reply right to left.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def clip(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut between words where that loses little."""
    line = " ".join(_UNPRINTABLE.sub("", text[: limit * 8]).split())
    if len(line) <= limit:
        return line
    space = line.rfind(" ", limit * 2 // 3, limit)
    return line[: space if space > 0 else limit - 1].rstrip(" ,;:.-–—(") + "…"


def own_words(text: str) -> str:
    """The start of a message without its code blocks and quotations, and with its links shortened."""
    text = text[:READ]
    if "`" in text:
        text = _CODE_BLOCK.sub("\n", text)
    if ">" in text:
        text = _CUSTOM_EMOJI.sub(r"\1", _QUOTATION.sub("", text))
    if "://" in text:
        text = _URL.sub(_short_link, text)
    return hide_spoilers(_MARKUP.sub("", text)).strip()


def hide_spoilers(text: str) -> str:
    return _SPOILER.sub("[spoiler]", text) if "||" in text else text


def gist(text: str, limit: int) -> str:
    """A message's own words on one line; failing those, its code or quotation."""
    return clip(own_words(text) or hide_spoilers(text[:READ]).replace("`", ""), limit)


def _short_link(link: re.Match[str]) -> str:
    host, path = link[1], link[2].rstrip("/")
    if numbered := _NUMBERED.search(path):
        return f"{'issues' if numbered[1] == 'issues' else 'pull'}/{numbered[2]}"
    return host + (path if len(path) <= 30 else f"/…/{path.rsplit('/', 1)[-1][:30]}")
