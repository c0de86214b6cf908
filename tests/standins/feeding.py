"""Has a stand-in's members type out a chat."""

from datetime import timedelta

from cachetools import FIFOCache
from msgspec.structs import replace


class Feeder:
    def __init__(self, chat, room, shift=timedelta(), people=None):
        """`people` maps the chat's authors to members, and may be shared by several rooms."""
        self.chat, self.room, self.shift = chat, room, shift
        self.people = {} if people is None else people
        self._ids = FIFOCache(2000)

    def holds(self, id):
        """Whether the chat's message with this id is still there to be replied to."""
        return self._ids.get(id) in self.room.posts

    async def say(self, message):
        """Returns the message as the bot ought to understand it, worked out without the adapter."""
        if message.author not in self.people:
            self.people[message.author] = self.chat.person(message.display_name)
        person, markup = self.people[message.author], self.chat.escaped(message.text)
        mentioned = [self.people[author] for author in message.mentions]
        for other in mentioned:
            markup = markup.replace(self.chat.escaped(f"@{other.name}"), self.chat.mention(other))
        at, parent = message.timestamp + self.shift, self._ids.get(message.reply_to, message.reply_to)
        files = self.chat.files(message.attachments) if message.attachments else {}
        id = self._ids[message.id] = await self.chat.say(self.room, person, markup, at, parent, **files)
        reply_to = self.room.posts[id].reply_to
        return replace(
            message,
            id=id,
            author=person.id,
            name=person.name,
            timestamp=at,
            reply_to=reply_to,
            mentions=tuple(other.id for other in mentioned),
            threaded=self.chat.name == "slack" and reply_to is not None,
        )
