"""Continue in a thread: a preview, then a native thread that opens with a digest."""

from bot.commands.cards import Card, name, quoted_words
from bot.commands.context import Ask, View
from bot.commands.rights import require_starter
from bot.platform import Address
from bot.replies import Button, Entry, Reply, Text
from bot.times import counted
from disentangler import UnbraidError
from storage import conversations


async def thread(ask: Ask) -> Reply:
    if (platform := ask.platform) is None:
        raise UnbraidError("Threads can be started only from the chat itself.")
    if not ask.get("confirm"):
        return await ask.read(lambda view: _existing(view) or _preview(view))
    async with ask.services.threading:
        if existing := await ask.read(_existing):
            return existing
        address, title, opening = await ask.read(_plan)
        await platform.start_thread(address, title, opening)
        await ask.write(lambda view, _: conversations.add_thread(view.db, view.key, address.message))
    return _pointer("The thread is open", platform.link(address))


def _existing(view: View) -> Reply | None:
    conversation = view.conversation()
    require_starter(view.ask, conversation)
    first = Card(view, conversation).excerpt[0]
    id = first.thread or conversations.thread(view.db, view.key, conversation.number)
    if id is None or view.ask.platform is None:
        return None
    link = view.link(first) if first.thread else view.ask.platform.link(Address(view.stored.channel, id))
    return _pointer("This conversation has a thread already", link)


def _plan(view: View) -> tuple[Address, str, Reply]:
    card = Card(view, view.conversation())
    links = {stored.message.id: view.link(stored) for stored in card.excerpt}
    entries = [
        Entry((Text(name(message), bold=True, url=links[message.id]),), ((Text(quoted_words(message)),),))
        for message in card.digest.messages
    ]
    size = counted(card.conversation.size, "message")
    note = f"Picked by Unbraid from {size} in the channel, where the originals stay. Carry on here."
    return view.address(card.excerpt[0]), card.title, Reply(card.title, tuple(entries), note)


def _preview(view: View) -> Reply:
    _, _, opening = _plan(view)
    confirm = view.ask.next("thread", conversation=view.conversation().number, confirm="yes")
    return Reply(
        f"Preview: {opening.title}",
        opening.entries,
        "Unbraid will post this, for everyone to see, in a thread on the first message. The originals stay.",
        (Button("Start the thread", confirm),),
    )


def _pointer(title: str, link: str | None) -> Reply:
    return Reply(title, (Entry((Text("Go to the thread", url=link),)),))
