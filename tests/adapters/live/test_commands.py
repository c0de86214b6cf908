"""Every command and message action, through each real SDK.

The stand-ins fail a test on any reply that is public, could ping someone or breaks a size limit.
"""

import re
from datetime import timedelta

import pytest

from bot.commands.table import COMMANDS, MESSAGE_ACTIONS
from bot.requests import Access
from tests.adapters.live.harness import HOSTILE

REFUSED = "That did not work"
ARGUMENTS = {"conversation": 2, "into": 1, "title": HOSTILE[:80], "query": f"zebra {HOSTILE}", "mode": "all"}
EXPECTED = {
    "list": "1 live conversation",
    "show": "zebra",
    "catchup": "2 conversations",
    "unanswered": "zebra",
    "search": "2 conversations about",
    "stats": "Ada",
    "resolve": "Marked as resolved",
    "reopen": "Marked as still open",
    "rename": "Renamed",
    "merge": "from #2 to #1",
    "thread": "Preview",
    "undo": "Undone",
    "forget": "Erase your messages",
    "optin": "You had not opted out",
    "help": "What is stored",
    "watch": "Watching this channel",
    "unwatch": "No longer watching",
    "status": "Not watching",
    "tagging": "Tagging is all",
    "Show conversation": "zebra",
    "Move message": "Where does this message belong?",
    "Split from here": "from #2 to #3",
    "Continue in a thread": "Preview",
    "Mark resolved": "Marked as resolved",
}


def arguments(command):
    return {each.name: ARGUMENTS[each.name] for each in command.parameters if each.name in ARGUMENTS}


async def two_conversations(live, room=None, tail=""):
    """An unanswered question, then an hour later a question with two replies. Returns the four ids."""
    chat = live.chat
    ids = [await live.say(live.ada, f"why does my zebra crash? {tail}", room)]
    chat.time += timedelta(hours=1)
    for person, words in ((live.ada, "how do I feed a zebra?"), (live.bo, "try zebra hay"), (live.ada, "hm")):
        ids.append(await live.say(person, f"{words} {tail}".strip(), room))
    await live.settle()
    return ids


@pytest.mark.parametrize("padding", ["", "*<&_ " * 776], ids=["short", "4000 characters"])
async def test_every_command_and_action_answers_and_hostile_text_stays_text(live, chat, padding):
    live.bo.name = "@everyone <!here> [x](https://evil.example)"
    ids = await two_conversations(live, tail=f"{HOSTILE} {padding}")
    answers = {}
    for command in COMMANDS:
        answers[command.name] = await live.ask(command.name, live.moderator, **arguments(command))
    for action in MESSAGE_ACTIONS:
        answers[action.label] = await chat.shortcut(live.room, live.moderator, action.label, ids[2])
    assert {name: answer.text for name, answer in answers.items() if EXPECTED[name] not in answer.text} == {}
    shown = "".join(answer.text for answer in answers.values())
    if chat.name == "discord":
        assert "\\@everyone" in shown
        assert not re.search(r"(?<!\\)(<[@!]|@everyone|\|\|)|//evil(?<!\\://evil)", shown)
    else:
        assert "&lt;!channel&gt;" in shown


async def test_someone_who_cannot_read_the_channel_gets_nothing_and_changes_nothing(live, chat):
    staff = chat.room("staff", members=[live.moderator, live.ada, live.bo])
    outsider = chat.person("Eve", moderator=True)
    await chat.reconnect(resume=False)
    await live.watch(staff)
    ids = await two_conversations(live, staff)
    before = await live.stored(staff)
    shown = await live.ask("list", room=staff)
    assert "zebra" in shown.text

    answers = [await chat.click(shown, next(iter(shown.controls)), outsider)]
    for command in COMMANDS:
        if command.needs is not Access.NONE:
            answers.append(await live.ask(command.name, outsider, staff, **arguments(command)))
        if any(each.kind == "channel" for each in command.parameters):
            answers.append(await live.ask(command.name, outsider, **arguments(command), channel=staff.id))
    answers += [await chat.shortcut(staff, outsider, action.label, ids[2]) for action in MESSAGE_ACTIONS]
    assert {answer.text for answer in answers} == {f"{REFUSED}\nYou cannot read that channel's history."}
    assert await live.stored(staff) == before
    assert "zebra" in (await live.ask("search", query="zebra", channel=staff.id)).text


async def test_a_guest_gets_nothing_from_a_public_channel_that_is_closed_to_them(live, chat):
    guest, lobby = chat.person("Guest", guest=True), chat.room("lobby")
    await chat.reconnect(resume=False)
    await two_conversations(live)
    assert "zebra" in (await live.ask("list", live.bo, lobby, channel=live.room.id)).text
    assert REFUSED in (await live.ask("list", guest, lobby, channel=live.room.id)).text


async def test_members_cannot_moderate_or_correct_other_people(live, chat):
    ids = await two_conversations(live)
    before = await live.stored()
    others = ("resolve", "reopen", "rename", "merge", "thread")
    for command in COMMANDS:
        if command.needs is Access.MODERATE or command.name in others:
            assert "Only a moderator" in (await live.ask(command.name, live.bo, **arguments(command))).text
    for action in MESSAGE_ACTIONS[1:]:
        assert "Only a moderator" in (await chat.shortcut(live.room, live.bo, action.label, ids[3])).text
    assert await live.stored() == before


async def test_list_links_to_the_first_message_and_its_menu_shows_the_conversation(live, chat):
    first = (await two_conversations(live))[1]
    link = {
        "discord": f"https://discord.com/channels/{chat.space}/{live.room.id}/{first}",
        "slack": f"https://example.slack.com/archives/{live.room.id}/p{first.replace('.', '')}",
    }
    listed = await live.ask("list")
    assert link[chat.name] in listed.text
    (option,) = listed.controls
    assert "try zebra hay" in (await chat.click(listed, option)).text


async def test_a_long_conversation_is_paged(live, chat):
    for number in range(20):
        await live.say(live.ada, f"line{number}.")
    page, seen = await live.ask("show", conversation=1), ""
    while "Next" in page.controls:
        seen += page.text
        page = await chat.click(page, "Next")
    assert all(f"line{number}." in seen + page.text for number in range(20))
    assert "Page 2 of 3" in (await chat.click(page, "Previous")).text


async def test_moving_a_message_fixes_its_marker_and_undo_takes_it_back(live, chat):
    await live.ask("tagging", live.moderator, mode="all")
    ids = await two_conversations(live)

    def markers(index):
        return set(chat.reactions[live.room.id, ids[index]])

    choice = await chat.shortcut(live.room, live.bo, "Move message", ids[2])
    moved = await chat.click(choice, next(label for label in choice.controls if "#1" in label))
    assert await live.conversations() == [1, 2, 1, 2]
    assert markers(2) == markers(0) != markers(1)
    await chat.click(moved, "Undo")
    assert await live.conversations() == [1, 2, 2, 2]
    assert markers(2) == markers(1)


async def test_a_form_renames_a_conversation(live, chat):
    await two_conversations(live)
    form = await chat.click(await live.ask("show", conversation=2), "Rename")
    assert form.is_form
    assert "Renamed" in (await chat.submit(form, "Feeding <!channel> time")).text
    assert "Feeding" in (await live.ask("list")).text


async def test_a_second_click_makes_no_second_thread_and_its_messages_join_the_conversation(live, chat):
    ids = await two_conversations(live, tail=HOSTILE)
    preview = await live.ask("thread", conversation=2)
    assert chat.published == []
    assert "The thread is open" in (await chat.click(preview, "Start the thread")).text
    assert "already" in (await chat.click(preview, "Start the thread")).text
    ((room, thread, digest),) = chat.published
    assert (room, thread) == (live.room, ids[1])
    assert "zebra" in chat.shown(digest)

    chat.time += timedelta(hours=1)
    await live.say(live.ada, "something else")
    inside = {"room": chat.rooms[thread]} if chat.name == "discord" else {"reply_to": thread}
    await live.say(live.bo, "carrying on here", **inside)
    assert await live.conversations() == [1, 2, 2, 2, 3, 2]


async def test_forget_erases_until_optin(live, chat):
    await two_conversations(live)
    await chat.click(await live.ask("forget"), "Erase my messages")
    await live.say(live.ada, "not stored")
    assert await live.texts() == ["try zebra hay"]
    await live.bot.drain()
    assert not any(b"crash" in file.read_bytes() for file in live.path.parent.glob("bot.db*"))
    await live.ask("optin")
    await live.say(live.ada, "stored again")
    assert await live.texts() == ["try zebra hay", "stored again"]


async def test_unwatch_stops_storing_and_offers_to_erase(live, chat):
    await live.say(live.ada, "before")
    offer = await live.ask("unwatch", live.moderator)
    await live.say(live.ada, "after")
    assert await live.texts() == ["before"]
    assert "Only a moderator" in (await chat.click(offer, "Erase what is stored", live.bo)).text
    await chat.click(offer, "Erase what is stored")
    assert await live.texts() == []


async def test_a_reply_gets_through_a_429(live, chat):
    chat.throttled.update(["callback", "edit_response"] if chat.name == "discord" else ["respond"])
    assert "What is stored" in (await chat.command(live.room, live.ada, "help")).text
    assert chat.throttled.total() == 0
