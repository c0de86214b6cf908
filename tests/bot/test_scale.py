from msgspec.structs import replace

from benchmarks.chat import labelled_chat
from bot.commands import browsing, searching, stats
from bot.commands.dispatch import HANDLERS
from bot.replay import replay
from tests.bot.world import GENERAL, World


async def steps_by_command(folder, count):
    """How many hundreds of SQLite's instructions each command takes, which no load on the machine changes."""
    said = [
        replace(
            message,
            author=f"{message.author}/{at // 100}",
            reply_to=f"no{parent}" if parent == message.id else parent,
        )
        for at, (message, _, parent) in enumerate(labelled_chat(count, pace=900))
    ]
    steps, taken = [], {}
    async with World(folder) as world:
        await world.start()
        await replay(world.bot, GENERAL, said)
        world.now = said[-1].timestamp
        database = world.bot.pipeline.database
        for use in (database.read, database.write):
            await use(lambda db: db.set_progress_handler(lambda: steps.append(1), 100))
        for command in HANDLERS:
            steps.clear()
            await world.ask(
                command,
                said[50].author,
                message=said[50].id,
                query="the error",
                confirm="yes",
                into=1,
                title="x",
            )
            taken[command] = len(steps)
    return taken


async def test_no_command_does_more_work_in_a_longer_channel(tmp_path, monkeypatch):
    for module, bound in ((browsing, "SCANNED"), (stats, "MESSAGES"), (searching, "MATCHES")):
        monkeypatch.setattr(module, bound, 20)
    short, long = [await steps_by_command(tmp_path / str(count), count) for count in (800, 6400)]
    assert {command for command in HANDLERS if long[command] > 2 * short[command] + 30} == set()
