"""`stats`: how well one channel's questions get answered."""

from collections import Counter
from datetime import timedelta
from statistics import median

from bot.commands.cards import name
from bot.commands.context import View, reading
from bot.replies import Entry, Reply, Text
from bot.times import counted, duration, elapsed
from storage import conversations, messages, people
from storage.records import DAWN, State

PERIOD = timedelta(days=30)
MESSAGES = 10_000
"""Unless a time is given, the period is shortened to this many messages."""
PEOPLE = 5


@reading
def stats(view: View) -> Reply:
    ask, db, key = view.ask, view.db, view.key
    since = ask.since() or max(ask.now - PERIOD, messages.turn_from_end(db, key, MESSAGES) or DAWN)
    written = Counter(people.message_counts(db, key, since))
    counts = {state: conversations.count_in_state(db, key, state, since) for state in State}
    replies = [
        reply
        for state in State
        if state > State.OPEN
        for reply in conversations.first_replies(db, key, state, since)
    ]
    questions = sum(counts.values()) - counts[State.CHAT]
    waiting, guessed, resolved = counts[State.OPEN], counts[State.SEEMS_RESOLVED], counts[State.RESOLVED]
    activity = {"conversation": sum(counts.values()), "message": written.total(), "author": len(written)}
    figures = {
        "Activity": ", ".join(counted(number, noun) for noun, number in activity.items()),
        "Questions": questions
        and f"{questions:,} asked, {len(replies) / questions:.0%} got a reply, {waiting:,} without",
        "Resolved": questions and f"{resolved:,} marked so, {guessed:,} more guessed",
        "Time to first reply": replies and f"{duration(median(wait for _, wait in replies))} (median)",
        "Most active": _leaders(view, written),
        "Most often first to answer": _leaders(view, Counter(helper for helper, _ in replies)),
    }
    return Reply(
        f"This channel in the last {elapsed(since, ask.now)}",
        tuple(
            Entry((Text(label, bold=True),), ((Text(str(text)),),)) for label, text in figures.items() if text
        ),
    )


def _leaders(view: View, counts: Counter[str]) -> str:
    return ", ".join(
        f"{name(latest.message)} ({count:,})"
        for author, count in counts.most_common(PEOPLE)
        for latest in messages.by_author(view.db, view.key, author, 1)
    )
