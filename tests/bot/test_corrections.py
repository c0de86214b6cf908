import asyncio

import pytest

from bot.platform import DeniedError
from tests.bot.world import APART, headings, words


@pytest.fixture
async def tangle(world):
    """Messages 1 to 5 in conversation 1, where 4 replies to 3; message 6 in conversation 2."""
    world.say("ann", "How do I rotate certificates?")
    world.say("bob", "Use certbot renew")
    third = world.say("cy", "Lunch plans today?")
    world.say("dee", "Pizza downstairs", reply_to=third)
    world.say("cy", "Pizza sounds good")
    world.say("eve", "Release notes are published", APART)
    return world


async def test_moving_takes_native_replies_along_and_undo_restores_everything(tangle):
    before = await tangle.stored()
    choice = await tangle.ask("move", message="3")
    done = await tangle.press(choice, "Release notes")
    assert await tangle.numbers() == [1, 1, 2, 2, 1, 2]
    assert [found.parent for _, found in await tangle.stored()] == [None, "1", None, "3", "2", "4"]
    await tangle.press(done, "Undo")
    assert await tangle.stored() == before


async def test_a_correction_steers_what_follows_and_outlasts_restarts_and_repeats(tangle):
    await tangle.ask("move", message="6", into=1)
    tangle.say("ann", "follows the moved message")
    await tangle.start()
    tangle.deliver(tangle.chat.posts["general"]["6"])
    tangle.say("ann", "reply", APART, reply_to="6")
    assert await tangle.numbers() == [1] * 8


async def test_splitting_takes_what_follows_but_not_replies_to_the_earlier_part(tangle):
    tangle.say("ann", "thanks", reply_to="2")
    await tangle.ask("split", message="3")
    assert await tangle.numbers() == [1, 1, 3, 3, 3, 2, 1]
    tangle.say("dee", "see you there", reply_to="5")
    await tangle.ask("undo")
    assert await tangle.numbers() == [1, 1, 1, 1, 1, 2, 1, 1]
    assert (await tangle.ask("split", message="1")).failed


async def test_a_merged_conversations_number_leads_to_the_one_it_joined(tangle):
    await tangle.ask("rename", conversation=2, title="Release")
    await tangle.press(await tangle.ask("merge", conversation=2), "rotate certificates")
    assert "#1" in (await tangle.ask("show", conversation=2)).title
    assert len(headings(await tangle.ask("list"))) == 1
    await tangle.ask("undo")
    assert (await tangle.ask("show", conversation=2)).title == "#2 Release"


async def test_undo_goes_back_through_ones_own_corrections_in_turn(tangle):
    first = await tangle.ask("rename", "ann", conversation=1, title="First")
    await tangle.ask("rename", "ann", conversation=1, title="Second")
    await tangle.ask("resolve", "ann", conversation=1)
    assert (await tangle.ask("undo", "bob")).failed
    assert (await tangle.press(first, "Undo", "ann")).failed
    assert "replied" in words(await tangle.ask("undo", "ann"))
    assert "First" in words(await tangle.ask("undo", "ann"))
    assert "rotate certificates" in words(await tangle.ask("undo", "ann"))
    assert (await tangle.ask("undo", "ann")).failed


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("move", {"message": "2", "into": "2"}),
        ("split", {"message": "2"}),
        ("merge", {"conversation": "1", "into": "2"}),
        ("rename", {"conversation": "1", "title": "Mine"}),
        ("resolve", {"conversation": "1"}),
        ("reopen", {"message": "3"}),
        ("thread", {"conversation": "1", "confirm": "yes"}),
    ],
)
async def test_members_cannot_change_what_is_not_theirs(tangle, command, arguments):
    before = await tangle.ask("show", conversation=1)
    assert "Only a moderator" in (await tangle.ask(command, "cy", **arguments)).note
    assert await tangle.ask("show", conversation=1) == before
    assert not tangle.chat.started


async def test_authors_correct_their_own_messages_but_never_overrule_a_moderator(tangle):
    await tangle.ask("move", "bob", message="2", into="new")
    assert await tangle.numbers() == [1, 3, 1, 1, 1, 2]
    await tangle.ask("move", message="2", into=2)
    assert (await tangle.ask("move", "bob", message="2", into=1)).failed
    await tangle.ask("undo", "bob")
    assert await tangle.numbers() == [1, 2, 1, 1, 1, 2]


async def test_a_thread_is_previewed_started_once_and_joins_the_conversation(tangle):
    preview = await tangle.ask("thread", "ann", message="2")
    assert not tangle.chat.started
    await asyncio.gather(*(tangle.press(preview, "Start", "ann") for _ in range(2)))
    await tangle.start()
    assert "already" in (await tangle.press(preview, "Start")).title
    ((address, title, opening),) = tangle.chat.started
    assert (address.message, title) == ("1", "How do I rotate certificates?")
    assert opening.entries == preview.entries
    assert opening.entries[0].heading[0].url == "https://chat.example/general/1"
    tangle.say("bob", "in the thread", APART, thread="1")
    assert (await tangle.numbers())[-1] == 1


async def test_a_thread_that_was_refused_can_be_tried_again(tangle):
    tangle.chat.failures["start_thread"] = [DeniedError("Give the bot Create Public Threads.")]
    assert "Create Public Threads" in (await tangle.ask("thread", conversation=1, confirm="yes")).note
    assert not (await tangle.ask("thread", conversation=1, confirm="yes")).failed
    assert len(tangle.chat.started) == 1
