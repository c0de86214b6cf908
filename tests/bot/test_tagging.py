import asyncio
from collections import Counter
from datetime import timedelta

import pytest

from bot.ledger import Tag
from bot.markers import MARKERS
from bot.platform import Address, DeniedError, GoneError, Pace, RateLimitedError
from bot.tag_queue import LANE, TagQueue
from tests.bot.world import APART, GENERAL, SECRET, START, Chat, headings, words


async def play(world, script, pace=10, one_by_one=True):
    """A message for each letter, which is its conversation. Gives each message's marker, as its place."""
    first, ids = {}, []
    for letter in script:
        if letter in first:
            ids.append(world.say("bob", "more", pace, reply_to=first[letter]))
        else:
            ids.append(first.setdefault(letter, world.open("ann", "start", pace)))
        if one_by_one:
            await world.bot.drain()
    await world.bot.drain()
    return marks(world, ids)


def marks(world, ids):
    places = {marker.emoji: "0123456789abcdefghij"[place] for place, marker in enumerate(MARKERS)}
    return "".join("".join(map(places.get, world.chat.reactions[id])) or "." for id in ids)


@pytest.mark.parametrize("one_by_one", [True, False])
@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("aaaaaa", "......"),
        ("aaabbb", "......"),
        ("aabaaa", "......"),
        ("abab", "0101"),
        ("aabba", "00110"),
        ("ccabab", "..1212"),
        ("ababccc", "0101..."),
        ("abab" + "a" * 10, "0101" + "0" * 7 + "..."),
    ],
)
async def test_auto_marks_only_conversations_that_overlap(world, script, expected, one_by_one):
    assert await play(world, script, one_by_one=one_by_one) == expected


async def test_auto_ignores_conversations_that_alternate_slowly(world):
    assert await play(world, "ababab", pace=400) == "......"


async def test_auto_leaves_a_doubtful_message_unmarked(world):
    await play(world, "abab")
    guessed = world.say("cy", "placed by the gap rule")
    await world.bot.drain()
    assert marks(world, [guessed]) == "."


async def test_all_marks_everything_but_threads_and_bots_and_off_marks_nothing(world):
    await world.ask("tagging", mode="all")
    assert await play(world, "aab") == "001"
    quiet = [world.say("cy", "inside", thread="1"), world.say("robot", "beep", bot=True)]
    await world.ask("tagging", mode="OFF")
    assert marks(world, quiet) + await play(world, "abab") == "......"


async def test_live_conversations_never_share_a_marker_and_keep_theirs_over_a_restart(world):
    await world.ask("tagging", mode="all")
    ids = [world.open("ann", "start") for _ in range(len(MARKERS) + 1)]
    await world.start()
    ids += [world.say("bob", "again", reply_to=ids[0])]
    ids += [world.open("cy", "much later", APART)]
    await world.bot.drain()
    assert marks(world, ids[-2:]) == "01"
    assert headings(await world.ask("list")) == [f"{MARKERS[1].emoji} #22 Much later"]
    assert (await world.ask("show", conversation=2)).title == "#2 Start"


async def test_a_conversation_goes_without_while_every_marker_is_live(world):
    await world.ask("tagging", mode="all")
    assert await play(world, "abcdefghijklmnopqrstu") == "0123456789abcdefghij."


async def test_conversations_that_never_overlap_leave_markers_for_those_that_do(world):
    calm = "".join(2 * letter for letter in "cdefghijklmnopqrstuvwx")
    assert (await play(world, calm + "abab"))[-5:] == ".abab"


async def test_a_correction_and_its_undo_put_the_marker_right(world):
    await play(world, "abab")
    await world.ask("move", message="4", into=1)
    assert marks(world, "1234") == "0100"
    await world.ask("undo")
    assert marks(world, "1234") == "0101"


async def test_a_missing_permission_stops_tagging_there_until_a_moderator_tries_again(world):
    await world.ask("tagging", mode="all")
    world.chat.failures["react"] = [DeniedError("Give the bot Add Reactions.")]
    assert await play(world, "aaa") == "..."
    assert "Give the bot Add Reactions." in words(await world.ask("status"))
    await world.ask("tagging", mode="all")
    assert await play(world, "b") == "1"


async def test_storing_never_waits_for_a_marker(world):
    await world.ask("tagging", mode="all")
    world.chat.react = lambda address, marker: asyncio.Event().wait()
    for _ in range(3 * LANE):
        world.say("ann", "hello")
    await world.bot.pipeline.settled()
    metrics = world.bot.metrics()
    assert metrics["unbraid_messages_stored_total"] == 3 * LANE
    assert metrics["unbraid_tags_waiting"] <= LANE


class Paced:
    """A queue whose sleeps move its clock."""

    def __init__(self, pace):
        self.chat, self.now, self.counts = Chat(), START, Counter()
        self.chat.pace = pace
        self.queue = TagQueue(
            {"discord": self.chat}, timedelta(seconds=60), lambda: self.now, self.counts, self.sleep
        )

    async def sleep(self, seconds):
        self.now += timedelta(seconds=seconds)

    async def send(self, *tags):
        self.queue.put(tags)
        await self.queue.tasks.wait()
        return [id for id, emoji in self.chat.reactions.items() if emoji]


def tags(count, channel=GENERAL):
    return [Tag(Address(channel, f"{channel.id}{number}"), 0) for number in range(count)]


async def test_a_server_wide_pace_is_shared_and_stale_tags_are_dropped():
    paced = Paced(Pace(25, per_server=True))
    assert await paced.send(*tags(2), *tags(3, SECRET)) == ["general0", "general1", "secret0"]
    assert paced.counts["tags_dropped"] == 2


async def test_a_wrong_marker_is_removed_however_long_that_waits():
    paced = Paced(Pace(100))
    assert await paced.send(*tags(2), Tag(tags(1)[0].address, 0, remove=True)) == []


async def test_a_rate_limit_is_waited_out_and_a_deleted_message_is_passed_over():
    paced = Paced(Pace(0))
    paced.chat.failures["react"] = [RateLimitedError(7), None, GoneError()]
    assert await paced.send(*tags(3)) == ["general0", "general2"]
    assert paced.now == START + timedelta(seconds=7)
