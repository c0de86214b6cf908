"""What holds through the whole pipeline, whatever the model decides."""

import asyncio
import random
import tempfile
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from bot import engines
from bot.events import Posted
from bot.platform import PlatformError, RateLimitedError
from bot.states import state_of
from disentangler import MODEL_NAMES, Disentangler, predict
from storage import channels, conversations, messages
from storage.database import snapshot
from storage.records import DAWN
from tests.bot.world import APART, GENERAL, SECRET, START, World
from tests.disentangler.test_invariants import model_of, stream

every_model = pytest.mark.parametrize("name", MODEL_NAMES)
seeds = st.integers(0, 10_000)


def in_a_world(scenario, model="gap"):
    async def run(folder):
        async with World(folder) as world:
            world.now = START - timedelta(days=1)
            await world.start(model=model)
            await world.ask("watch")
            await scenario(world)

    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(run(Path(folder)))


def thread_of(message):
    return f"thread of {message.reply_to}" if message.threaded else None


@every_model
@settings(max_examples=2)
@given(seed=seeds)
def test_live_equals_batch_however_events_are_grouped_and_repeated(name, seed):
    model, rng = model_of(name), random.Random(seed)
    said, other = stream(seed, 200), stream(seed + 1, 200)

    async def scenario(world):
        await world.ask("watch", here=SECRET)
        for place, (message, elsewhere) in enumerate(zip(said, other, strict=True)):
            world.post(message, GENERAL, thread_of(message))
            world.post(elsewhere, SECRET, thread_of(elsewhere))
            if rng.random() < 0.1:
                world.deliver(Posted(GENERAL, said[rng.randint(0, place)]))
            if rng.random() < 0.2:
                await world.bot.drain()
        assert await world.stored() == list(predict(model, said))
        assert await world.stored(SECRET) == list(predict(model, other))

    in_a_world(scenario, name)


@every_model
@settings(max_examples=2)
@given(seed=seeds)
def test_restarts_outages_and_rate_limits_change_nothing(name, seed):
    model, rng = model_of(name), random.Random(seed)
    said = stream(seed, model.history + 150)
    cuts = {rng.randrange(len(said)), *rng.sample(range(len(said) - 100, len(said)), 3)}

    async def scenario(world):
        for place, message in enumerate(said):
            world.post(message, GENERAL, thread_of(message))
            if place in cuts and world.online:
                await world.stop() if rng.random() < 0.6 else world.disconnect()
            elif not world.online and rng.random() < 0.1:
                world.chat.failures["history"] = [RateLimitedError(0), PlatformError("502")]
                await world.start()
        await world.start()
        assert await world.stored() == list(predict(model, said))

    in_a_world(scenario, name)


def test_a_channel_whose_state_was_evicted_carries_on_the_same(monkeypatch):
    monkeypatch.setattr(engines, "KEPT", 1)
    said = stream(5, 40)

    async def scenario(world):
        await world.ask("watch", here=SECRET)
        for message in said:
            world.post(message, GENERAL)
            world.post(message, SECRET)
            await world.bot.drain()
        assert await world.stored() == list(predict(model_of("classic"), said))

    in_a_world(scenario, "classic")


@settings(max_examples=3)
@given(seed=seeds)
def test_messages_that_follow_edits_and_deletions_are_placed_as_after_a_restart(seed):
    model, rng, said = model_of("standard"), random.Random(seed), stream(seed, 400)

    async def scenario(world):
        for message in said[:380]:
            world.post(message, GENERAL, thread_of(message))
        for message in said[380:]:
            before = await world.stored()
            changed = before.pop(at := rng.randrange(-10, -1))
            if rng.random() < 0.5:
                world.delete(changed[0].id)
            else:
                world.edit(changed[0].id, message.text)
                before.insert(at + 1, (replace(changed[0], text=message.text), changed[1]))
            # The next message comes before, during or after the rebuilding.
            await asyncio.sleep(rng.choice([0, 0.005, 0.05]))
            world.post(message := replace(message, reply_to=None, threaded=False))
            fresh = Disentangler(model, [(old, found.conversation) for old, found in before]).assign(message)
            _, found = (await world.stored())[-1]
            assert (found.parent, found.confidence) == (fresh.parent, fresh.confidence)

    in_a_world(scenario, "standard")


@settings(max_examples=15)
@given(seed=seeds)
def test_conversations_stay_true_to_their_messages_through_any_changes(seed):
    rng = random.Random(seed)

    async def scenario(world):
        ids = [world.say("ann", "how do I start?")]
        for _ in range(80):
            id, number, who = rng.choice(ids), rng.randint(1, 8), rng.choice(["ann", "bob", "mod"])
            alive = id in world.chat.posts[GENERAL.id]
            step = rng.choice("sssrrodemmpgguuu")
            if step in "sr":
                text = rng.choice(["why?", "like so", "thanks"])
                ids.append(
                    world.say(who, text, rng.choice([5, 5, APART]), reply_to=id if step == "r" else None)
                )
            elif step == "o":
                ids.append(world.open(who, "something else"))
            elif step in "de" and alive:
                world.delete(id) if step == "d" else world.edit(id, "changed?")
            elif step in "mpgu":
                command = {"m": "move", "p": "split", "g": "merge", "u": "undo"}[step]
                reply = await world.ask(command, who, message=id, into=rng.choice([number, "new"]))
                assert "went wrong" not in reply.note
        await world.bot.drain()
        assert world.bot.metrics()["unbraid_events_failed_total"] == 0
        with snapshot(world.path) as db:
            channel = channels.find(db, GENERAL)
            stored = messages.after(db, channel.key, DAWN)
            assert [each.message.id for each in stored] == list(world.chat.posts[GENERAL.id])
            assert channel.size == len(stored)
            for number in range(1, channel.last_conversation + 1):
                own = [each.message for each in stored if each.assignment.conversation == number]
                found = conversations.find(db, channel.key, number)
                assert found.size == len(own)
                assert conversations.follow(db, channel.key, number)
                if own:
                    assert (found.started, found.latest) == (own[0].timestamp, own[-1].timestamp)
                    assert (found.state, found.merged_into) == (state_of(own), None)

    in_a_world(scenario)
