import logging
from datetime import timedelta

from msgspec.structs import replace

from bot.events import Channel, ChannelDeleted, Deleted, Edited, Posted, ServerLeft, ThreadDeleted
from bot.replay import replay
from disentangler import Message
from tests.bot.world import APART, ELSEWHERE, GENERAL, SECRET, START, words


async def test_nothing_is_stored_of_a_channel_that_is_not_watched(world):
    id = world.say("ann", "private business", channel=SECRET)
    world.deliver(Edited(SECRET, world.write("ann", "private business")))
    world.deliver(Deleted(SECRET, (id,)))
    await world.bot.drain()
    assert b"private business" not in world.bytes_on_disk()
    assert b"secret" not in world.bytes_on_disk()


async def test_every_field_of_a_message_comes_back(world):
    time = START + timedelta(seconds=1, microseconds=7)
    message = Message("9", "u1", time, "a\x00b 🌵", "Ann B", "3", ("u2", 'a"b'), 2, True, True, True)
    world.post(message)
    assert [stored for stored, _ in await world.stored()] == [message]


async def test_half_a_surrogate_pair_does_not_lose_the_message(world):
    world.say("ann", "cut \ud83d off")
    assert await world.texts() == ["cut ? off"]


async def test_a_native_reply_decides_however_old_its_parent(world):
    first = world.say("ann", "old")
    world.say("bob", "newer", APART)
    await world.start()
    world.say("cy", "answer", 100 * APART, reply_to=first)
    assert await world.numbers() == [1, 2, 1]


async def test_a_reply_to_a_deleted_message_joins_its_conversation_even_after_a_merge(world):
    world.say("ann", "one")
    parent = world.say("bob", "two", APART)
    world.say("bob", "more")
    world.delete(parent)
    await world.ask("merge", conversation=2, into=1)
    world.open("cy", "three")
    world.say("dee", "answer", reply_to=parent)
    assert await world.numbers() == [1, 1, 3, 1]


async def test_a_reply_that_overtakes_its_parent_ends_up_with_it(world):
    world.say("ann", "start")
    parent = world.write("bob", "late")
    world.say("cy", "answer", reply_to=parent.id)
    await world.bot.drain()
    world.post(replace(parent, reply_to="1"))
    assert await world.numbers() == [1, 1, 1]


async def test_a_deletion_that_overtakes_its_message_keeps_it_out(world):
    message = world.write("ann", "regretted")
    world.deliver(Deleted(GENERAL, (message.id,)))
    world.post(message)
    assert await world.texts() == []


async def test_a_repeated_event_does_not_bring_a_deleted_message_back(world):
    message = world.write("ann", "regretted")
    world.delete(world.post(message))
    world.deliver(Posted(GENERAL, message))
    world.deliver(Edited(GENERAL, message))
    assert await world.texts() == []


async def test_the_latest_edit_wins_in_any_order(world):
    message = world.write("ann", "first")
    second, third = (
        Edited(GENERAL, replace(message, text=text), world.now + timedelta(seconds=later))
        for later, text in enumerate(["second", "third"])
    )
    for event in (third, Posted(GENERAL, message), second, third):
        world.deliver(event)
    assert await world.texts() == ["third"]


async def test_an_edit_changes_title_state_and_search(world):
    world.edit(world.say("ann", "Nice weather in Lisbon"), "How do I rotate certificates?")
    assert "rotate certificates" in words(await world.ask("unanswered"))
    assert (await world.ask("search", query="certificates")).entries
    assert not (await world.ask("search", query="lisbon")).entries


async def test_an_edit_of_a_message_from_before_the_watch_stores_nothing(world):
    world.deliver(Edited(GENERAL, Message("0", "ann", START - timedelta(days=1), "old")))
    assert await world.texts() == []


async def test_deleting_a_thread_erases_its_messages_but_not_its_starter(world):
    starter = world.say("ann", "starter")
    inside = world.say("bob", "inside", thread=starter)
    world.say("cy", "deeper", thread=starter, reply_to=inside)
    assert await world.numbers() == [1, 1, 1]
    world.deliver(ThreadDeleted(GENERAL, starter))
    assert await world.texts() == ["starter"]


async def test_a_deleted_channel_and_a_server_that_was_left_are_erased(world):
    for channel in (GENERAL, SECRET, ELSEWHERE):
        await world.ask("watch", here=channel)
        world.say("ann", "hello", channel=channel)
    world.deliver(ChannelDeleted(GENERAL))
    assert (await world.texts(), await world.texts(SECRET)) == ([], ["hello"])
    await world.ask("unwatch", here=SECRET)
    world.deliver(ServerLeft("discord", "s1"))
    assert (await world.texts(SECRET), await world.texts(ELSEWHERE)) == ([], ["hello"])
    assert world.bot.watched("discord") == [ELSEWHERE]


async def test_conversation_numbers_are_never_reused(world):
    world.delete(world.say("ann", "one"))
    world.say("ann", "two")
    assert await world.numbers() == [2]
    await world.press(await world.ask("unwatch"), "Erase")
    await world.start()
    await world.ask("watch")
    world.say("ann", "three")
    assert await world.numbers() == [3]


async def test_one_bad_event_stops_nothing_and_its_text_is_not_logged(world, caplog):
    caplog.set_level(logging.INFO)
    world.say("ann", "before")
    world.deliver(Posted(GENERAL, Message("x", "bob", "no time at all", "confidential")))
    world.say("cy", "after")
    assert await world.texts() == ["before", "after"]
    assert await world.numbers() == [1, 1]
    assert world.bot.metrics()["unbraid_events_failed_total"] == 1
    assert "skipped" in caplog.text
    assert "confidential" not in caplog.text


async def test_what_is_queued_is_stored_before_the_bot_stops(world):
    for _ in range(50):
        world.say("ann", "hello")
    await world.stop()
    assert len(await world.texts()) == 50


async def test_an_old_export_seeds_a_live_channel_without_disturbing_it(world):
    world.say("ann", "live")
    await world.bot.drain()
    old = [
        Message(f"old{n}", "bob", START - timedelta(days=9, seconds=-n), "ancient kernel") for n in range(2)
    ]
    await replay(world.bot, Channel("discord", "", GENERAL.id), old)
    world.say("cy", "still live")
    assert await world.numbers() == [2, 2, 1, 1]
    assert (await world.ask("search", query="kernel")).entries


async def test_watching_takes_over_an_export_that_named_no_server(world):
    await replay(world.bot, replace(SECRET, server=""), [world.write("ann", "seeded")])
    await world.ask("watch", here=SECRET)
    assert await world.texts(SECRET) == ["seeded"]
