"""Move, split, merge, rename, resolve, and undo for each."""

from collections.abc import Sequence

from bot import states
from bot.commands.cards import Card
from bot.commands.context import View, writing
from bot.commands.rights import may_move, require_author, require_starter
from bot.ledger import Ledger
from bot.prose import clip
from bot.replies import Button, Menu, Option, Prompt, Reply
from bot.times import counted
from bot.titles import LENGTH
from disentangler import UnbraidError
from storage import conversations, corrections, messages
from storage.corrections import Correction, Judged, Regrouped, Renamed
from storage.records import StoredMessage

OFFERED = 15
NEARBY = 200
"""The conversations offered as a target are those of this many messages before the one to be moved."""


@writing
def move(view: View, ledger: Ledger) -> Reply:
    chosen = view.message()
    require_author(view.ask, [chosen])
    if not view.ask.get("into"):
        return _choose_target(view, "Where does this message belong?", chosen, new=True)
    target = None if view.ask.get("into") == "new" else view.conversation("into").number
    return _regroup(view, ledger, _with_replies(view, [chosen]), target)


@writing
def split(view: View, ledger: Ledger) -> Reply:
    """The message and those after it go, except native replies to the part that stays."""
    chosen = view.message()
    require_author(view.ask, [chosen])
    number, rank = chosen.assignment.conversation, messages.rank_in_conversation(view.db, view.key, chosen)
    if not rank:
        raise UnbraidError("That message already starts its conversation.")
    later = messages.of_conversation(view.db, view.key, number, rank + 1)
    free = [stored for stored in later if stored.message.reply_to is None and may_move(view.ask, stored)]
    return _regroup(view, ledger, _with_replies(view, [chosen, *free]), None)


@writing
def merge(view: View, ledger: Ledger) -> Reply:
    source = view.conversation().number
    moved = messages.of_conversation(view.db, view.key, source)
    require_author(view.ask, moved)
    if not view.ask.get("into"):
        return _choose_target(view, f"Which conversation does #{source} belong to?", moved[0], new=False)
    return _regroup(view, ledger, moved, view.conversation("into").number)


@writing
def rename(view: View, ledger: Ledger) -> Reply:
    ask, conversation = view.ask, view.conversation()
    require_starter(ask, conversation)
    if not (title := clip(ask.get("title"), LENGTH)):
        raise UnbraidError("Give a title.")
    key = corrections.add_title(view.db, view.key, conversation.number, ask.asker, title)
    return _done(view, ledger, "Renamed", conversation.number, Renamed(conversation.number, key))


@writing
def resolve(view: View, ledger: Ledger) -> Reply:
    return _judge(view, ledger, True, "Marked as resolved")


@writing
def reopen(view: View, ledger: Ledger) -> Reply:
    return _judge(view, ledger, False, "Marked as still open")


@writing
def undo(view: View, ledger: Ledger) -> Reply:
    last = corrections.take_last(view.db, view.key, view.ask.asker)
    if last is None:
        raise UnbraidError("You have no correction to undo in this channel.")
    if view.ask.get("correction") not in ("", str(last[0])):
        raise UnbraidError("That is no longer your last correction. /unbraid undo takes them back in turn.")
    match last[1]:
        case Renamed(number, key):
            ledger.drop_titles(title for title in corrections.titles(view.db, view.key) if title.key == key)
        case Judged(number, earlier):
            ledger.conversation(number).verdict = earlier
            ledger.disturb(number)
        case Regrouped() as regrouped:
            number = regrouped.source
            _move_back(view, ledger, regrouped)
    return _done(view, ledger, "Undone", number, None)


def _judge(view: View, ledger: Ledger, verdict: bool, headline: str) -> Reply:
    conversation = ledger.conversation(view.conversation().number)
    require_starter(view.ask, conversation)
    correction = (
        Judged(conversation.number, conversation.verdict) if conversation.verdict != verdict else None
    )
    states.judge(conversation, verdict)
    return _done(view, ledger, headline, conversation.number, correction)


def _with_replies(view: View, chosen: Sequence[StoredMessage]) -> list[StoredMessage]:
    """Native replies go where their parent goes, unless somebody of higher rank placed them."""
    number = chosen[0].assignment.conversation
    moved = {stored.key: stored for stored in chosen}
    waiting = list(chosen)
    while waiting:
        for reply in messages.replies_to(view.db, view.key, waiting.pop().message.id):
            free = reply.corrected <= view.ask.access
            if reply.assignment.conversation == number and free and reply.key not in moved:
                moved[reply.key] = reply
                waiting.append(reply)
    return sorted(moved.values(), key=lambda stored: (stored.turn, stored.key))


def _regroup(view: View, ledger: Ledger, moved: Sequence[StoredMessage], target: int | None) -> Reply:
    """Move messages of one conversation to another, or to a new one."""
    source = ledger.conversation(moved[0].assignment.conversation)
    everything, opened = len(moved) == source.size, target is None
    if target == source.number or (opened and everything):
        return _done(view, ledger, "Nothing to move: it is there already", source.number, None)
    if target is None:
        target = view.stored.last_conversation = view.stored.last_conversation + 1
    if everything:
        source.merged_into = target
    levels = {stored.key: stored.corrected for stored in moved}
    ledger.regroup(moved, target, [int(view.ask.access)] * len(moved))
    headline = f"Moved {counted(len(moved), 'message')} from #{source.number} to #{target}"
    return _done(view, ledger, headline, target, Regrouped(source.number, target, levels, opened))


def _move_back(view: View, ledger: Ledger, done: Regrouped) -> None:
    """What has since been moved elsewhere, or placed by someone of higher rank, stays."""
    there = [
        stored
        for stored in messages.of_conversation(view.db, view.key, done.target)
        if stored.corrected <= view.ask.access
    ]
    back: dict[str, StoredMessage] = {}
    for stored in there:
        followed = not stored.corrected and (done.opened or stored.assignment.parent in back)
        if stored.key in done.levels or followed:
            back[stored.message.id] = stored
    moved, target = list(back.values()), ledger.conversation(done.target)
    if moved:
        source = ledger.conversation(done.source)
        home = done.source if source.merged_into in (None, done.target) else source.merged_into
        if len(moved) == target.size:
            target.merged_into = home
        ledger.regroup(moved, home, [done.levels.get(stored.key, 0) for stored in moved])


def _choose_target(view: View, question: str, first: StoredMessage, new: bool) -> Reply:
    call = view.ask.call
    before = messages.up_to(view.db, view.key, first.turn, NEARBY)
    after = messages.after(view.db, view.key, first.turn, first.key, OFFERED)
    nearest = sorted(before + after, key=lambda stored: abs(stored.turn - first.turn))
    numbers = dict.fromkeys(stored.assignment.conversation for stored in nearest)
    numbers.pop(first.assignment.conversation, None)
    options = [Option("A new conversation", call.having(into="new"))] * new + [
        Option(Card(view, found).label, call.having(into=number))
        for number in list(numbers)[:OFFERED]
        if (found := conversations.find(view.db, view.key, number))
    ]
    return Reply(
        question,
        note=f"It is in #{first.assignment.conversation} now. Native replies move with it." * new,
        buttons=(Button("Type a number", call, prompt=Prompt("Conversation number", "into", max_length=10)),),
        menu=Menu("Choose a conversation", tuple(options)) if options else None,
    )


def _done(view: View, ledger: Ledger, headline: str, number: int, correction: Correction | None) -> Reply:
    ledger.settle()
    conversation = conversations.follow(view.db, view.key, number)
    if conversation is None or not conversation.size:
        return Reply(headline)
    buttons = [Button("Show conversation", view.ask.next("show", conversation=conversation.number))]
    if correction:
        key = corrections.record(view.db, view.key, view.ask.asker, correction)
        buttons.insert(0, Button("Undo", view.ask.next("undo", correction=key)))
    return Reply(headline, (Card(view, conversation).entry(conversation.latest),), buttons=tuple(buttons))
