"""The people of an imagined channel: who plays each part of a conversation, and when they are about."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from itertools import accumulate
from random import Random

from msgspec.structs import replace

from disentangler.ranker.training.lines import Conversation, Line, log_uniform

MAINTAINER = "regular 0"
_RECENTLY = 4
"""About how many messages ago someone spoke who is still there."""

Cast = dict[str | None, str]
"""The person who plays each part."""


class Casting:
    """The channel's habits are drawn at random."""

    def __init__(self, random: Random, names: Sequence[str]) -> None:
        self._random = random
        self._all_names = names
        self._names: dict[str, str] = {}
        self._strangers = 0
        self._crowding = random.choice([0, 0, 0.2, 0.5])
        self._regular_answers = random.uniform(0.3, 1)
        self._regular_asks = random.uniform(0.1, 0.9)
        self._present_answers = random.choice([0, 0.2, 0.5, 0.8])
        self._present_asks = self._present_answers * random.uniform(0, 0.5)
        regulars = range(int(log_uniform(random, 6, 80)))
        self._regulars = [f"regular {rank}" for rank in regulars]
        self._answering = list(accumulate(1 / (rank + 1) ** 1.1 for rank in regulars))
        self._asking = list(accumulate(1 / (rank + 6) for rank in regulars))
        self._visits = log_uniform(random, 900, 30000)
        self._phases: dict[str, float] = {}
        self._series: dict[Hashable, Hashable] = {}
        """For a conversation that took its people from another, the first of that series."""

    def recast(self, conversation: Conversation) -> Conversation:
        """Give the parts to the channel's own people, so that the same ones meet in many conversations."""
        random = self._random
        cast: Cast = {}
        recast, before = [], None
        for line in conversation:
            # In a discussion, as against a help channel, people keep joining in to say one thing.
            if line.author not in cast or (line.author != before and random.random() < self._crowding):
                cast[line.author] = self._someone(cast.values())
            before = line.author
            recast.append(self._played(line, cast))
        return recast

    def among(self, staying: Sequence[str], last: Conversation, conversation: Conversation) -> Conversation:
        """Give the first parts to people who are `staying` from the last conversation."""
        self._series[conversation[0].conversation] = self._series_of(last[0])
        people = [*staying, *(person for person in speakers(conversation) if person not in staying)]
        cast: Cast = dict(zip(speakers(conversation), people, strict=False))
        return [self._played(line, cast) for line in conversation]

    def among_those_present(self, lines: Sequence[Line]) -> list[Line]:
        """Pass some parts to people who have just spoken elsewhere. The lines are in time order."""
        random = self._random
        casts: defaultdict[Hashable, Cast] = defaultdict(dict)
        taken: defaultdict[Hashable, set[str]] = defaultdict(set)
        for line in lines:
            taken[self._series_of(line)].add(line.author)
        played: list[Line] = []
        for line in lines:
            series = self._series_of(line)
            cast = casts[series]
            if line.author not in cast:
                chance = self._present_answers if cast else self._present_asks
                cast[line.author] = line.author
                back = 1 + int(random.expovariate(1 / _RECENTLY))
                if back <= len(played) and random.random() < chance:
                    if (person := played[-back].author) not in taken[series]:
                        cast[line.author] = person
                    taken[series].add(person)
            played.append(self._played(line, cast))
        return played

    def next_visit(self, person: str, time: float) -> float:
        """Someone who is away comes back at intervals, and then answers several conversations in a row."""
        return time + (self._phases[person] - time) % self._visits + self._random.expovariate(1 / 240)

    def _series_of(self, line: Line) -> Hashable:
        return self._series.get(line.conversation, line.conversation)

    def _played(self, line: Line, cast: Mapping[str | None, str]) -> Line:
        person = cast[line.author]
        return replace(line, author=person, name=self._names[person], addressee=cast.get(line.addressee))

    def _someone(self, taken: Collection[str]) -> str:
        random = self._random
        share, weights = (
            (self._regular_answers, self._answering) if taken else (self._regular_asks, self._asking)
        )
        person = random.choices(self._regulars, cum_weights=weights)[0]
        if random.random() > share or person in taken:
            self._strangers += 1
            person = f"stranger {self._strangers}"
        if person not in self._names:
            self._names[person] = random.choice(self._all_names)
            self._phases[person] = random.random() * self._visits
        return person


def speakers(lines: Sequence[Line]) -> list[str]:
    return list(dict.fromkeys(line.author for line in lines))
