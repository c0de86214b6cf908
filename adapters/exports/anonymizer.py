"""Replaces people's names and ids with stable pseudonyms, wherever they stand."""

import hmac
import os
import re
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from adapters.exports.records import Channel, Channels, Row
from disentangler import Message, UnbraidError

KEY_VARIABLE = "UNBRAID_ANONYMIZE_KEY"

_SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvwz" for vowel in "aeiou"]
# Scripts written without spaces have no word boundaries, so each of their characters is a word.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_ADDRESS = re.compile(
    r"(?<![\w.+=~-])[\w.+=~-]++@[\w-]+(?:[./:][\w-]+)+|https://[\w.-]+\.slack\.com/(?:files|team)/[^\s)]*"
)
_EVERYONE = frozenset({"everyone", "here", "channel", "group"})
_COMMON = re.compile(
    "add|age|ago|api|app|big|day|dev|end|few|fun|its|let|lot|net|put|run|say|set|top|web|yet|"
    "after|also|back|been|best|better|call|case|code|come|cool|could|data|done|down|even|file|find|first|"
    "free|going|great|into|last|line|link|list|little|long|look|love|made|make|many|more|most|much|must|name|"
    "need|next|nice|only|open|other|over|page|people|please|post|read|right|same|should|start|still|sure|"
    "take|team|them|thing|think|time|very|want|week|well|were|where|which|would|year|"
    "about|all|and|any|are|bad|bot|but|can|did|does|for|from|get|good|got|had|has|have|hello|help|her|here|"
    "hey|him|his|how|just|know|like|man|may|new|not|now|off|old|one|our|out|see|she|some|test|than|thanks|"
    r"that|the|then|there|they|this|too|try|two|use|user|was|way|what|when|who|why|will|with|work|yes|you|"
    r"your|am|an|as|at|be|by|do|go|he|hi|id|if|im|in|is|it|ll|me|my|no|of|oh|ok|on|or|re|so|to|up|us|ve|we|"
    r"\d+|[a-z]"
)


def stored_key() -> bytes:
    """The secret behind the pseudonyms. Without one, anyone could recompute them from a member list."""
    if key := os.environ.get(KEY_VARIABLE):
        return key.encode()
    from platformdirs import user_config_path

    path = user_config_path("unbraid") / "anonymize.key"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        if not path.stat().st_size:
            path.write_text(secrets.token_hex(32))
        return path.read_bytes().strip()
    except OSError as error:
        raise UnbraidError(
            f"{path}: {error.strerror}. Set {KEY_VARIABLE} to a secret of your own."
        ) from error


class Anonymizer:
    """Learns who is there from all the `messages` that will be written, and from `people`: names with ids."""

    def __init__(
        self, messages: Iterable[Message], people: Iterable[tuple[str, str]] = (), key: bytes | None = None
    ) -> None:
        self._key = key or stored_key()
        self._pseudonyms: dict[str, str] = {}
        authors = dict.fromkeys((message.display_name, message.author) for message in messages)
        known = [*authors, *sorted(people)]
        self._ids: dict[tuple[str, ...], str] = {}
        for name, id in known:
            self._ids.setdefault(_words(name), id)
        for name, id in known:
            if len(id) > 8:
                self._ids.setdefault(_words(id), id)
            for part in (*name.replace(".", " ").split(), "".join(_words(name))):
                self._ids.setdefault(_words(part), id)
        # The pieces of a name such as linux_fan are more often words than names.
        self._doubtful: set[tuple[str, ...]] = set()
        for name, id in known:
            for word in _words(name):
                if word.isascii() and (word,) not in self._ids:
                    self._ids[word,] = id
                    self._doubtful.add((word,))
        self._lengths: defaultdict[str, set[int]] = defaultdict(set)
        for words in filter(None, self._ids):
            self._lengths[words[0]].add(len(words))
        self._wordless = {f"@{name}": id for name, id in known if name.strip() and not _words(name)}

    def channels(self, channels: Channels) -> Iterator[tuple[Channel, Iterator[Row]]]:
        for channel, rows in channels:
            if channel.private:  # Direct messages are named after the people in them.
                name = self.text(channel.name)
                channel = replace(channel, name=name, id=name if channel.id == channel.name else channel.id)
            yield channel, (replace(row, message=self.message(row.message)) for row in rows)

    def message(self, message: Message) -> Message:
        return replace(
            message,
            author=self.pseudonym(message.author),
            name="",
            text=self.text(message.text),
            mentions=tuple(map(self.pseudonym, message.mentions)),
        )

    def pseudonym(self, id: str) -> str:
        if id and id not in self._pseudonyms:
            number, name = int.from_bytes(hmac.digest(self._key, id.encode(), "sha256")), ""
            for _ in range(4):
                number, digit = divmod(number, len(_SYLLABLES))
                name += _SYLLABLES[digit]
            self._pseudonyms[id] = f"{name.title()}{number % 1000:03}"
        return self._pseudonyms.get(id, "")

    def text(self, text: str) -> str:
        if "@" not in text and "://" not in text and self._lengths.keys().isdisjoint(_words(text)):
            return text
        text = _ADDRESS.sub("[address]", text)
        found, words = list(_WORD.finditer(text)), _words(text)
        pieces, copied = [], 0
        for index, match in enumerate(found):
            start = match.start()
            if start < copied:
                continue
            pinged = text[start - 1 : start] == "@"
            id, length = self._longest(words, index)
            end = found[index + length - 1].end()
            doubtful = words[index : index + length] in self._doubtful
            if id is None and pinged and words[index] not in _EVERYONE:
                id, end = words[index], _handle_end(text, start)
            elif id is None or not (pinged or _reads_as_name(text, start, end, doubtful)):
                continue
            pieces += [text[copied:start], self.pseudonym(id)]
            copied = end
        text = "".join(pieces) + text[copied:]
        for mention, id in self._wordless.items():
            text = text.replace(mention, f"@{self.pseudonym(id)}")
        return text

    def _longest(self, words: tuple[str, ...], index: int) -> tuple[str | None, int]:
        for length in sorted(self._lengths.get(words[index], ()), reverse=True):
            if index + length <= len(words) and (id := self._ids.get(words[index : index + length])):
                return id, length
        return None, 1


def _words(text: str) -> tuple[str, ...]:
    return tuple(map(str.casefold, _WORD.findall(text)))


def _handle_end(text: str, start: int) -> int:
    return start + len(re.split(r"[^\w.-]", text[start : start + 80], maxsplit=1)[0].rstrip(".-"))


def _reads_as_name(text: str, start: int, end: int, doubtful: bool) -> bool:
    """A name that is also an everyday word counts only where it addresses someone or has its capital."""
    typed = text[start:end]
    if not doubtful and not _COMMON.fullmatch(typed.casefold()):
        return True
    before = text[max(0, start - 3) : start].strip()
    if not before:
        return text[end : end + 1] in (":", ",")
    return typed.istitle() and len(typed) > 1 and before[-1] not in ".!?"
