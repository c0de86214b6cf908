import pytest
from msgspec.structs import replace

from bot.commands.dispatch import HANDLERS
from bot.commands.table import COMMANDS, MESSAGE_ACTIONS
from bot.config import DiscordConfig
from bot.replies import Call
from tests.bot.world import ELSEWHERE, GENERAL, SECRET, words

ARGUMENTS = {"conversation": 1, "message": "1", "query": "merger", "title": "x", "mode": "off", "into": 1}
OPEN_TO_ALL = {"help", "forget", "optin"}


@pytest.fixture
async def secret(world):
    await world.ask("watch", here=SECRET)
    world.say("mod", "Is the acquisition merger signed?", channel=SECRET)
    return world


def test_every_command_and_action_has_a_handler_and_no_handler_is_unreachable():
    assert {each.name for each in COMMANDS} | {each.command for each in MESSAGE_ACTIONS} == HANDLERS.keys()


@pytest.mark.parametrize("command", sorted(HANDLERS.keys() - OPEN_TO_ALL))
async def test_no_command_answers_about_a_channel_that_the_asker_cannot_read(secret, command):
    inside = await secret.ask(command, "ann", here=SECRET, **ARGUMENTS)
    outside = await secret.ask(command, "ann", channel=SECRET.id, **ARGUMENTS)
    assert inside == outside
    assert inside.note == "You cannot read that channel's history."


async def test_buttons_and_suggestions_check_access_again(secret):
    found = await secret.ask("list", channel=SECRET.id)
    assert "acquisition" in words(await secret.press(found, "#1"))
    assert (await secret.press(found, "#1", "ann")).failed
    assert await secret.bot.suggest(secret.request(Call("show"), "mod", SECRET), "")
    assert await secret.bot.suggest(secret.request(Call("show"), "ann", SECRET), "") == []


async def test_search_and_message_actions_stay_within_the_channel(secret):
    secret.say("ann", "hello")
    assert not (await secret.ask("search", query="acquisition")).entries
    assert (await secret.ask("show", message="1")).failed


async def test_servers_never_see_each_others_channels(secret):
    await secret.ask("watch", here=ELSEWHERE)
    assert (await secret.ask("list", here=ELSEWHERE, channel=SECRET.id)).failed
    assert (await secret.ask("list", here=replace(SECRET, server="s2"))).failed
    assert (await secret.ask("list", here=replace(SECRET, platform="slack"))).failed


@pytest.mark.parametrize("command", ["watch", "unwatch", "status", "tagging"])
async def test_only_moderators_run_a_channel(world, command):
    assert (await world.ask(command, "ann", mode="off")).note == "Only a moderator can do that."
    assert world.bot.watches(GENERAL)


async def test_a_configured_moderator_moderates_only_where_they_can_read(secret):
    await secret.start(discord=DiscordConfig(moderators=("ann",)))
    assert not (await secret.ask("status", "ann")).failed
    assert (await secret.ask("list", "ann", here=SECRET)).failed
