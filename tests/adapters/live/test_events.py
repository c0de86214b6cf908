"""Messages, edits and deletions reach SQLite the same way on both platforms, whatever goes wrong."""

import logging
import random
from datetime import timedelta
from itertools import islice

import pytest
from msgspec.structs import replace

from benchmarks.chat import chat as generated_chat
from bot.markers import MARKERS
from disentangler import DEFAULT_MODEL, load_model, predict
from tests.standins.feeding import Feeder

HISTORY_CALLS = {"discord": "history", "slack": "conversations.history"}
REACTION_CALLS = {"discord": "react", "slack": "reactions.add"}


def placements(rows):
    return [(message, assignment.conversation, assignment.parent) for message, assignment in rows]


async def assert_stored_as_predicted(live, said):
    stored = [(each.message, each.assignment) for each in await live.stored()]
    assert placements(stored) == placements(predict(load_model(DEFAULT_MODEL), said))


async def test_a_streamed_chat_ends_in_the_conversations_that_predict_gives(stopped):
    async with stopped.running(model=DEFAULT_MODEL) as live:
        await live.watch()
        feeder = Feeder(live.chat, live.room)
        script = [replace(each, attachments=n % 7 // 5) for n, each in enumerate(generated_chat(400, seed=1))]
        await assert_stored_as_predicted(live, [await feeder.say(message) for message in script])


@pytest.mark.parametrize("seed", [2, 3])
async def test_disconnects_restarts_429s_and_repeats_give_the_uninterrupted_result(stopped, chat, seed):
    rng, messages, said = random.Random(seed), generated_chat(10_000, seed), []
    feeder = Feeder(chat, stopped.room)

    async def talk(most):
        said.extend([await feeder.say(message) for message in islice(messages, rng.randint(1, most))])

    async with stopped.running(model=DEFAULT_MODEL) as live:
        await live.watch()
        await talk(40)
    await talk(40)
    chat.repeats = 2
    async with stopped.running(model=DEFAULT_MODEL) as live:
        for lost in rng.sample([True, True, False, False], 4):
            await talk(40)
            chat.online = not lost
            await talk(150)
            chat.throttled[HISTORY_CALLS[chat.name]] = lost
            await chat.reconnect(resume=not lost)
        await talk(40)
        await assert_stored_as_predicted(live, said)


async def test_a_connection_that_breaks_without_a_word_comes_back_and_loses_nothing(
    stopped, chat, monkeypatch
):
    monkeypatch.setattr("adapters.slack.app.PING_SECONDS", 0.5)
    async with stopped.running() as live:
        await live.watch()
        await live.say(live.ada, "before")
        reconnects = chat.calls["resume"] + chat.calls["socket"]
        await chat.cut()
        await live.say(live.ada, "during")
        await chat.until(lambda: chat.calls["resume"] + chat.calls["socket"] > reconnects)
        await live.say(live.ada, "after")
        assert await live.texts() == ["before", "during", "after"]


async def test_nothing_of_an_unwatched_channel_is_stored_or_looked_up(stopped, chat):
    other = chat.room("random")
    async with stopped.running() as live:
        await live.watch()
        before = chat.calls["users.info"]
        await live.say(chat.person("Cy"), "off the record", room=other)
        assert await live.stored(other) == []
        assert chat.calls["users.info"] == before


async def test_edits_and_deletions_change_what_is_stored(live, chat):
    ids = [await live.say(live.ada, text) for text in ("one", "two", "three", "four", "five")]
    await chat.edit(live.room, ids[0], "one, edited")
    await chat.delete(live.room, ids[1])
    await chat.delete(live.room, *ids[2:4])
    assert await live.texts() == ["one, edited", "five"]


async def test_what_is_kept_after_unwatch_still_follows_edits_and_deletions(live, chat):
    edited, deleted = [await live.say(live.ada, text) for text in ("old", "gone")]
    await live.ask("unwatch", live.moderator)
    await chat.edit(live.room, edited, "new")
    await chat.delete(live.room, deleted)
    assert await live.texts() == ["new"]


async def test_an_edit_delivered_late_does_not_replace_a_newer_one(live, chat):
    id = await live.say(live.ada, "first")
    await chat.edit(live.room, id, "newest")
    chat.time -= timedelta(seconds=7)
    await chat.edit(live.room, id, "older")
    assert await live.texts() == ["newest"]


async def test_a_deleted_message_is_in_no_reply_and_no_byte_of_the_database(stopped, chat):
    async with stopped.running() as live:
        await live.watch()
        secret = await live.say(live.ada, "is hunter2zebra my password?")
        await live.say(live.bo, "please delete that", reply_to=secret)
        assert "hunter2zebra" in (await live.ask("show", conversation=1)).text
        await chat.delete(live.room, secret)
        for name in ("list", "catchup", "unanswered"):
            assert "hunter2zebra" not in (await live.ask(name)).text
        assert await live.texts() == ["please delete that"]
    assert not any(b"hunter2zebra" in file.read_bytes() for file in stopped.path.parent.glob("bot.db*"))


async def test_what_changed_while_the_bot_was_off_is_put_right_at_the_next_start(stopped, chat):
    async with stopped.running() as live:
        await live.watch()
        kept, edited, deleted = [await live.say(live.ada, text) for text in ("kept", "old", "gone")]
        await live.settle()
    await chat.edit(live.room, edited, "new")
    await chat.delete(live.room, deleted)
    await live.say(live.bo, "missed", reply_to=kept)
    async with stopped.running() as live:
        assert await live.texts() == ["kept", "new", "missed"]


async def test_watch_reads_history_over_many_pages(stopped, chat):
    chat.page_size = 15
    for number in range(230):
        await stopped.say(stopped.ada, f"message {number}")
    async with stopped.running() as live:
        await live.watch(history="1d")
        assert await live.texts() == [f"message {number}" for number in range(230)]


async def test_other_bots_are_stored_as_bots_and_this_one_not_at_all(live, chat):
    await live.say(chat.person("CI", bot=True), "build failed")
    await live.say(chat.me, "a digest")
    assert [(each.message.text, each.message.bot) for each in await live.stored()] == [("build failed", True)]


async def test_a_deleted_channel_is_erased(live, chat):
    await live.say(live.ada, "hello")
    assert await live.texts() == ["hello"]
    await chat.delete_room(live.room)
    assert await live.texts() == []


async def test_removing_the_bot_erases_the_server(live, chat):
    await live.say(live.ada, "hello")
    assert await live.texts() == ["hello"]
    await chat.remove_bot()
    assert await live.texts() == []


async def test_markers_reach_the_platform_through_a_429(live, chat):
    await live.ask("tagging", live.moderator, mode="all")
    chat.throttled[REACTION_CALLS[chat.name]] = 2
    first = await live.say(live.ada, "how do I build this?")
    second = await live.say(live.bo, "with make")
    await live.settle()
    marker = MARKERS[0].emoji if chat.name == "discord" else MARKERS[0].name
    assert chat.reactions[live.room.id, first] == chat.reactions[live.room.id, second] == {marker}


async def test_a_message_with_no_room_for_a_reaction_does_not_stop_tagging(live, chat):
    await live.ask("tagging", live.moderator, mode="all")
    full = await live.say(live.ada, "a popular message")
    chat.reactions[live.room.id, full] = set(range(20))
    after = await live.say(live.bo, "the next one")
    await live.settle()
    assert (len(chat.reactions[live.room.id, full]), len(chat.reactions[live.room.id, after])) == (20, 1)


async def test_one_malformed_event_stops_nothing_and_logs_no_text(live, chat, caplog):
    caplog.set_level(logging.WARNING)
    broken = {"discord": {"message_reference": {"channel_id": "x"}}, "slack": {"files": 7}}[chat.name]
    await live.say(live.ada, "confidential", **broken)
    await live.say(live.ada, "fine")
    assert await live.texts() == ["fine"]
    assert "Error while" in caplog.text
    assert "confidential" not in caplog.text
