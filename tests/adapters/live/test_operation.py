"""`unbraid run`, `unbraid doctor` and the health endpoint."""

import asyncio
import json
import sqlite3
from contextlib import closing

import aiohttp
import pytest
from typer.testing import CliRunner

from adapters.cli import app
from adapters.live.doctor import examine
from adapters.slack.manifest import manifest
from disentangler import UnbraidError
from tests.standins.discord import Discord
from tests.standins.process import free_port, start, unbraid_run
from tests.standins.slack import Slack


async def problems(live, environment=None):
    findings = [finding async for finding in examine(live.config(), environment or live.chat.environment)]
    return [finding.text for finding in findings if not finding.ok]


async def test_one_process_serves_both_platforms_and_stops_cleanly_with_a_quiet_log(tmp_path):
    async with Discord() as discord, Slack() as slack:
        rooms = {chat: chat.room("general") for chat in (discord, slack)}
        async with unbraid_run(tmp_path, [discord, slack]) as bot:
            for chat, room in rooms.items():
                moderator = chat.person("Mo", moderator=True)
                await chat.command(room, moderator, "watch")
                await chat.say(room, moderator, "is the zebra confidential?")
                await chat.command(room, moderator, "search", query="zebra")
            assert await bot.terminate() == 0
    with closing(sqlite3.connect(bot.database)) as database:
        assert database.execute("SELECT count(*) FROM messages").fetchone() == (2,)
    log = bot.log.read_text()
    assert [line.split()[2] for line in log.splitlines()] == ["INFO"] * 3
    assert not any(secret in log for secret in ("zebra", "for-tests"))


@pytest.mark.parametrize(
    ("content", "line"), [("", "No token is set"), ("[[", "config.toml"), (None, "No such file")]
)
async def test_a_missing_token_or_unreadable_config_gives_one_line(tmp_path, content, line):
    if content is not None:
        (tmp_path / "config.toml").write_text(content)
    process = await start("run", tmp_path / "config.toml", {}, stderr=asyncio.subprocess.PIPE)
    (error,) = (await process.communicate())[1].decode().splitlines()
    assert line in error
    assert process.returncode == 1


async def test_each_refused_token_is_named_by_run_and_by_doctor(stopped, chat, caplog):
    for variable in chat.environment:
        environment = chat.environment | {variable: "mistyped"}
        with pytest.raises(UnbraidError, match=variable):
            await stopped.refusal(environment)
        (problem,) = await problems(stopped, environment)
        assert variable in problem
    assert caplog.records == []


async def test_an_unreachable_platform_names_the_setting(stopped, chat):
    chat.address = f"127.0.0.1:{free_port()}"
    with pytest.raises(UnbraidError, match=f"{chat.name}.api_url"):
        await stopped.refusal()


async def test_a_busy_health_port_names_the_setting(stopped, chat):
    with pytest.raises(UnbraidError, match=r"health\.port"):
        await stopped.refusal(port=int(chat.address.split(":")[1]))


async def test_health_and_metrics_follow_the_bot(stopped, chat):
    port = free_port()
    async with stopped.running(port) as live, aiohttp.ClientSession(f"http://127.0.0.1:{port}") as session:
        await live.watch()
        await live.say(live.ada, "hello")
        await live.settle()
        lines = (await (await session.get("/metrics")).text()).splitlines()
        assert f'unbraid_connected{{platform="{chat.name}"}} 1' in lines
        assert {"# TYPE unbraid_messages_stored_total counter", "unbraid_messages_stored_total 1"} < set(
            lines
        )
        assert all(line.split()[1].isdecimal() for line in lines if not line.startswith("#"))
        assert (await session.get("/health")).status == 200
        live.bot.pipeline.problem = "The disk is full."
        response = await session.get("/health")
        assert (response.status, (await response.json())["problem"]) == (503, "The disk is full.")


async def test_doctor_passes_a_sound_setup_and_creates_nothing(stopped):
    assert await problems(stopped) == []
    assert not stopped.path.exists()


async def test_doctor_names_each_missing_permission_or_scope(live, chat):
    assert await problems(live) == []
    if chat.name == "discord":
        live.room.denied = {"add_reactions", "embed_links"}
        expected = ["in #general in Server 1 the bot lacks Add Reactions, Embed Links"]
    else:
        live.room.denied = {"membership"}
        chat.scopes -= {"reactions:write", "users:read"}
        expected = ["scope reactions:write", "scope users:read", "cannot read #general. Invite the bot"]
    assert all(part in problem for part, problem in zip(expected, await problems(live), strict=True))


@pytest.mark.parametrize("platform", [Discord])
async def test_doctor_notices_the_missing_intent_and_blank_messages(live, chat):
    for _ in range(3):
        await live.say(live.ada, "hello")
    chat.content_intent = False
    intent, blank = await problems(live)
    assert "intent is off" in intent
    assert "arrive without text" in blank


def test_doctor_goes_on_past_a_damaged_database_and_fails(tmp_path):
    (tmp_path / "bot.db").write_text("not a database" * 100)
    (config := tmp_path / "config.toml").write_text('database = "bot.db"\nmodel = "gap"')
    no_tokens = dict.fromkeys(("DISCORD_TOKEN", "SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"))
    result = CliRunner().invoke(app, ["doctor", "--config", str(config)], env=no_tokens)
    model, database, tokens = result.stdout.splitlines()
    assert (model.split()[0], database.split()[0], tokens.split()[0]) == ("ok", "problem", "problem")
    assert "bot.db" in database
    assert result.exit_code == 1


def test_the_manifest_is_printed_as_json():
    assert json.loads(CliRunner().invoke(app, ["slack-manifest"]).stdout) == manifest()
