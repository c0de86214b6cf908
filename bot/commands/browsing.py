"""`list`, `show`, `catchup` and `unanswered`."""

from datetime import timedelta

from bot.commands.cards import Card, Page, name, show_menu
from bot.commands.context import View, reading
from bot.commands.rights import may_change
from bot.prose import clip, hide_spoilers, wordless
from bot.replies import Button, Entry, Prompt, Reply, Text
from bot.times import LIVE, counted, duration
from bot.titles import LENGTH
from storage import conversations, messages, people
from storage.records import DAWN, Conversation, State

LISTED = 8
DIGESTED = 5
SHOWN = 8
RANKED = 300
"""How many of the latest conversations a catch-up chooses from, beside the asker's own."""
SCANNED = 10_000
"""How many of the latest messages are looked through for mentions of the asker."""
UNANSWERED = timedelta(days=7)


@reading
def list_live(view: View) -> Reply:
    since = view.ask.now - LIVE
    live = conversations.count_active(view.db, view.key, since)
    page = Page.of(view.ask, LISTED, live)
    found = conversations.active(view.db, view.key, since if live else DAWN, LISTED, page.start)
    cards = [Card(view, conversation) for conversation in found]
    quiet = "These are the latest conversations." if cards else "Conversations appear here as people write."
    return Reply(
        f"{counted(live, 'live conversation')}" if live else "Nothing is going on just now",
        tuple(card.entry(card.conversation.latest) for card in cards),
        (page.note if live else f"{quiet} ") + _unwatched(view),
        page.buttons(),
        show_menu(cards),
    )


@reading
def show(view: View) -> Reply:
    ask, conversation = view.ask, view.conversation()
    card, number = Card(view, conversation), conversation.number
    chosen = view.message() if not ask.get("conversation") else None
    rank = messages.rank_in_conversation(view.db, view.key, chosen) if chosen else 0
    page = Page.of(ask, SHOWN, conversation.size, rank)
    entries = [Entry(card.facts(conversation.latest))]
    for stored in messages.of_conversation(view.db, view.key, number, page.start, SHOWN):
        message = stored.message
        heading = Text(name(message), bold=True, url=view.link(stored)), Text(" · "), message.timestamp
        entries.append(
            Entry(heading, ((Text(clip(hide_spoilers(message.text), 330) or wordless(message)),),))
        )
    buttons = list(page.buttons(conversation=number))
    if may_change(ask, conversation):
        buttons += _actions(card)
    return Reply(f"{card.tag} {card.title}", tuple(entries), page.note, tuple(buttons))


def _actions(card: Card) -> list[Button]:
    def button(label: str, command: str, prompt: Prompt | None = None) -> Button:
        return Button(
            label, card.view.ask.next(command, conversation=card.conversation.number), prompt=prompt
        )

    state = card.conversation.state
    return [
        *[button("Mark resolved", "resolve")] * (state is not State.RESOLVED),
        *[button("Still open", "reopen")] * (state >= State.SEEMS_RESOLVED),
        button("Rename", "rename", Prompt("Title", "title", card.title, LENGTH)),
        button("Merge", "merge"),
        button("Continue in a thread", "thread"),
    ]


@reading
def catchup(view: View) -> Reply:
    ask, db, key = view.ask, view.db, view.key
    since = ask.since()
    if since is None and (last := messages.by_author(db, key, ask.asker, 1)):
        since, period = last[0].message.timestamp, "since your last message"
    else:
        since = since or ask.now - timedelta(days=1)
        period = f"in the last {duration(max((ask.now - since).total_seconds(), 0))}"
    mentioned = people.conversations_mentioning(db, key, ask.asker, since, SCANNED)
    joined = people.conversations_of(db, key, ask.asker, RANKED)
    found = {each.number: each for each in conversations.active(db, key, since, RANKED)}
    for number in sorted((mentioned | joined) - found.keys())[-RANKED:]:
        if (own := conversations.find(db, key, number)) and own.latest > since:
            found[number] = own

    def importance(conversation: Conversation) -> tuple[object, ...]:
        return (
            conversation.number in mentioned,
            conversation.number in joined,
            conversation.size,
            conversation.latest,
        )

    ranked = sorted(found.values(), key=importance, reverse=True)
    page = Page.of(ask, DIGESTED, len(ranked))
    cards = [Card(view, conversation) for conversation in ranked[page.start : page.start + DIGESTED]]
    remarks = dict.fromkeys(joined, "you took part") | dict.fromkeys(mentioned, "mentions you")
    total = max(conversations.count_active(db, key, since), len(ranked))
    order = "Yours come first, then the longest. " if remarks.keys() & found else "The longest come first. "
    cut = f"Only the latest {RANKED} are ranked. " * (total > len(ranked))
    wider = (Button("Last 24 hours", ask.next("catchup", since="24h")),) * (
        not cards and not ask.get("since")
    )
    return Reply(
        f"{counted(total, 'conversation')} {period}" if cards else f"Nothing new {period}",
        tuple(
            card.entry(card.conversation.latest, card.story(), remarks.get(card.conversation.number, ""))
            for card in cards
        ),
        page.note + order * (len(ranked) > 1) + cut + _unwatched(view),
        page.buttons() + wider,
        show_menu(cards),
    )


@reading
def unanswered(view: View) -> Reply:
    ask = view.ask
    since = ask.since() or ask.now - UNANSWERED
    views = {
        "open": (State.OPEN, "with no reply"),
        "replied": (State.REPLIED, "replied to, not resolved"),
    }
    chosen = ask.get("state") if ask.get("state") in views else "open"
    counts = {
        each: conversations.count_in_state(view.db, view.key, state, since)
        for each, (state, _) in views.items()
    }
    (other,) = views.keys() - {chosen}
    page = Page.of(ask, LISTED, counts[chosen])
    found = conversations.in_state(view.db, view.key, views[chosen][0], since, LISTED, page.start)
    cards = [Card(view, conversation) for conversation in found]
    switch = Button(
        f"{'No reply' if other == 'open' else 'Replied'} ({counts[other]:,})",
        ask.call.having(state=other, page=1),
    )
    period = duration(max((ask.now - since).total_seconds(), 0))
    return Reply(
        f"{counted(counts[chosen], 'question')} {views[chosen][1]}",
        tuple(card.entry(card.conversation.started, card.question_and_answer()) for card in cards),
        f"{page.note}Asked in the last {period}, oldest first. Another {counts[other]:,} {views[other][1]}. "
        + _unwatched(view),
        page.buttons() + (switch,) * (counts[other] > 0),
        show_menu(cards),
    )


def _unwatched(view: View) -> str:
    return (
        "" if view.stored.watched or not view.ask.platform else "This channel is not being read at present."
    )
