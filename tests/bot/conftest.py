import pytest

from bot import backfill, pipeline
from tests.bot.world import World


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(backfill, "RETRY_SECONDS", (0, 0, 0))
    monkeypatch.setattr(pipeline, "RETRY_SECONDS", 0)


@pytest.fixture
async def world(tmp_path):
    """A running bot that watches GENERAL."""
    async with World(tmp_path) as world:
        await world.start()
        await world.ask("watch")
        yield world
