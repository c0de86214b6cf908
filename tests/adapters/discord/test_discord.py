"""What is particular to Discord."""

import asyncio
from datetime import timedelta

import pytest

from adapters.discord.api import INTENTS, invite_link
from disentangler import UnbraidError
from tests.standins.base import PATIENCE, Post


async def refreshed(live):
    """Let the bot learn of rooms and people added since it connected."""
    await live.chat.reconnect(resume=False)
    await live.settle()


def test_it_asks_for_three_intents_and_seven_permissions():
    assert {name for name, wanted in INTENTS if wanted} == {"guilds", "guild_messages", "message_content"}
    assert "permissions=309237730368" in invite_link(42)
    assert "scope=bot+applications.commands" in invite_link(42)


async def test_commands_are_registered_once_for_servers_only(live, chat):
    await refreshed(live)
    assert chat.calls["register"] == 1
    assert [command["type"] for command in chat.commands] == [1, 3, 3, 3, 3, 3]
    assert all(command["contexts"] == [0] for command in chat.commands)


async def test_a_missing_intent_names_the_portal_setting(stopped, chat):
    chat.content_intent = False
    with pytest.raises(UnbraidError, match="Privileged Gateway Intents"):
        await stopped.refusal()


async def test_notices_and_command_responses_are_not_conversation(live):
    first = await live.say(live.ada, "hello")
    reference = {"message_id": first, "channel_id": live.room.id}
    for kind in (6, 7, 18, 20, 21, 23):
        await live.say(live.bo, "a notice", type=kind, message_reference=reference)
    assert await live.texts() == ["hello"]


async def test_a_forward_has_its_snapshots_text_and_is_no_reply(live):
    first = await live.say(live.ada, "hello")
    snapshot = {"type": 0, "content": "forwarded words", "embeds": [], "attachments": []}
    snapshot |= {"timestamp": live.chat.now().isoformat(), "edited_timestamp": None}
    reference = {"type": 1, "message_id": first, "channel_id": live.room.id}
    await live.say(live.bo, "", message_reference=reference, message_snapshots=[{"message": snapshot}])
    forward = (await live.stored())[1].message
    assert (forward.text, forward.reply_to) == ("forwarded words", None)


async def test_a_reply_to_a_deleted_message_still_joins_its_conversation(live, chat):
    first = await live.say(live.ada, "question")
    await live.say(live.bo, "answer")
    await chat.delete(live.room, first)
    await live.say(live.bo, "new topic", at=chat.time + timedelta(hours=1))
    await live.say(live.ada, "about that", reply_to=first, referenced_message=None)
    assert await live.conversations() == [1, 2, 1]


async def test_mentions_read_as_names_but_a_private_channel_keeps_its_name(live, chat):
    staff, help = chat.room("staff", members=[live.moderator]), chat.room("help")
    await refreshed(live)
    await live.say(
        live.ada, f"<@{live.bo.id}> <#{help.id}> <#{staff.id}> <:wave:123> <@&1>", mention_roles=["1"]
    )
    assert await live.texts() == ["@Bo #help #private :wave: @moderators"]


async def test_starting_a_thread_is_no_edit_and_deleting_it_erases_its_messages(live, chat):
    first = await live.say(live.ada, "hello")
    thread = await chat.thread(live.room, first)
    await live.say(live.bo, "inside", thread)
    assert await live.conversations() == [1, 1]
    assert live.bot.metrics()["unbraid_messages_edited_total"] == 0
    assert f"{thread.id}/" in (await live.ask("show", room=thread, conversation=1)).text
    await chat.delete_room(thread)
    assert await live.texts() == ["hello"]


async def test_an_archived_thread_is_read_back_and_its_deletions_are_placed(stopped, chat):
    async with stopped.running() as live:
        await live.watch()
    thread = await chat.thread(live.room, await live.say(live.ada, "hello"))
    inside = [await live.say(live.bo, text, thread) for text in ("one", "two")]
    thread.archived = True
    async with stopped.running():
        assert await live.texts() == ["hello", "one", "two"]
        await chat.delete(thread, inside[0])
        assert await live.texts() == ["hello", "two"]


async def test_a_forum_is_watched_from_a_post_and_each_post_is_a_conversation(stopped, chat):
    stopped.room.forum = True
    posts = [await chat.thread(stopped.room) for _ in range(2)]
    for post in posts:
        post.posts[post.id] = Post(post.id, stopped.ada, "opening", chat.now())
    for post in posts:
        await stopped.say(stopped.bo, "reply", post)
    async with stopped.running() as live:
        await live.watch(posts[0], history="1d")
        assert await live.conversations() == [1, 2, 1, 2]


async def test_an_existing_thread_is_used_for_the_digest(live, chat):
    first = await live.say(live.ada, "how do I build this?")
    await chat.thread(live.room, first)
    await chat.click(await live.ask("thread", conversation=1), "Start the thread")
    assert [thread for _, thread, _ in chat.published] == [first]


async def test_a_private_thread_stays_out_of_its_channel_and_answers_only_its_members(live, chat):
    thread = await chat.thread(live.room, members={live.moderator, live.ada})
    await live.say(live.ada, "not stored", thread)
    await live.watch(thread)
    await live.say(live.ada, "is the zebra secret?", thread)
    assert (await live.texts(), await live.texts(thread)) == ([], ["is the zebra secret?"])
    assert "zebra" in (await live.ask("list", live.ada, channel=thread.id)).text
    assert "cannot read" in (await live.ask("list", live.bo, channel=thread.id)).text
    assert await chat.complete(thread, live.bo, "show", conversation="") == []
    await chat.delete_room(thread)
    assert await live.texts(thread) == []


async def test_a_private_thread_is_read_back_when_the_bot_is_added_again(live, chat):
    thread = await chat.thread(live.room, members={live.moderator, live.ada})
    await live.watch(thread)
    chat.online = False
    await live.say(live.ada, "unseen", thread)
    chat.online = True
    added = [{"id": thread.id, "user_id": chat.me.id, "join_timestamp": chat.now().isoformat(), "flags": 0}]
    update = {"id": thread.id, "guild_id": chat.space, "member_count": 3, "added_members": added}
    await chat.dispatch(chat.space, "THREAD_MEMBERS_UPDATE", update)
    assert await live.texts(thread) == ["unseen"]


async def test_autocomplete_offers_at_most_25_and_nothing_without_history_permission(live, chat):
    for number in range(30):
        await live.say(live.ada, f"topic{number} {'long ' * 50}", at=chat.time + timedelta(hours=1))
    await live.settle()
    assert len(await chat.complete(live.room, live.bo, "show", conversation="")) == 25
    found = await chat.complete(live.room, live.bo, "show", conversation="topic17")
    assert [choice["value"] for choice in found] == ["18"]
    assert await chat.complete(live.room, chat.person("Guest", guest=True), "show", conversation="") == []


async def test_without_history_permission_nothing_is_taken_for_deleted(live, chat):
    await live.say(live.ada, "hello")
    await chat.deny(live.room, "read_message_history")
    await refreshed(live)
    assert await live.texts() == ["hello"]
    assert "Give the bot Read Message History" in (await live.ask("status", live.moderator)).text


async def test_a_hidden_channel_cannot_be_watched_and_is_read_back_once_it_is_shown(live, chat):
    await chat.deny(live.room, "view_channel")
    assert "Give the bot View Channel" in (await live.watch()).text
    chat.online = False
    await live.say(live.ada, "unseen")
    chat.online = True
    await chat.deny(live.room)
    assert await live.texts() == ["unseen"]


@pytest.mark.parametrize(
    ("role", "roles", "read"),
    [("everyone", None, True), ("1", None, False), (None, ["1"], True), (None, [], False)],
    ids=["its role changes", "another role changes", "it gets a role", "it gets a nickname"],
)
async def test_history_is_read_back_when_a_role_may_have_let_the_bot_in_again(live, chat, role, roles, read):
    chat.online = False
    await live.say(live.ada, "unseen")
    chat.online = True
    if role:
        changed = {"id": role if role == "1" else chat.space, "name": role, "permissions": "8"}
        await chat.dispatch(chat.space, "GUILD_ROLE_UPDATE", {"guild_id": chat.space, "role": changed})
    else:
        changed = chat.member(chat.me) | {"user": chat.user(chat.me), "roles": roles, "nick": "Braid"}
        await chat.dispatch(chat.space, "GUILD_MEMBER_UPDATE", changed | {"guild_id": chat.space})
    assert await live.texts() == ["unseen"] * read


async def test_a_denied_reaction_stops_tagging_there_but_a_members_block_does_not(live, chat):
    await live.ask("tagging", live.moderator, mode="all")
    chat.reactions[live.room.id, await live.say(live.ada, "I blocked the bot")].add("blocked")
    await live.settle()
    await chat.deny(live.room, "add_reactions")
    for _ in range(5):
        await live.say(live.bo, "more")
    assert len(await live.stored()) == 6
    assert chat.calls["react"] == 2
    assert "Give the bot Add Reactions" in (await live.ask("status", live.moderator)).text


async def test_an_outage_erases_nothing_and_is_read_back(live, chat):
    await live.say(live.ada, "before")
    await chat.dispatch(chat.space, "GUILD_DELETE", {"id": chat.space, "unavailable": True})
    chat.online = False
    await live.say(live.ada, "during")
    chat.online = True
    await chat.dispatch(chat.space, "GUILD_CREATE", chat.guild_payload(chat.space))
    assert await live.texts() == ["before", "during"]


async def test_a_resume_reads_no_history(live, chat):
    before = chat.calls["history"]
    await chat.reconnect()
    await live.say(live.ada, "hello")
    assert await live.texts() == ["hello"]
    assert chat.calls["history"] == before


async def test_servers_on_two_shards_are_both_served_and_never_see_each_other(stopped, chat):
    chat.shards = 2
    theirs = chat.room("theirs", space=chat.guild())
    async with stopped.running() as live:
        await live.watch()
        await live.watch(theirs)
        await live.say(live.ada, "ours")
        await live.say(live.ada, "theirs", theirs)
        assert (await live.texts(), await live.texts(theirs)) == (["ours"], ["theirs"])
        assert "cannot read" in (await live.ask("list", live.moderator, channel=theirs.id)).text
        assert await live.connection.is_up()


@pytest.mark.parametrize(("application", "left"), [("42", []), ("43", ["hello"])])
async def test_a_server_left_while_off_is_erased_but_not_under_another_token(
    stopped, chat, application, left
):
    chat.room("other", space=chat.guild())
    async with stopped.running() as live:
        await live.connection.on_shard_ready(0)  # discord.py would wait two seconds for more servers.
        await live.watch()
        await live.say(live.ada, "hello")
        await live.settle()
    chat.guilds.remove(chat.space)
    chat.application = application
    async with stopped.running():
        await live.connection.on_shard_ready(0)
        assert await live.texts() == left


async def test_a_button_from_before_a_restart_says_that_it_has_expired(stopped, chat):
    async with stopped.running() as live:
        question = await live.ask("forget")
    async with stopped.running():
        assert "expired" in (await chat.click(question, "Erase my messages")).text


async def test_a_command_is_deferred_privately_before_any_work(live, chat, monkeypatch):
    run, seen = live.bot.run, []

    async def watched_run(request):
        seen.extend(response for responses in chat.responses.values() for response in responses)
        return await run(request)

    monkeypatch.setattr(live.bot, "run", watched_run)
    await chat.command(live.room, live.ada, "list")
    assert seen == [{"type": 5, "data": {"flags": 64}}]


async def test_a_private_thread_without_the_bot_blames_the_bot_and_not_the_moderator(live, chat):
    thread = await chat.thread(live.room, members={live.moderator})
    thread.denied.add("membership")
    assert "Give the bot" in (await live.watch(thread)).text
    assert "cannot read" in (await live.ask("list", live.moderator, channel=thread.id)).text


async def test_the_bot_stops_while_a_shard_is_reconnecting(stopped, chat):
    waiting = asyncio.Event()

    async def never_identify(*_, **__):
        waiting.set()
        await asyncio.Future()

    async with asyncio.timeout(PATIENCE), stopped.running() as live:
        live.connection.before_identify_hook = never_identify
        await chat.sessions.pop(0).socket.send_json({"op": 9, "d": False})
        await waiting.wait()
        assert not await live.connection.is_up()
    assert live.connection.is_closed()
