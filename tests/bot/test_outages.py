import asyncio
import sqlite3
from contextlib import closing

import pytest

from bot import intake
from bot.platform import DeniedError, GoneError, PlatformError
from bot.replies import Call
from tests.bot.world import APART, GENERAL, words


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0)


async def test_the_gap_is_stored_before_messages_that_arrive_while_it_is_read(world):
    world.say("ann", "before")
    world.disconnect()
    starter = world.say("bob", "missed")
    world.say("cy", "missed in a thread", thread=starter)
    world.online = True
    world.say("dee", "early")
    world.connect()
    world.say("eve", "during")
    assert await world.texts() == ["before", "missed", "missed in a thread", "early", "during"]
    assert [found.parent for _, found in await world.stored()] == [None, "1", "2", "3", "4"]


async def test_what_was_edited_or_deleted_meanwhile_is_found(world):
    kept, edited, deleted = (world.say("ann", text) for text in ("kept", "typo", "regretted"))
    inside = world.say("bob", "regretted too", thread=kept)
    await world.stop()
    world.edit(edited, "mended")
    world.delete(deleted, inside)
    await world.start()
    assert await world.texts() == ["kept", "mended"]


async def test_a_thread_or_channel_deleted_meanwhile_is_erased(world):
    world.say("bob", "inside", thread=world.say("ann", "starter"))
    world.chat.failures["history"] = [None, GoneError()]
    await world.start()
    assert await world.texts() == ["starter"]
    world.chat.failures["history"] = [GoneError()]
    await world.start()
    assert (await world.texts(), world.bot.watches(GENERAL)) == ([], False)


@pytest.mark.parametrize("failures", [[DeniedError("Allow history.")], [PlatformError("Allow history.")] * 4])
async def test_unreadable_history_erases_nothing_shows_in_status_and_is_read_later(world, failures):
    world.say("ann", "before")
    await world.stop()
    world.say("bob", "missed")
    world.chat.failures["history"] = list(failures)
    await world.start()
    world.say("cy", "days later", 100 * APART)
    assert await world.texts() == ["before", "days later"]
    assert "Allow history." in words(await world.ask("status"))
    await world.start()
    assert await world.texts() == ["before", "missed", "days later"]
    assert await world.numbers() == [1, 1, 2]
    assert "Allow history." not in words(await world.ask("status"))


async def test_a_server_that_removed_the_bot_meanwhile_is_erased_but_not_on_another_accounts_word(world):
    world.say("ann", "hello")
    await world.bot.present("discord", "ours", [GENERAL.server])
    await world.start()
    await world.bot.present("discord", "another", [])
    assert await world.texts() == ["hello"]
    await world.bot.present("discord", "ours", [])
    assert await world.texts() == []


async def test_a_resumed_connection_reads_no_history(world):
    world.bot.disconnected("discord")
    world.say("ann", "held")
    world.chat.failures["history"] = [DeniedError()]
    world.bot.connected("discord", missed=False)
    assert await world.texts() == ["held"]
    assert world.chat.failures["history"]


async def test_time_spent_unwatched_is_not_read_back(world):
    world.say("ann", "watched")
    await world.ask("unwatch")
    world.say("ann", "unwatched")
    world.now = world.write("", "").timestamp
    await world.ask("watch")
    await world.start()
    assert await world.texts() == ["watched"]


async def test_watch_can_read_recent_history_and_marks_none_of_it(world):
    await world.ask("tagging", mode="all")
    await world.ask("unwatch")
    world.say("ann", "too old")
    world.say("ann", "recent", 5 * APART)
    world.now = world.write("", "", 60).timestamp
    await world.ask("watch", history="2h")
    assert await world.texts() == ["recent"]
    assert not world.chat.reactions


async def test_watch_refuses_a_channel_that_the_bot_cannot_read(world):
    await world.ask("unwatch")
    world.chat.failures["history"] = [DeniedError("Invite the bot.")]
    assert (await world.ask("watch")).note == "Invite the bot."
    assert not world.bot.watches(GENERAL)


async def test_messages_past_the_queues_bound_are_read_back_in_order(world, monkeypatch):
    monkeypatch.setattr(intake, "WAITING", 5)
    for number in range(30):
        world.say("ann", str(number))
    assert world.bot.metrics()["unbraid_events_waiting"] == 5
    assert await world.texts() == [str(number) for number in range(30)]


async def test_a_full_disk_is_reported_and_survived(world, caplog):
    database = world.bot.pipeline.database
    await database.write(lambda db: db.execute("PRAGMA max_page_count = 1").fetchall())
    for _ in range(20):
        world.say("ann", "long " * 700)
    await until(lambda: world.bot.problem)
    assert "Free some disk space" in world.bot.problem
    assert "cannot be written" in words(await world.bot.run(world.request(Call("status"))))
    await database.write(lambda db: db.execute("PRAGMA max_page_count = 100000").fetchall())
    assert await world.numbers() == [1] * 20
    assert world.bot.problem is None
    assert caplog.text.count("disk is full") == 1


async def test_a_locked_database_is_reported_and_survived(world):
    world.say("ann", "before")
    await world.bot.drain()
    await world.bot.pipeline.database.write(lambda db: db.execute("PRAGMA busy_timeout = 0").fetchall())
    with closing(sqlite3.connect(world.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        world.say("bob", "during")
        await until(lambda: world.bot.problem)
        assert (await world.bot.run(world.request(Call("list")))).entries
        refused = await world.bot.run(world.request(Call("resolve", {"conversation": "1"})))
        assert refused.failed
        assert str(world.path) not in refused.note
    assert await world.texts() == ["before", "during"]
