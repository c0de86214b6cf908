"""`list`, `show`, `catchup` and `unanswered`."""

from datetime import datetime, timedelta

from bot.commands.cards import Card, Page, name, show_menu
from bot.commands.context import View, reading
from bot.commands.rights import may_change
from bot.prose import clip, hide_spoilers, wordless
from bot.replies import Button, Entry, Prompt, Reply, Text
from bot.states import LABELS
from bot.times import LIVE, counted, elapsed
from bot.titles import LENGTH
from storage import conversations, messages, people
from storage.records import DAWN, Conversation, State

LISTED = 8
DIGESTED = 5
SHOWN = 8
RANKED = 300
"""How many of the latest conversations a catch-up chooses from, beside the asker's own."""
OWN = 200
"""How many of the asker's latest messages show where they took part."""
SCANNED = 5000
"""How many of the latest messages are looked through for mentions of the asker."""
UNANSWERED = timedelta(days=7)
_WAITING = {State.OPEN: "with no reply", State.REPLIED: "replied to, not resolved"}


@reading
def list_live(view: View) -> Reply:
    since = view.ask.now - LIVE
    live = conversations.count_active(view.db, view.key, since)
    page = Page.of(view.ask, LISTED, live)
    found = conversations.active(view.db, view.key, since if live else DAWN, LISTED, page.start)
    cards = [Card(view, conversation) for conversation in found]
    quiet = "These are the latest conversations." if cards else "Conversations appear here as people write."
    return Reply(
        counted(live, "live conversation") if live else "Nothing is going on just now",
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
    ask = view.ask
    since = ask.since()
    if since is None and (last := messages.by_author(view.db, view.key, ask.asker, 1)):
        since, period = last[0].message.timestamp, "since your last message"
    else:
        since = since or ask.now - timedelta(days=1)
        period = f"in the last {elapsed(since, ask.now)}"
    ranked, remarks = _by_importance(view, since)
    if not ranked:
        wider = Button("Last 24 hours", ask.next("catchup", since="24h"))
        return Reply(
            f"Nothing new {period}", note=_unwatched(view), buttons=(wider,) * (not ask.get("since"))
        )
    page = Page.of(ask, DIGESTED, len(ranked))
    cards = [Card(view, conversation) for conversation in ranked[page.start : page.start + DIGESTED]]
    count = f"Over {RANKED} conversations" if len(ranked) > RANKED else counted(len(ranked), "conversation")
    order = "Yours come first, then the longest" if ranked[0].number in remarks else "The longest come first"
    order += f" of the latest {RANKED}. " if len(ranked) > RANKED else ". "
    return Reply(
        f"{count} {period}",
        tuple(
            card.entry(card.conversation.latest, card.story(), remarks.get(card.conversation.number, ""))
            for card in cards
        ),
        page.note + order * (len(ranked) > 1) + _unwatched(view),
        page.buttons(),
        show_menu(cards),
    )


def _by_importance(view: View, since: datetime) -> tuple[list[Conversation], dict[int, str]]:
    """The conversations to catch up on; and by number, how those of the asker involve them."""
    db, key, asker = view.db, view.key, view.ask.asker
    mentioned = people.conversations_mentioning(db, key, asker, since, SCANNED)
    joined = people.conversations_of(db, key, asker, OWN)
    found = {each.number: each for each in conversations.active(db, key, since, RANKED + 1)}
    for number in sorted((mentioned | joined) - found.keys())[-OWN:]:
        if (own := conversations.find(db, key, number)) and own.latest > since:
            found[number] = own
    ranked = sorted(
        found.values(),
        key=lambda each: (each.number in mentioned, each.number in joined, each.size, each.latest),
        reverse=True,
    )
    return ranked, dict.fromkeys(joined, "you took part") | dict.fromkeys(mentioned, "mentions you")


@reading
def unanswered(view: View) -> Reply:
    ask = view.ask
    since = ask.since() or ask.now - UNANSWERED
    shown, other = State.OPEN, State.REPLIED
    if ask.get("state") == "replied":
        shown, other = other, shown
    count, others = (conversations.count_in_state(view.db, view.key, each, since) for each in (shown, other))
    page = Page.of(ask, LISTED, count)
    found = conversations.in_state(view.db, view.key, shown, since, LISTED, page.start)
    cards = [Card(view, conversation) for conversation in found]
    switch = Button(
        f"{LABELS[other].capitalize()} ({others:,})", ask.call.having(state=other.name.lower(), page=1)
    )
    return Reply(
        f"{counted(count, 'question')} {_WAITING[shown]}",
        tuple(card.entry(card.conversation.started, card.question_and_answer()) for card in cards),
        f"{page.note}Asked in the last {elapsed(since, ask.now)}, oldest first. "
        + f"Another {others:,} {_WAITING[other]}. " * (others > 0)
        + _unwatched(view),
        page.buttons() + (switch,) * (others > 0),
        show_menu(cards),
    )


def _unwatched(view: View) -> str:
    return (
        "" if view.stored.watched or not view.ask.platform else "This channel is not being read at present."
    )
