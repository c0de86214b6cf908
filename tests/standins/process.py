"""The real `unbraid` process, pointed at stand-ins."""

import asyncio
import os
import socket
import sys
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp

from tests.standins.base import PATIENCE


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def write_config(folder, chats, model, port, settings):
    lines = ['database = "bot.db"', f'model = "{model}"', 'log_level = "debug"', f"health.port = {port}"]
    lines += settings
    for chat in chats:
        lines += [f'{chat.name}.{key} = "{url}"' for key, url in chat.addresses.items()]
    (path := folder / "config.toml").write_text("\n".join(lines))
    return path


async def start(command, config, tokens, **streams):
    """No token or proxy of the machine's own gets through."""
    inherited = {k: v for k, v in os.environ.items() if not k.upper().endswith(("_TOKEN", "_PROXY"))}
    main = "from adapters.cli import main; main()"
    arguments = (sys.executable, "-c", main, command, "--config", str(config))
    return await asyncio.create_subprocess_exec(*arguments, env=inherited | tokens, **streams)


@dataclass
class Running:
    process: asyncio.subprocess.Process
    database: Path
    log: Path
    session: aiohttp.ClientSession

    async def metrics(self):
        async with self.session.get("/metrics") as response:
            lines = (await response.text()).splitlines()
        return {name: float(value) for name, value in (line.split() for line in lines if line[0] != "#")}

    async def settle(self, *lobbies):
        """Wait until it has read what the stand-ins sent, given a (chat, room, person) on each."""
        for chat, room, person in lobbies:
            await chat.command(room, person, "help")
        while (await self.metrics())["unbraid_events_waiting"]:  # noqa: ASYNC110
            await asyncio.sleep(0.01)

    async def terminate(self):
        self.process.terminate()
        return await asyncio.wait_for(self.process.wait(), PATIENCE)


@asynccontextmanager
async def unbraid_run(folder, chats, model="gap", settings=()):
    port, log = free_port(), folder / "bot.log"
    tokens = {name: token for chat in chats for name, token in chat.environment.items()}
    with log.open("a") as stream:
        process = await start(
            "run", write_config(folder, chats, model, port, settings), tokens, stderr=stream
        )
    try:
        async with aiohttp.ClientSession(f"http://127.0.0.1:{port}") as session:
            for chat in chats:
                await chat.connected()
            yield Running(process, folder / "bot.db", log, session)
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
