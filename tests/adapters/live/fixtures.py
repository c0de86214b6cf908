"""Fixtures for a stand-in with the bot on it. Each test package chooses the `platform`."""

import asyncio
import os

import pytest

from adapters.discord.client import DiscordConnection
from benchmarks.chat import START
from tests.adapters.live.harness import Live


@pytest.fixture
async def chat(platform, monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    # discord.py waits five seconds before every login but the first.
    monkeypatch.setattr(DiscordConnection, "before_identify_hook", lambda *_, **__: asyncio.sleep(0))
    async with platform() as chat:
        chat.time = START
        yield chat


@pytest.fixture
def stopped(chat, tmp_path):
    return Live(chat, tmp_path)


@pytest.fixture
async def live(stopped):
    async with stopped.running():
        await stopped.watch()
        yield stopped
