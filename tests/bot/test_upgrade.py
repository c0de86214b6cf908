"""A database written by each released format opens whole. The fixtures are never made again."""

import gzip
from datetime import timedelta
from pathlib import Path

import pytest
from msgspec.structs import replace

from bot.app import Bot
from bot.events import Posted
from storage.migrations import MIGRATIONS
from tests.bot.world import GENERAL, START, World, headings, words


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
async def test_an_old_database_keeps_its_messages_corrections_and_opt_outs(tmp_path, version):
    world = World(tmp_path)
    fixture = Path(__file__).parent / "fixtures" / f"version-{version}.db.gz"
    world.path.write_bytes(gzip.decompress(fixture.read_bytes()))
    world.now = START + timedelta(days=1)
    async with Bot.open(world.config, lambda: world.now) as world.bot:
        world.bot.attach(world.chat)
        world.bot.connected("discord", missed=False)
        assert await world.numbers() == [1, 1, 2, 1, 3]
        found = await world.ask("search", query="certificate")
        assert headings(found) == ["🔴 #1 Renewing TLS"]
        assert "resolved · Ann, bob, eve" in words(found)
        assert all([(await world.ask("search", query=query)).entries for query in ("连接", "cafe")])
        assert "already" in (await world.ask("thread", conversation=1)).title
        await world.ask("tagging", mode="off")
        await world.ask("undo")
        for id, author in (("4", "dee"), ("7", "gus"), ("8", "hal")):
            world.bot.submit(Posted(GENERAL, replace(world.write(author, "new"), id=id)))
        await world.bot.drain()
        assert await world.numbers() == [1, 1, 2, 1, 2, 4]
