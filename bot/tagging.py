"""Which messages get a marker."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import groupby

from bot.ledger import Ledger
from storage import messages
from storage.records import StoredMessage

SCREEN = 10
"""How many of the latest messages a reader has in view."""
RECENT = timedelta(minutes=10)


def tag(ledger: Ledger, arrived: Sequence[StoredMessage], confidence: float) -> None:
    """Apply the channel's mode to messages that have just been stored. A thread needs no markers."""
    mode = ledger.stored.tagging
    shown = [each for each in arrived if _in_timeline(each) and (mode == "all" or _sure(each, confidence))]
    if not shown or mode == "off":
        return
    latest = max(stored.turn for stored in shown)
    window = messages.up_to(ledger.db, ledger.key, latest, SCREEN + len(arrived) - 1)
    window = [stored for stored in window if _in_timeline(stored)]
    new = {stored.key for stored in shown}
    for end, stored in enumerate(window, start=1):
        if stored.key not in new:
            continue
        chosen = [stored] if mode == "all" else tangled(window[:end][-SCREEN:], confidence)
        for each in chosen:
            if each.tag is None:
                ledger.tag(each, ledger.marker(ledger.conversation(each.assignment.conversation)))


def tangled(screen: Sequence[StoredMessage], confidence: float) -> list[StoredMessage]:
    """The messages to mark, if the last one, a confident one, is part of an overlap.

    Conversations overlap when each has two confident messages in view and one resumes after another has
    spoken. A passing remark is no overlap, nor is one conversation following another.
    """
    since = screen[-1].turn - RECENT
    sure = [stored for stored in screen if stored.turn >= since and _sure(stored, confidence)]
    numbers = [stored.assignment.conversation for stored in sure]
    runs = [number for number, _ in groupby(number for number in numbers if numbers.count(number) > 1)]
    if runs.count(numbers[-1]) < 2:
        return []
    # The overlap begins with the first run whose conversation comes back later.
    start = next(at for at, number in enumerate(runs) if runs.count(number) > 1)
    return [stored for stored in sure if stored.assignment.conversation in runs[start:]]


def _sure(stored: StoredMessage, confidence: float) -> bool:
    return bool(stored.corrected) or stored.assignment.confidence >= confidence


def _in_timeline(stored: StoredMessage) -> bool:
    return not (stored.message.threaded or stored.message.notice or stored.message.bot)
