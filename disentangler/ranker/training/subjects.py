"""Finds separate conversations that open on the same subject, which are the hardest to keep apart."""

import re
from collections import Counter
from collections.abc import Iterable

from disentangler.ranker.training.lines import Conversation, Line

_WORD = re.compile(r"\w{4,}")
_FEWEST, _MOST = 8, 300
"""Conversations whose opening has a word, if that word is to stand for a subject."""
_NEIGHBOURS = 4


def _words(line: Line) -> Iterable[str]:
    return dict.fromkeys(_WORD.findall(line.text.casefold()))


class Subjects:
    def __init__(self, conversations: Iterable[Conversation]) -> None:
        self._by_opening = {conversation[0].id: conversation for conversation in conversations}
        self._by_word: dict[str, list[Conversation]] = {}
        for conversation in self._by_opening.values():
            for word in _words(conversation[0]):
                self._by_word.setdefault(word, []).append(conversation)
        self.groups = [group for group in self._by_word.values() if _FEWEST <= len(group) <= _MOST]

    def nearest(self, opening: Line) -> list[Conversation]:
        """Those that open most like this, by other people."""
        shared: Counter[str] = Counter()
        for word in _words(opening):
            if len(group := self._by_word.get(word, [])) <= _MOST:
                for first in (conversation[0] for conversation in group):
                    if first.original.author != opening.original.author:
                        shared[first.id] += (_MOST // len(group)).bit_length()
        return [self._by_opening[id] for id, _ in shared.most_common(_NEIGHBOURS)]
