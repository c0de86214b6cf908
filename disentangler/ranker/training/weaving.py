"""Weaves real conversations into a channel with other people, another pace and another degree of overlap.

The labelled corpora are a fast IRC help channel and a few calm rooms. Most Discord and Slack channels are
neither, and the ranker can only learn to read a channel's habits from channels whose habits differ.
"""

from collections.abc import Sequence
from itertools import pairwise
from random import Random

from msgspec.structs import replace

from disentangler.ranker.training.casting import Casting, speakers
from disentangler.ranker.training.lines import Conversation, Line, log_uniform
from disentangler.ranker.training.segues import announced, greeted, in_the_words_of
from disentangler.ranker.training.sharing import Sharing
from disentangler.ranker.training.subjects import Subjects

_LONGEST = 80
_USUAL_LENGTH = 6


class Weaver:
    """One imagined channel. Its habits are drawn at random."""

    def __init__(self, random: Random, names: Sequence[str], subjects: Subjects) -> None:
        self._random = random
        self._subjects = subjects
        self._casting = Casting(random, names)
        self._unanswered = random.choice([0, 0, 0.1, 0.3, 0.5, 0.7])
        self._sharing = Sharing(random)
        self._following = random.choice([0, 0.1, 0.3])
        self._returning = random.choice([0, 0.1, 0.3])
        self._remarks = random.choice([0.1, 0.3, 1])
        self._merging = random.choice([0, 0, 0.5, 0.9, 0.9, 0.9])
        self._span = random.choice([1, 3, 6])
        self._greeting = random.choice([0, 0.05, 0.2])
        self._stretch = log_uniform(random, 0.5, 12)
        self._absence = random.choice([0, 0.03, 0.1, 0.3, 0.6])
        self._overlap = log_uniform(random, 0.1, 5)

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
            # The longer people have talked, the likelier they are to go on to something else.
            if random.random() < self._following * min(len(last) / _USUAL_LENGTH, 3):
                last = self._followed(last, conversation)
                lines += self._sharing.illustrated(last)
            else:
                # Openings come in bursts, as people are awake at the same hours.
                start += between * random.lognormvariate(-0.8, 1.3)
                last = self._timed(conversation, start)
                if random.random() < self._sharing.reminding:
                    wait = between * log_uniform(random, 2, 40)
                    last = self._sharing.reminded(last, random.choice(chosen)[0], wait)
                shown = self._sharing.illustrated(last)
                lines += greeted(shown, random) if random.random() < self._greeting else shown
            if len(speakers(last)) > 1 and random.random() < self._returning:
                lines += self._returned(last, used, 600 + between * log_uniform(random, 1, 30))
        lines.sort(key=lambda line: line.time)
        return self._casting.among_those_present(lines)

    def _adapted(self, conversation: Conversation) -> Conversation:
        return self._casting.recast(self._merge(self._cut(conversation)))

    def _returned(self, last: Conversation, used: set[str], wait: float) -> Conversation:
        """Someone who was answered comes back with a new question that looks like the old one."""
        random = self._random
        unused = [each for each in self._subjects.nearest(last[0]) if each[0].id not in used]
        if not unused:
            return []
        conversation = random.choice(unused)
        used.add(conversation[0].id)
        conversation = self._among_the_first(last, self._adapted(conversation))
        if (wording := random.random()) < 0.4:
            conversation = in_the_words_of(last[0], conversation, random)
        elif wording < 0.6:
            conversation = announced(conversation, random)
        return self._sharing.illustrated(self._timed(conversation, last[-1].time + wait))

    def _followed(self, last: Conversation, conversation: Conversation) -> Conversation:
        """Some of the people who have just talked turn to another subject. If at once, they say so."""
        random = self._random
        if random.random() >= 0.4:
            conversation = self._among_the_first(last, conversation)
            return self._timed(conversation, last[-1].time + log_uniform(random, 60, 10_000))
        # The other person stays to answer, and may not have finished with the old subject.
        staying = speakers(last[::-1])[:2]
        random.shuffle(staying)
        conversation = announced(self._casting.among(staying, last, conversation), random)
        start = random.choice(last[-2:]).time + log_uniform(random, 10, 400)
        return self._timed(conversation, start, prompt=_USUAL_LENGTH)

    def _among_the_first(self, last: Conversation, conversation: Conversation) -> Conversation:
        return self._casting.among(speakers(last)[: self._random.randint(1, 3)], last, conversation)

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

    def _timed(self, conversation: Conversation, start: float, prompt: int = 0) -> Conversation:
        """At the channel's pace, except that the first `prompt` lines come with nobody away."""
        times = [start]
        seen = {conversation[0].author}
        for before, line in pairwise(conversation):
            turn, gap = line.author != before.author, line.time - before.time + 1
            away = self._absence * (1.5 if line.author not in seen else 0.6 if turn else 0.1)
            if len(times) < prompt:
                gap, away = min(gap, 120), 0
            else:
                gap *= self._stretch if turn else self._stretch**0.4
            time = times[-1] + gap
            times.append(
                self._casting.next_visit(line.author, time) if self._random.random() < away else time
            )
            seen.add(line.author)
        return [replace(line, time=time) for line, time in zip(conversation, times, strict=True)]
