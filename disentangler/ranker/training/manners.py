"""Writes lines out as the people of some imagined channel would: their replies, pings and quotes."""

from collections.abc import Hashable, Sequence
from datetime import UTC, datetime
from random import Random

from disentangler.messages import Message
from disentangler.ranker.training.casting import MAINTAINER
from disentangler.ranker.training.lines import Line

_FOREIGN = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопщрстувшжыз")
"""Keeps which words are the same, and hides what they mean."""
_LONG_PAUSE = 900


class Manners:
    def __init__(self, random: Random, woven: bool) -> None:
        self._random = random
        self._addressing = random.choice([0.05, 0.2, 0.5, 1])
        self._replying = random.choice([0, 0, 0, 0.4, 0.7, 0.9])
        self._replying_nearby = random.uniform(0.1, 0.7)
        self._threading = woven and random.random() < 0.06
        self._quoting = random.choice([0, 0, 0.05, 0.2])
        self._pinging = random.choice([0, 0, 0.1, 0.4]) * woven
        self.foreign = random.random() < 0.06

    def write(self, lines: Sequence[Line]) -> list[Message]:
        names = {line.author: line.name for line in lines}
        earlier: dict[str, Line] = {}
        threads: dict[Hashable, str | None] = {}
        messages = []
        previous = None
        for line in lines:
            parent = earlier.get(line.parents[-1]) if line.parents else None
            if line.conversation not in threads:
                threads[line.conversation] = line.id if self._threading and self._chance(0.8) else None
            thread = threads[line.conversation] if parent else None
            text, addressee, reply_to = self._compose(line, parent, previous)
            mentions: tuple[str, ...] = ()
            if addressee in names and addressee != line.author:
                if self._chance(0.6):
                    text, mentions = f"@{names[addressee]} {text}", (addressee,)
                else:
                    text = f"{names[addressee]}{self._random.choice(':,')} {text}"
            messages.append(
                Message(
                    line.id,
                    line.author,
                    datetime.fromtimestamp(line.time, UTC),
                    text,
                    name=line.name,
                    reply_to=thread or reply_to,
                    mentions=mentions,
                    threaded=thread is not None,
                    attachments=int(line.attached),
                    notice=line.original.notice,
                )
            )
            if not line.original.notice:
                earlier[line.id] = previous = line
        return messages

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _spelled(self, text: str) -> str:
        return text.lower().translate(_FOREIGN) if self.foreign else text

    def _compose(
        self, line: Line, parent: Line | None, previous: Line | None
    ) -> tuple[str, str | None, str | None]:
        """The text, whom it addresses and what it natively replies to."""
        text = self._spelled(line.text)
        if parent is None or previous is None:
            if line.id not in line.parents:
                return text, line.addressee if self._chance(self._addressing) else None, None
            return text, MAINTAINER if self._chance(self._pinging) else line.addressee, None
        if line.cites and self._chance(0.8):
            return text, MAINTAINER if self._chance(self._pinging) else None, None
        # People take the trouble to point at a message when it would otherwise be unclear what they mean.
        unclear = previous.conversation != line.conversation or line.time - previous.time > _LONG_PAUSE
        need = 1 if unclear else self._replying_nearby * (0.15 if previous.author == line.author else 1)
        if self._chance(self._replying * need * (0.6 if parent.author == line.author else 1)):
            return text, None, parent.id
        if parent.author != line.author and self._chance(self._quoting * need):
            words = self._spelled(parent.text).split()
            first = self._random.randrange(len(words) // 2 + 1)
            text = f"> {' '.join(words[first : first + self._random.randint(4, 20)])}\n{text}"
        keep = self._addressing ** (0.6 if unclear else 1.2)
        return text, line.addressee if self._chance(keep) else None, None
