"""Adds what today's chat has and the labelled corpora lack: links, pictures and reminders of a request."""

from random import Random

from msgspec.structs import replace

from disentangler.ranker.training.lines import Conversation, Line

_PULLS, _ISSUES = (f"https://github.com/team/project/{kind}/" for kind in ("pull", "issues"))
_SITES = (_PULLS, _PULLS, _ISSUES, "https://example.org/articles/")
LINKS = {site: f"{site}1234" for site in _SITES}
"""What an encoder reads in place of any link to each site."""


class Sharing:
    """The habits of one imagined channel, drawn at random."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._linking = random.choice([0, 0.1, 0.3, 0.6])
        self._showing = random.choice([0, 0, 0.02, 0.06])
        self.reminding = random.choice([0, 0, 0.1, 0.3])

    def illustrated(self, conversation: Conversation) -> Conversation:
        random = self._random
        lines: Conversation = []
        for line in conversation:
            opens = not lines
            plain = len(line.text) > 30 and not line.cites
            if plain and random.random() < self._linking * (1 if opens else 0.15):
                line = self._linked(line, random.randrange(10_000), bare=random.random() < 0.15)
            lines.append(line)
            if random.random() < self._showing * (2 if opens else 1):
                lines.append(self._afterthought(line))
        return lines

    def reminded(self, conversation: Conversation, other: Line, wait: float) -> Conversation:
        """The opening is passed over, until its author points to the same thing again in other words."""
        random = self._random
        number = random.randrange(100, 100_000)
        first, early = conversation[0], conversation[: random.choice([1, 1, 2, 3])]
        wording = random.choice([first, other])
        words = wording.text.split()
        at = random.randrange(len(words) // 2 + 1)
        reminder = replace(
            first,
            id=f"{first.id} again",
            time=early[-1].time + wait,
            text=" ".join(words[at : at + random.choice([0, 5, 10, 40])]),
            sources=wording.sources,
            parents=(first.id,),
        )
        late = [replace(line, time=line.time + wait) for line in conversation[len(early) :]]
        return [self._citing(first, number), *early[1:], self._citing(reminder, number), *late]

    def _citing(self, line: Line, number: int) -> Line:
        line = replace(line, cites=True)
        if line.text and self._random.random() < 0.25:
            return replace(line, text=f"{line.text} #{number}")
        return self._linked(line, number, bare=not line.text)

    def _linked(self, line: Line, number: int, bare: bool) -> Line:
        site = _SITES[number % len(_SITES)]
        if bare:
            return replace(line, text=f"{site}{number}", sources=(LINKS[site],))
        return replace(line, text=f"{line.text}\n{site}{number}", sources=(*line.sources, LINKS[site]))

    def _afterthought(self, line: Line) -> Line:
        """A picture or a link with no words, sent by itself."""
        random = self._random
        after = replace(
            line,
            id=f"{line.id} shown",
            time=line.time + random.lognormvariate(3, 1.6),
            text="",
            addressee=None,
            parents=(line.id,),
            cites=False,
        )
        if random.random() < 0.5:
            return replace(after, attached=True)
        return self._linked(after, random.randrange(10_000), bare=True)
