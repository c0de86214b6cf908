"""Makes chat text readable on one line."""

import re

from disentangler import Message

READ = 1500
"""Characters of a message that titles, digests and states look at."""

_FILLER = """
a about advance again all also am an and any anybody anyone appreciate appreciated are as ask at back be
because been before being but by can can't chance check could did do does doesn't doing don't else even ever
feedback few for from get getting give go going good got great had happy has have having hello help here hey
hi hope how i i'd i'll i'm i've id idea ideas if im in into is it it's its just kind know let like little lol
look looking lot love made make maybe me might moment more much my need new no not now of off oh ok on one
only opened or other our out please possible pr pretty prs question questions quick quite really review right
say see seem seems share should since small so some somebody someone something sorry still submitted sure take
team than thank thanks that that's the their them then there these they thing things think this those thoughts
time to today too tried try trying two up us very want wanted was way we well were what what's when where
whether which while who why will with wondering would yeah yes you your
"""
FILLER = frozenset(_FILLER.split())
"""English words that say nothing of a subject."""

_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|[@:]?[^\W\d_][\w'./…\-]*")
_CODE_BLOCK = re.compile(r"```(?:([^`\n]{1,40})```|.*?(?:```|\Z))", re.DOTALL)
_QUOTATION = re.compile(r"^> .*$", re.MULTILINE)
_URL = re.compile(r"<?https?://(?:www\.)?([^\s/?#>)]+)([^\s?#>)]*)[^\s>)]*>?")
_NUMBERED = re.compile(r"/(pull|issues|merge_requests)/(\d+)")
_CUSTOM_EMOJI = re.compile(r"<a?(:\w+:)\d+>")
_MARKUP = re.compile(r"\*\*|~~|`|^#+ |(?<!\S)([*_])([^\s*_][^*_\n]{0,200})\1(?!\w)", re.MULTILINE)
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
        text = _CODE_BLOCK.sub(lambda block: block[1] or "\n", text)
    if ">" in text:
        text = _CUSTOM_EMOJI.sub(r"\1", _QUOTATION.sub("", text))
    if "://" in text:
        text = _URL.sub(_short_link, text)
    return hide_spoilers(_MARKUP.sub(r"\2", text)).strip()


def hide_spoilers(text: str) -> str:
    return _SPOILER.sub("[spoiler]", text) if "||" in text else text


def gist(text: str, limit: int) -> str:
    """A message's own words on one line; failing those, its code or quotation."""
    return clip(own_words(text) or hide_spoilers(text[:READ]).replace("`", ""), limit)


def wordless(message: Message) -> str:
    return "(attachment)" if message.attachments else "(no text)"


def topic_words(words: str) -> set[str]:
    """The words that say what a text is about: not filler, names, emoji or links."""
    found = {word.rstrip("./-") for word in _WORD.findall(words.lower().replace("’", "'"))}
    return {word for word in found - FILLER if word[0] not in "@:" and "/" not in word}


def _short_link(link: re.Match[str]) -> str:
    host, path = link[1], link[2].rstrip("/")
    if numbered := _NUMBERED.search(path):
        return f"{'issues' if numbered[1] == 'issues' else 'pull'}/{numbered[2]}"
    return host + (path if len(path) <= 30 else f"/…/{clip(path.rsplit('/', 1)[-1], 50)}")
