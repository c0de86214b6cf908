import gc
import random
import re
import weakref
from zlib import crc32

import pytest

from bot import housekeeping
from bot.config import HistoryConfig
from bot.events import Posted
from bot.replay import replay
from bot.replies import Call
from disentangler import Disentangler
from storage.database import snapshot
from tests.bot.world import ELSEWHERE, GENERAL, SECRET, words

DAY = 86_400


async def everything_shown(world):
    replies = [await world.ask(name) for name in ("list", "catchup", "unanswered", "stats")]
    replies += [await world.ask("show", conversation=1), await world.ask("thread", conversation=1)]
    found = await world.ask("search", query="zanzibar")
    suggested = await world.bot.suggest(world.request(Call("show")), "")
    return " ".join([*map(words, replies), str(found.entries), str(suggested)]).lower()


async def forget(world, asker):
    reply = await world.press(await world.ask("forget", asker), "Erase", asker)
    await world.bot.drain()
    return reply


@pytest.mark.parametrize("how", ["delete", "edit", "forget", "unwatch"])
async def test_erased_text_is_in_no_reply_and_none_of_the_databases_bytes(world, how):
    id = world.say("ann", "Is the zanzibar password right?")
    world.say("bob", "It looks right to me")
    await world.ask("rename", conversation=1, title="Zanzibar password")
    await world.ask("rename", conversation=1, title="That zanzibar thing")
    assert "zanzibar" in await everything_shown(world)
    assert b"zanzibar" in world.bytes_on_disk()
    match how:
        case "delete":
            world.delete(id)
        case "edit":
            world.edit(id, "Is it right?")
        case "forget":
            await forget(world, "ann")
        case "unwatch":
            await world.press(await world.ask("unwatch"), "Erase")
    await world.ask("undo")
    assert "zanzibar" not in await everything_shown(world)
    await housekeeping.checkpoint(world.bot.pipeline)
    assert b"zanzibar" not in world.bytes_on_disk().lower()


async def test_working_state_that_read_a_deleted_message_goes_before_the_channel_speaks_again(world):
    def states():
        gc.collect()
        return weakref.WeakSet(each for each in gc.get_objects() if type(each) is Disentangler)

    others = set(states())
    id = world.say("ann", "Is the zanzibar password right?")
    await world.bot.drain()
    readers = weakref.WeakSet(set(states()) - others)
    assert len(readers) == 1
    world.delete(id)
    await world.bot.drain()
    assert not readers


async def test_no_copy_survives_among_thousands_of_edits_and_deletions(world):
    """At this size `secure_delete` on an ordinary table leaves copies behind."""
    rng, alive, serial = random.Random(1), {}, iter(range(10**6))

    def text():
        number = next(serial)
        return number, f"mark{number}x " + "y" * int(rng.expovariate(1 / 150)) * (
            40 if rng.random() < 0.01 else 1
        )

    await world.ask("tagging", mode="off")
    for step in range(5000):
        number, said = text()
        alive[world.open("ann", said)] = number
        if step % 3 == 0:
            id = rng.choice(list(alive))
            alive[id], said = text()
            world.edit(id, said)
    doomed = rng.sample(list(alive), 3500)
    world.delete(*doomed)
    await world.bot.drain()
    await housekeeping.checkpoint(world.bot.pipeline)
    left = {int(number) for number in re.findall(rb"mark(\d+)x", world.bytes_on_disk())}
    assert left == {alive[id] for id in alive.keys() - doomed}


async def test_tidying_merges_even_the_checksums_of_erased_words_away(world):
    ids = [world.say("ann", "zanzibar"), world.say("bob", "kept")]
    await world.bot.drain()
    world.delete(ids[0])
    await world.bot.drain()

    def indexed():
        with snapshot(world.path) as db:
            blocks = b"".join(block for (block,) in db.execute("SELECT block FROM search_data"))
        return f"{crc32(b'zanzibar'):x}".encode()[2:] in blocks

    assert indexed()
    await housekeeping.tidy(world.bot.pipeline)
    assert not indexed()
    assert (await world.ask("search", query="kept")).entries


async def test_a_given_title_survives_a_deletion_that_it_does_not_depend_on(world):
    world.say("ann", "The proxy drops requests")
    id = world.say("bob", "that proxy again")
    await world.ask("rename", conversation=1, title="Proxy outage")
    world.delete(id)
    assert "Proxy outage" in words(await world.ask("list"))


async def test_forget_covers_this_server_until_the_author_opts_in(world):
    for channel in (GENERAL, SECRET, ELSEWHERE):
        await world.ask("watch", here=channel)
        world.say("ann", "old", channel=channel, name="Ann Quixote")
    world.say("bob", "other")
    await world.ask("forget", "ann")
    assert await world.texts() == ["old", "other"]
    assert (await forget(world, "ann")).title == "Erased 2 messages"
    world.say("ann", "while out")
    assert [await world.texts(each) for each in (GENERAL, SECRET, ELSEWHERE)] == [["other"], [], ["old"]]
    assert world.bytes_on_disk().count(b"Quixote") == 1
    world.now = world.write("", "").timestamp
    await world.ask("optin", "ann")
    world.say("ann", "back")
    await world.start()
    await replay(world.bot, GENERAL, [posted.message for posted in world.chat.posts[GENERAL.id].values()])
    assert await world.texts() == ["other", "back"]


async def test_forget_works_without_access_and_takes_the_authors_titles(world):
    world.say("ann", "hello")
    await world.ask("rename", conversation=1, title="Quixote")
    assert not (await forget(world, "outsider")).failed
    await forget(world, "mod")
    assert b"Quixote" not in world.bytes_on_disk()


async def test_retention_erases_old_messages_keeps_them_out_and_frees_their_space(world):
    old = [world.write("ann", "zanzibar " * 40) for _ in range(3000)]
    await replay(world.bot, GENERAL, old)
    world.chat.posts.clear()
    world.say("bob", "recent", 3 * DAY)
    await world.start(history=HistoryConfig(retention_days=2))
    await housekeeping.tidy(world.bot.pipeline)
    world.deliver(Posted(GENERAL, old[0]))
    assert await world.texts() == ["recent"]
    assert b"zanzibar" not in world.bytes_on_disk()
    with snapshot(world.path) as db:
        assert db.execute("SELECT count(*) FROM texts").fetchone()[0] < 2100
