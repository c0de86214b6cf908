"""A stand-in for Discord, driven as its members would drive it."""

from tests.standins.base import Answer, Post
from tests.standins.discord_gateway import TOKEN
from tests.standins.discord_rest import DiscordRest, embed_texts


class Discord(DiscordRest):
    name = "discord"

    @property
    def environment(self):
        return {"DISCORD_TOKEN": TOKEN}

    def mention(self, person):
        return f"<@{person.id}>"

    def escaped(self, text):
        return text

    def files(self, count):
        return {
            "attachments": [{"id": "1", "size": 1, "filename": "a.png", "url": "", "proxy_url": ""}] * count
        }

    async def say(self, room, person, text, at=None, reply_to=None, **extra):
        at = self._written(at)
        post = Post(self._snowflake(at), person, text, at, reply_to, extra or None)
        room.posts[post.id] = post
        await self.dispatch(room.space, "MESSAGE_CREATE", self.message(room, post))
        return post.id

    async def edit(self, room, post, text):
        room.posts[post].text = text
        edited = {"edited_timestamp": self._written(None).isoformat()}
        await self.dispatch(room.space, "MESSAGE_UPDATE", self.message(room, room.posts[post]) | edited)

    async def delete(self, room, *posts):
        for post in posts:
            del room.posts[post]
        data = {"channel_id": room.id, "guild_id": room.space}
        if len(posts) == 1:
            await self.dispatch(room.space, "MESSAGE_DELETE", data | {"id": posts[0]})
        else:
            await self.dispatch(room.space, "MESSAGE_DELETE_BULK", data | {"ids": posts})

    async def delete_room(self, room):
        del self.rooms[room.id]
        await self.dispatch(
            room.space, "THREAD_DELETE" if room.parent else "CHANNEL_DELETE", self.channel(room)
        )

    async def deny(self, room, *permissions):
        room.denied = set(permissions)
        await self.dispatch(room.space, "CHANNEL_UPDATE", self.channel(room))

    async def remove_bot(self):
        self.guilds.remove(self.space)
        await self.dispatch(self.space, "GUILD_DELETE", {"id": self.space})

    async def command(self, room, person, name, **arguments):
        return await self._ask(room, person, 2, self._slash(name, arguments))

    async def complete(self, room, person, name, **typed):
        response = await self._interact(room, person, 4, self._slash(name, typed, focused=True))
        return response["data"]["choices"]

    async def shortcut(self, room, person, label, post):
        (_,) = (command for command in self.commands if (command["type"], command["name"]) == (3, label))
        resolved = {"messages": {post: self.message(room, room.posts[post], live=False)}}
        data = {"id": "1", "type": 3, "name": label, "target_id": post, "resolved": resolved}
        return await self._ask(room, person, 2, data)

    async def click(self, answer, label, person=None):
        shown = self.message(answer.room, Post("1", self.me, "", self.now()), live=False) | {"flags": 64}
        return await self._ask(answer.room, person or answer.person, 3, answer.controls[label], message=shown)

    async def submit(self, form, text):
        (label,) = form.raw["components"]
        filled = {
            "type": 18,
            "component": {"type": 4, "custom_id": label["component"]["custom_id"], "value": text},
        }
        data = {"custom_id": form.raw["custom_id"], "components": [filled]}
        return await self._ask(form.room, form.person, 5, data)

    def shown(self, payload):
        return "\n".join(filter(None, [payload.get("content"), *embed_texts(payload.get("embeds") or [])]))

    def _slash(self, name, arguments, **flags):
        """As in Discord's own client, only registered commands and options can be sent."""
        (root,) = (command for command in self.commands if command["type"] == 1)
        (command,) = (option for option in root["options"] if option["name"] == name)
        types = {option["name"]: option["type"] for option in command.get("options", [])}
        options = [
            {"name": key, "type": types[key], "value": str(value) if types[key] == 3 else value} | flags
            for key, value in arguments.items()
        ]
        return {
            "id": "1",
            "type": 1,
            "name": root["name"],
            "options": [{"type": 1, "name": name, "options": options}],
        }

    async def _interact(self, room, person, kind, data, **extra):
        token = self._new_id("T")
        responses = self.responses[token] = []
        permissions = str(self.permissions(room, person).value)
        interaction = {
            "id": self._snowflake(self.now()),
            "application_id": self.application,
            "type": kind,
            "token": token,
            "version": 1,
            "attachment_size_limit": 1 << 20,
            "guild_id": room.space,
            "channel": self.channel(room),
            "channel_id": room.id,
            "member": self.member(person) | {"user": self.user(person), "permissions": permissions},
            "app_permissions": str(self.permissions(room, self.me).value),
            "data": data,
        }
        await self.dispatch(room.space, "INTERACTION_CREATE", interaction | extra)
        await self.until(lambda: self.violations or (responses and responses[-1]["type"] not in (5, 6)))
        assert not self.violations
        return self.responses.pop(token)[-1]

    async def _ask(self, room, person, kind, data, **extra):
        response = await self._interact(room, person, kind, data, **extra)
        raw = response["data"]
        if response["type"] == 9:
            return Answer(room, person, raw, raw["title"], {}, is_form=True)
        controls = {}
        for row in raw.get("components") or []:
            for control in row["components"]:
                pressed = {"custom_id": control.get("custom_id"), "component_type": control["type"]}
                if "options" in control:
                    controls |= {o["label"]: pressed | {"values": [o["value"]]} for o in control["options"]}
                else:
                    controls[control["label"]] = pressed
        return Answer(room, person, raw, self.shown(raw), controls)
