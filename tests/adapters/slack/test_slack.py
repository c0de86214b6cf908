"""What is particular to Slack."""

from datetime import timedelta

import pytest

from adapters.slack import app
from adapters.slack.manifest import manifest


def test_the_manifest_keeps_to_slacks_limits():
    shortcuts = manifest()["features"]["shortcuts"]
    assert len({shortcut["callback_id"] for shortcut in shortcuts}) == len(shortcuts) <= 5
    assert all(len(shortcut["name"]) <= 24 and len(shortcut["description"]) <= 50 for shortcut in shortcuts)
    assert manifest()["settings"]["socket_mode_enabled"]


async def test_every_subscribed_event_is_acknowledged(live, chat):
    for name in manifest()["settings"]["event_subscriptions"]["bot_events"]:
        await chat.event({"type": name.split(".")[0], "channel": "C0", "user": "U0", "ts": "1.0"}, name)
    await chat.until(lambda: not chat.unacknowledged)


async def test_subtypes_that_someone_wrote_are_stored_and_notices_are_not(live, chat):
    first = await live.say(live.ada, "hello")
    await live.say(live.bo, "joined", subtype="channel_join")
    await live.say(live.bo, "a file", **chat.files(1))
    await live.say(live.bo, "to all", subtype="thread_broadcast", reply_to=first)
    await live.say(live.bo, "a hook", subtype="bot_message", user=None, bot_id="B9", username="CI")
    expected = [("hello", "Ada"), ("a file", "Bo"), ("to all", "Bo"), ("a hook", "CI")]
    for _ in ("live", "read back"):
        assert [(each.message.text, each.message.name) for each in await live.stored()] == expected
        await chat.reconnect()


async def test_markup_reads_as_text_and_a_link_preview_is_no_edit(live, chat):
    markup = f"<@{live.bo.id}> <!channel> a &lt; b <https://example.org|site>"
    id = await chat.say(live.room, live.ada, markup)
    await chat.edit(live.room, id, markup)
    assert await live.texts() == ["@Bo @channel a < b site (https://example.org)"]
    assert live.bot.metrics()["unbraid_messages_edited_total"] == 0


async def test_a_slow_name_lookup_does_not_reorder_messages(live, chat):
    await live.say(live.ada, "first")
    await live.settle()
    chat.throttled["users.info"] = 1
    newcomer = await live.say(chat.person("Cy"), "second")
    await live.say(live.ada, "third")
    stored = await live.stored()
    assert (stored[1].message.name, stored[2].assignment.parent) == ("Cy", newcomer)


async def test_a_deleted_thread_parent_is_erased_live_and_when_read_back(live, chat):
    parents = [await live.say(live.ada, text) for text in ("one", "two")]
    for parent in parents:
        await live.say(live.bo, "reply", reply_to=parent)
    await chat.delete(live.room, parents[0])
    assert await live.texts() == ["two", "reply", "reply"]
    chat.online = False
    await chat.delete(live.room, parents[1])
    await chat.reconnect(resume=False)
    assert await live.texts() == ["reply", "reply"]


async def test_a_missed_reply_to_an_older_message_is_found(live, chat):
    old = await live.say(live.ada, "old")
    await live.say(live.ada, "new", at=chat.time + timedelta(days=3))
    await live.settle()
    chat.online = False
    await live.say(live.bo, "late answer", reply_to=old)
    await chat.reconnect(resume=False)
    assert await live.conversations() == [1, 2, 1]


async def test_a_shortcut_in_a_thread_is_answered_in_that_thread(live, chat):
    first = await live.say(live.ada, "question")
    reply = await live.say(live.bo, "answer", reply_to=first)
    await live.settle()
    answer = await chat.shortcut(live.room, live.bo, "Show conversation", reply)
    assert (answer.raw["user"], answer.raw["thread_ts"]) == (live.bo.id, first)
    assert f"?thread_ts={first}&amp;cid={live.room.id}|" in answer.text


@pytest.mark.parametrize("private", [False, True])
async def test_watch_asks_for_an_invitation_and_leaving_a_channel_erases_nothing(live, chat, private):
    room = chat.room("other", members=[live.moderator, live.ada] if private else None)
    room.denied.add("membership")
    assert "/invite @Unbraid" in (await live.watch(room)).text
    await chat.invite_bot(room)
    await live.watch(room)
    await live.say(live.ada, "seen", room)
    room.denied.add("membership")
    await live.say(live.ada, "unseen", room)
    await chat.reconnect()
    assert await live.texts(room) == ["seen"]
    await chat.invite_bot(room)
    assert await live.texts(room) == ["seen", "unseen"]


async def test_a_missing_scope_stops_tagging_and_shows_in_status(live, chat):
    await live.ask("tagging", live.moderator, mode="all")
    chat.scopes.remove("reactions:write")
    for _ in range(3):
        await live.say(live.ada, "hello")
    assert "reactions:write" in (await live.ask("status", live.moderator)).text
    assert chat.calls["reactions.add"] == 1


async def test_a_reaction_that_is_there_already_counts_as_sent(live, chat):
    await live.ask("tagging", live.moderator, mode="all")
    chat.reactions[live.room.id, await live.say(live.ada, "hello")].add("red_circle")
    await live.settle()
    assert live.bot.metrics()["unbraid_tags_sent_total"] == 1


async def test_membership_is_found_on_any_page(live, chat):
    chat.page_size = 2
    members = [live.moderator, *(chat.person(f"P{number}") for number in range(6))]
    await live.watch(staff := chat.room("staff", members=members))
    await live.say(members[0], "is the zebra secret?", staff)
    assert "zebra" in (await live.ask("list", members[-1], channel=staff.id)).text


async def test_a_channel_made_private_is_closed_at_once(live, chat):
    await live.say(live.ada, "is the zebra secret?")
    lobby = chat.room("lobby")
    assert "zebra" in (await live.ask("list", live.bo, lobby, channel=live.room.id)).text
    live.room.members = {live.ada}
    assert "cannot read" in (await live.ask("list", live.bo, lobby, channel=live.room.id)).text


async def test_an_admin_of_another_organisation_is_no_moderator(live, chat):
    chat.outsiders.add(visitor := chat.person("Visitor", moderator=True))
    assert "Only a moderator" in (await live.ask("unwatch", visitor)).text


async def test_a_typed_query_is_unescaped_and_a_mistyped_command_gets_a_hint(live):
    await live.say(live.ada, "why is R&D slow?")
    assert "1 conversation about “R&D”" in (await live.ask("search", query="R&D")).text
    assert "/unbraid list" in (await live.ask("lsit")).text


async def test_a_failed_connection_is_retried_with_a_fresh_url(stopped, chat, monkeypatch):
    monkeypatch.setattr(app, "PING_SECONDS", 0.3)
    chat.broken["socket"] = 1
    async with stopped.running() as live:
        assert await live.connection.is_up()
    assert chat.calls["apps.connections.open"] >= 2


async def test_history_by_many_people_takes_their_names_from_the_member_list(stopped, chat):
    names = [f"Member {number}" for number in range(250)]
    for name in names:
        await stopped.say(chat.person(name), "hello")
    async with stopped.running() as live:
        await live.watch(history="1d")
        assert [each.message.name for each in await live.stored()] == names
    assert chat.calls["users.list"] == 2
    assert chat.calls["users.info"] < 5
