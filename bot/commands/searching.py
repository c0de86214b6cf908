"""`search`: ranks whole conversations, so the words need not share a message."""

import math
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from bot.commands.cards import Card, Page, quoted_words, show_menu
from bot.commands.context import View, reading
from bot.prose import FILLER, clip, hide_spoilers, own_words
from bot.replies import Reply
from bot.times import counted
from disentangler import Message, UnbraidError
from storage import conversations, messages, search
from storage.records import Conversation, State
from storage.terms import terms

PAGE = 5
RESULTS = 40
TERMS = 8
MATCHES = 200
"""How many of the latest messages count for each term, and for the terms together."""
ENOUGH = 0.6
"""A result has at least this share of the best one's weight of terms."""
PROMINENT = 250
"""A term counts more in this many first characters of a message's own words than deep in a pasted log."""
_USEFUL = {State.CHAT: 1, State.OPEN: 1, State.REPLIED: 1.1, State.SEEMS_RESOLVED: 1.15, State.RESOLVED: 1.2}


class Hit(Struct, frozen=True):
    conversation: Conversation
    match: Message
    complete: bool
    """Whether the conversation has every term."""
    score: float


@reading
def find(view: View) -> Reply:
    query = view.ask.get("query")
    if not (wanted := query_terms(query)):
        raise UnbraidError("Give a word or number to look for.")
    found = hits(view, wanted)
    if not found:
        return Reply(f"Nothing about “{clip(query, 60)}”", note="Try fewer or other words.")
    page = Page.of(view.ask, PAGE, len(found))
    shown = [(Card(view, hit.conversation), hit.match) for hit in found[page.start : page.start + PAGE]]
    count = "The best " * (len(found) == RESULTS) + counted(len(found), "conversation")
    return Reply(
        f"{count} about “{clip(query, 60)}”",
        tuple(card.entry(card.conversation.started, _quoted(card, match, wanted)) for card, match in shown),
        page.note + ("" if any(hit.complete for hit in found) else "None has every word."),
        page.buttons(),
        show_menu([card for card, _ in shown]),
    )


def query_terms(query: str) -> list[str]:
    """Of a whole sentence, only the words that say what it is about."""
    words = query.split()
    telling = " ".join(word for word in words if len(words) <= 3 or word.lower().strip("?!.,") not in FILLER)
    return list(dict.fromkeys(terms(telling, query=True) or terms(query, query=True)))[:TERMS]


def hits(view: View, wanted: list[str]) -> list[Hit]:
    """The best first, and of equals the latest."""
    weights, held = _look_up(view, wanted)

    def weight(found: Iterable[str]) -> float:
        return math.fsum(map(weights.__getitem__, found))

    covered: defaultdict[int, set[str]] = defaultdict(set)
    best: dict[int, tuple[float, int]] = {}
    for (key, number), found in held.items():
        covered[number] |= found
        best[number] = max(best.get(number, (0, 0)), (weight(found), -key))
    coverage = {number: weight(found) for number, found in covered.items()}
    least = ENOUGH * max(coverage.values(), default=0)
    scores = [(each + best[number][0] / 2, number) for number, each in coverage.items() if each >= least]
    ranked = []
    for score, number in sorted(scores, reverse=True)[:RESULTS]:
        conversation = conversations.find(view.db, view.key, number)
        match = messages.by_key(view.db, view.key, -best[number][1])
        if conversation and match:
            prominent = weight(weights.keys() & terms(own_words(match.message.text)[:PROMINENT]))
            score += prominent * (0.5 if match.assignment.parent else 0.8)
            complete = len(covered[number]) == len(wanted)
            ranked.append(Hit(conversation, match.message, complete, score * _USEFUL[conversation.state]))
    return sorted(ranked, key=lambda hit: hit.score, reverse=True)


def _look_up(view: View, wanted: list[str]) -> tuple[dict[str, float], dict[tuple[int, int], set[str]]]:
    """Each term's rarity; and the terms in each matching message, by its key and conversation."""
    weights = {}
    held: defaultdict[tuple[int, int], set[str]] = defaultdict(set)
    for term in wanted:
        found = search.matches(view.db, view.stored, [term], MATCHES)
        among = view.stored.last_message - found[-1][0] + 1 if len(found) == MATCHES else view.stored.size
        weights[term] = math.log(1 + among / max(len(found), 1))
        for match in found:
            held[match].add(term)
    # A common term's older matches were cut off above. These are the ones that matter.
    rarest = sorted(wanted, key=weights.__getitem__, reverse=True)
    for together in {tuple(rarest[:2]), tuple(rarest)} if len(wanted) > 1 else ():
        for match in search.matches(view.db, view.stored, together, MATCHES):
            held[match].update(together)
    return weights, held


def _quoted(card: Card, match: Message, wanted: list[str]) -> list[Message]:
    """The question and its likely answer; and the match, if they would not show why it was found."""
    quoted = card.question_and_answer()
    unseen = set(wanted).difference(terms(" ".join([card.title, *map(quoted_words, quoted)])))
    words = hide_spoilers(match.text).split() if unseen else []
    first = next((at for at, word in enumerate(words) if not unseen.isdisjoint(terms(word))), None)
    if first is None:
        return quoted
    around = replace(match, text="…" * (first > 5) + " ".join(words[max(first - 5, 0) :]))
    others = [message for message in quoted if message.id != match.id]
    return sorted([*others, around], key=lambda message: message.timestamp)
