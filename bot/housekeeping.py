"""Retention, and clearing away the last traces of erased text."""

from datetime import datetime
from sqlite3 import Connection

from bot.events import Channel
from bot.ledger import CHUNK, Effects
from bot.pipeline import Pipeline
from bot.sorter import Sorter
from storage import channels, conversations, messages, search, texts
from storage.records import DAWN


async def tidy(pipeline: Pipeline) -> None:
    """In short transactions, so that messages are stored in between."""
    database, cutoff = pipeline.database, pipeline.sorter.cutoff()
    if cutoff > DAWN:
        for stored in await database.read(channels.all_channels):
            while await pipeline.write(_expire, pipeline.sorter, stored.channel, cutoff):
                pass
        await database.write(_drop_remains, cutoff)
    first = True
    while await database.write(search.scrub, first):
        first, pipeline.needs_checkpoint = False, True
    await checkpoint(pipeline)


def checkpoint_now(pipeline: Pipeline) -> None:
    """Without waiting for it, as the disk takes longer than most erasures."""
    pipeline.tasks.start(checkpoint(pipeline))


async def checkpoint(pipeline: Pipeline) -> None:
    if pipeline.needs_checkpoint:
        pipeline.needs_checkpoint = done = False
        try:
            await pipeline.database.flush()
            done = await pipeline.database.checkpoint()
        finally:
            pipeline.needs_checkpoint |= not done


def _expire(db: Connection, effects: Effects, sorter: Sorter, channel: Channel, cutoff: datetime) -> bool:
    stored = channels.find(db, channel)
    if stored is None or not (doomed := messages.up_to(db, stored.key, cutoff, CHUNK)):
        return False
    with sorter.ledger(db, stored, effects) as ledger:
        ledger.erase(doomed)
    return True


def _drop_remains(db: Connection, cutoff: datetime) -> None:
    messages.drop_tombstones(db, cutoff)
    conversations.drop_empty(db, cutoff)
    texts.release(db)
