"""`search`: ranks whole conversations, so the words need not share a message."""

import math
from collections import defaultdict

from msgspec.structs import replace

from bot.commands.cards import Card, Page, quoted_words, show_menu
from bot.commands.context import View, reading
from bot.prose import FILLER, clip, hide_spoilers
from bot.replies import Reply
from bot.times import counted
from disentangler import Message, UnbraidError
from storage import conversations, messages, search
from storage.records import Conversation, State
from storage.terms import terms

PAGE = 5
RESULTS = 50
TERMS = 10
MATCHES = 300
"""How many of the latest messages count for each term, and for all the terms together."""
ENOUGH = 0.6
"""A result has at least this share of the best one's weight of terms."""
_USEFUL = {State.CHAT: 1, State.OPEN: 1, State.REPLIED: 1.1, State.SEEMS_RESOLVED: 1.15, State.RESOLVED: 1.2}


@reading
def find(view: View) -> Reply:
    query = view.ask.get("query")
    if not (wanted := _wanted(query)):
        raise UnbraidError("Give a word or number to look for.")
    ranked, best_keys, complete = _rank(view, wanted)
    page = Page.of(view.ask, PAGE, len(ranked))
    cards = [Card(view, conversation) for conversation in ranked[page.start : page.start + PAGE]]
    entries = []
    for card in cards:
        (match,) = messages.by_keys(view.db, view.key, [best_keys[card.conversation.number]])
        entries.append(card.entry(card.conversation.started, _quoted(card, match.message, wanted)))
    count = (
        f"The best {RESULTS} conversations"
        if len(ranked) == RESULTS
        else counted(len(ranked), "conversation")
    )
    return Reply(
        f"{count if ranked else 'Nothing'} about “{clip(query, 60)}”",
        tuple(entries),
        page.note
        + ("Try fewer or other words." if not ranked else "" if complete else "None has every word."),
        page.buttons(),
        show_menu(cards),
    )


def best(view: View, query: str) -> list[Conversation]:
    return _rank(view, _wanted(query))[0]


def _wanted(query: str) -> list[str]:
    """Of a whole sentence, only the words that say what it is about."""
    words = query.split()
    telling = " ".join(word for word in words if len(words) <= 3 or word.lower().strip("?!.,") not in FILLER)
    return list(dict.fromkeys(terms(telling, query=True) or terms(query, query=True)))[:TERMS]


def _rank(view: View, wanted: list[str]) -> tuple[list[Conversation], dict[int, int], bool]:
    """The best conversations; each one's best message; and whether any has every term."""
    held: defaultdict[int, set[str]] = defaultdict(set)
    homes: dict[int, int] = {}
    weights = {}
    for term in wanted:
        found = search.matches(view.db, view.stored, [term], MATCHES)
        among = view.stored.last_message - found[-1][0] + 1 if len(found) == MATCHES else view.stored.size
        weights[term] = math.log(1 + among / max(len(found), 1))
        homes.update(found)
        for key, _ in found:
            held[key].add(term)
    # A common term's older matches were cut off above. These are the ones that matter.
    rarest = sorted(wanted, key=weights.__getitem__, reverse=True)
    for together in {tuple(rarest[:2]), tuple(rarest)} if len(wanted) > 1 else ():
        for key, number in search.matches(view.db, view.stored, together, MATCHES):
            homes[key] = number
            held[key].update(together)

    def weight(found: set[str]) -> float:
        return sum(weights[term] for term in sorted(found))

    covered: defaultdict[int, set[str]] = defaultdict(set)
    top: dict[int, tuple[float, int]] = {}
    for key, number in homes.items():
        covered[number] |= held[key]
        top[number] = max(top.get(number, (0, 0)), (weight(held[key]), -key))
    coverage = {number: weight(found) for number, found in covered.items()}
    least = ENOUGH * max(coverage.values(), default=0)
    scores = {number: each + top[number][0] / 2 for number, each in coverage.items() if each >= least}
    shortlist = sorted(scores, key=lambda number: (scores[number], number), reverse=True)[:RESULTS]
    ranked = [hit for number in shortlist if (hit := conversations.find(view.db, view.key, number))]
    ranked.sort(key=lambda each: scores[each.number] * _USEFUL[each.state], reverse=True)
    complete = any(len(found) == len(wanted) for found in covered.values())
    return ranked, {number: -top[number][1] for number in shortlist}, complete


def _quoted(card: Card, match: Message, wanted: list[str]) -> list[Message]:
    """The question and its likely answer; and the match, if they would not show why it was found."""
    quoted = card.question_and_answer()
    visible = " ".join([card.title, *map(quoted_words, quoted)])
    if set(wanted).intersection(terms(match.text)) <= set(terms(visible)):
        return quoted
    words = hide_spoilers(match.text).split()
    first = next(
        (at for at, word in enumerate(words) if set(wanted).intersection(terms(word)) - set(terms(visible))),
        0,
    )
    around = "… " * (first > 5) + " ".join(words[max(first - 5, 0) :])
    others = [message for message in quoted if message.id != match.id]
    return sorted([*others, replace(match, text=around)], key=lambda message: message.timestamp)
