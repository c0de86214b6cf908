"""Weaves real conversations into a channel with other people, another pace and another degree of overlap.

The labelled corpora are a fast IRC help channel and a few calm rooms. Most Discord and Slack channels are
neither, and the ranker can only learn to read a channel's habits from channels whose habits differ.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate, pairwise
from random import Random

from msgspec.structs import replace

from disentangler.ranker.training.lines import Conversation, Line
from disentangler.ranker.training.segues import announced, in_the_words_of
from disentangler.ranker.training.sharing import Sharing
from disentangler.ranker.training.subjects import Subjects

MAINTAINER = "regular 0"
_LONGEST = 80


def log_uniform(random: Random, low: float, high: float) -> float:
    return low * math.exp(random.random() * math.log(high / low))


class Weaver:
    """One imagined channel. Its habits are drawn at random."""

    def __init__(self, random: Random, names: Sequence[str], subjects: Subjects) -> None:
        self._random = random
        self._subjects = subjects
        self._all_names = names
        self._names: dict[str, str] = {}
        self._strangers = 0
        self._unanswered = random.choice([0, 0, 0.1, 0.3, 0.5, 0.7])
        self._sharing = Sharing(random)
        self._following = random.choice([0, 0.1, 0.3])
        self._returning = random.choice([0, 0.1, 0.3])
        self._remarks = random.choice([0.1, 0.3, 1])
        self._merging = random.choice([0, 0, 0.5, 0.9, 0.9, 0.9])
        self._span = random.choice([1, 3, 6])
        self._crowding = random.choice([0, 0, 0.2, 0.5])
        self._stretch = log_uniform(random, 0.5, 12)
        self._absence = random.choice([0, 0.03, 0.1, 0.3, 0.6])
        self._visits = log_uniform(random, 900, 30000)
        self._overlap = log_uniform(random, 0.1, 5)
        self._regular_answers = random.uniform(0.3, 1)
        self._regular_asks = random.uniform(0.1, 0.9)
        regulars = range(int(log_uniform(random, 6, 80)))
        self._regulars = [f"regular {rank}" for rank in regulars]
        self._answering = list(accumulate(1 / (rank + 1) ** 1.1 for rank in regulars))
        self._asking = list(accumulate(1 / (rank + 6) for rank in regulars))
        self._phases: dict[str, float] = {}

    def weave(self, conversations: Sequence[Conversation], size: int) -> list[Line]:
        random = self._random
        chosen: list[Conversation] = []
        for conversation in conversations:
            if len(conversation) > 1 or random.random() < self._remarks:
                chosen.append(self._adapted(conversation))
                size -= len(chosen[-1])
                if size <= 0:
                    break
        lengths = [self._timed(conversation, 0)[-1].time for conversation in chosen]
        between = max(sum(lengths) / max(len(chosen), 1), 120) / self._overlap
        lines: list[Line] = []
        last: Conversation = []
        start = 1.6e9
        used = {conversation[0].id for conversation in chosen}
        for conversation in chosen:
            if last and random.random() < self._following:
                last = self._followed(last, conversation)
            else:
                # Openings come in bursts, as people are awake at the same hours.
                start += between * random.lognormvariate(-0.8, 1.3)
                last = self._timed(conversation, start)
                if random.random() < self._sharing.reminding:
                    wait = between * log_uniform(random, 2, 40)
                    last = self._sharing.reminded(last, random.choice(chosen)[0], wait)
            lines += self._sharing.illustrated(last)
            if len({line.author for line in last}) > 1 and random.random() < self._returning:
                lines += self._returned(last, used, 600 + between * log_uniform(random, 1, 30))
        lines.sort(key=lambda line: line.time)
        return lines

    def _adapted(self, conversation: Conversation) -> Conversation:
        return self._recast(self._merge(self._cut(conversation)))

    def _returned(self, last: Conversation, used: set[str], wait: float) -> Conversation:
        """Someone who was answered comes back with a new question that looks like the old one."""
        random = self._random
        unused = [each for each in self._subjects.nearest(last[0]) if each[0].id not in used]
        if not unused:
            return []
        conversation = random.choice(unused)
        used.add(conversation[0].id)
        conversation = self._among(last, self._adapted(conversation), random.randint(1, 3))
        if (wording := random.random()) < 0.4:
            conversation = in_the_words_of(last[0], conversation, random)
        elif wording < 0.6:
            conversation = announced(conversation, random)
        return self._sharing.illustrated(self._timed(conversation, last[-1].time + wait))

    def _followed(self, last: Conversation, conversation: Conversation) -> Conversation:
        """Some of the people who have just talked turn to another subject. If at once, they say so."""
        random = self._random
        if random.random() >= 0.4:
            conversation = self._among(last, conversation, random.randint(1, 3))
            return self._timed(conversation, last[-1].time + log_uniform(random, 60, 10_000))
        # The other person stays to answer, and may not have finished with the old subject.
        conversation = announced(self._among(last, conversation, 2), random)
        return self._timed(conversation, random.choice(last[-2:]).time + log_uniform(random, 10, 400))

    def _among(self, last: Conversation, conversation: Conversation, count: int) -> Conversation:
        """Give the first parts to the first people of the last conversation."""
        staying = list(dict.fromkeys(line.author for line in last))[:count]
        parts = list(dict.fromkeys(line.author for line in conversation))
        people = [*staying, *(person for person in parts if person not in staying)]
        cast: dict[str | None, str] = dict(zip(parts, people, strict=False))
        return [self._played(line, cast) for line in conversation]

    def _cut(self, conversation: Conversation) -> Conversation:
        if self._random.random() >= self._unanswered:
            return conversation[:_LONGEST]
        keep = 1
        while keep < min(len(conversation), 3) and conversation[keep].author == conversation[0].author:
            keep += 1
        return conversation[: keep + self._random.choice([0, 0, 0, 1, 3])]

    def _merge(self, conversation: Conversation) -> Conversation:
        """Join a person's run of short lines into one post, as people write where chat is slow."""
        merged: Conversation = []
        moved: dict[str, str] = {}
        latest: dict[str, int] = {}
        for line in conversation:
            at = latest.get(line.author, -_LONGEST)
            near = len(merged) - at <= self._span and len(merged[at].sources) < 3 + 2 * self._span
            if near and line.time - merged[at].time < 600 and self._random.random() < self._merging:
                last = merged[at]
                moved[line.id] = last.id
                text = last.text + self._random.choice([" ", ". ", "\n"]) + line.text
                merged[at] = replace(last, text=text, sources=last.sources + line.sources)
            else:
                latest[line.author] = len(merged)
                merged.append(replace(line, parents=tuple(moved.get(id, id) for id in line.parents)))
        return merged

    def _recast(self, conversation: Conversation) -> Conversation:
        """Give the parts to the channel's own people, so that the same ones meet in many conversations."""
        random = self._random
        cast: dict[str | None, str] = {}
        recast, before = [], None
        for line in conversation:
            # In a discussion, as against a help channel, people keep joining in to say one thing.
            if line.author not in cast or (line.author != before and random.random() < self._crowding):
                cast[line.author] = self._someone(cast.values())
            before = line.author
            recast.append(self._played(line, cast))
        return recast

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

    def _timed(self, conversation: Conversation, start: float) -> Conversation:
        """Someone who is away answers on their next visit, and so answers several conversations in a row."""
        random = self._random
        times = [start]
        seen = {conversation[0].author}
        for before, line in pairwise(conversation):
            turn = line.author != before.author
            time = times[-1] + (line.time - before.time + 1) * (self._stretch if turn else self._stretch**0.4)
            if random.random() < self._absence * (1.5 if line.author not in seen else 0.6 if turn else 0.1):
                time += (self._phases[line.author] - time) % self._visits + random.expovariate(1 / 240)
            seen.add(line.author)
            times.append(time)
        return [replace(line, time=time) for line, time in zip(conversation, times, strict=True)]
