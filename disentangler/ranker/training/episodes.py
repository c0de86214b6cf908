"""An endless, seeded supply of labelled stretches of chat, real and simulated."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from random import Random

from msgspec.structs import replace

from disentangler.errors import UnbraidError
from disentangler.messages import Message, Transcript
from disentangler.ranker.training.lines import (
    CONTEXT,
    Line,
    conversations_of,
    lines_of,
    log_uniform,
    with_seconds,
)
from disentangler.ranker.training.manners import Manners
from disentangler.ranker.training.segues import SEGUES
from disentangler.ranker.training.sharing import LINKS
from disentangler.ranker.training.subjects import Subjects
from disentangler.ranker.training.weaving import Weaver

_LENGTH = 600
_FEWEST_LABELS = 10


@dataclass(frozen=True)
class Episode:
    lines: Sequence[Line]
    messages: Sequence[Message]
    simulated: bool = False
    foreign: bool = False


class _Corpus:
    """The transcripts of one platform."""

    def __init__(self, transcripts: list[list[Line]], random: Random) -> None:
        self.transcripts = transcripts
        self.sizes = [sum(line.conversation is not None for line in lines) for lines in transcripts]
        self.characters = sum(len(line.text) + 1 for lines in transcripts for line in lines if line.parents)
        self.timed = [with_seconds(lines, random) for lines in transcripts]
        self.conversations = [conversations_of(lines) for lines in self.timed]
        self.names = sorted({line.name for lines in transcripts for line in lines})
        self.subjects = Subjects(chain.from_iterable(self.conversations))


class Episodes:
    def __init__(self, transcripts: Sequence[Transcript], simulated: float, seed: int) -> None:
        self._random = Random(seed)
        self._simulated = simulated
        platforms: dict[str, list[list[Line]]] = {}
        for number, transcript in enumerate(transcripts):
            if lines := lines_of(transcript, f"{number}/"):
                platforms.setdefault(transcript.platform, []).append(lines)
        self._corpora = [_Corpus(group, self._random) for group in platforms.values()]
        self._sizes = [sum(corpus.sizes) for corpus in self._corpora]
        # In simulation, where repeats differ, a small corpus from another platform gets more than its share.
        self._shares = [corpus.characters**0.5 for corpus in self._corpora]
        self.labelled = sum(self._sizes)
        if self.labelled < _FEWEST_LABELS:
            raise UnbraidError(
                f"Training needs {_FEWEST_LABELS} labelled messages, not {self.labelled}. Label more."
            )

    def texts(self) -> list[str]:
        """Every real text that an episode can be made of."""
        lines = (line for corpus in self._corpora for lines in corpus.transcripts for line in lines)
        return list(dict.fromkeys(line.original.text for line in lines if not line.original.notice))

    def sources(self) -> list[str]:
        """Those, and the ones that the simulations add."""
        return list(dict.fromkeys([*self.texts(), *LINKS.values(), *SEGUES]))

    def draw(self) -> Episode:
        random = self._random
        simulated = random.random() < self._simulated
        corpus = random.choices(self._corpora, self._shares if simulated else self._sizes)[0]
        which = random.choices(range(len(corpus.sizes)), corpus.sizes)[0]
        if not simulated:
            lines = self._stretch_of(corpus.transcripts[which])
            return Episode(lines, [line.original for line in lines])
        lines = self._woven(corpus, which) if random.random() < 0.85 else []
        manners = Manners(random, woven=bool(lines))
        if not lines:
            pace = log_uniform(random, 0.5, 8)
            lines = self._stretch_of(corpus.timed[which])
            lines = [replace(line, time=(line.time - lines[0].time) * pace) for line in lines]
        return Episode(lines, manners.write(lines), simulated, manners.foreign)

    def _stretch_of(self, lines: list[Line]) -> list[Line]:
        if len(lines) <= _LENGTH + CONTEXT:
            return lines
        start = self._random.randrange(-_LENGTH // 2, len(lines) - _LENGTH // 2)
        return lines[max(start, 0) : start + _LENGTH + CONTEXT]

    def _woven(self, corpus: _Corpus, which: int) -> list[Line]:
        random = self._random
        if corpus.subjects.groups and random.random() < 0.5:
            groups = random.choices(corpus.subjects.groups, k=3)
        else:
            groups = [corpus.conversations[which]]
        conversations = list({group[0].id: group for groups_ in groups for group in groups_}.values())
        random.shuffle(conversations)
        return Weaver(random, corpus.names, corpus.subjects).weave(conversations, _LENGTH)
