"""A stand-in for Slack, driven as its members would drive it."""

import html

from tests.standins.base import Answer
from tests.standins.slack_api import APP_TOKEN, BOT_TOKEN, SlackApi


class Slack(SlackApi):
    name = "slack"

    @property
    def environment(self):
        return {"SLACK_BOT_TOKEN": BOT_TOKEN, "SLACK_APP_TOKEN": APP_TOKEN}

    def mention(self, person):
        return f"<@{person.id}>"

    def escaped(self, text):
        """As Slack delivers typed text."""
        return html.escape(text, quote=False)

    def files(self, count):
        return {"subtype": "file_share", "files": [{"id": "F1"}] * count}

    async def event(self, event, subscription=None):
        if (subscription or event["type"]) in self.manifest["settings"]["event_subscriptions"]["bot_events"]:
            for _ in range(self.repeats):
                await self.push(
                    "events_api", {"type": "event_callback", "team_id": self.space, "event": event}
                )

    async def say(self, room, person, text, at=None, reply_to=None, **extra):
        """A reply goes into the thread of the message that it answers."""
        post = self._add_post(room, person, text, self._written(at), reply_to, extra or None)
        await self._message_event(room, self.row(room, post))
        return post.id

    async def edit(self, room, post, text):
        room.posts[post].text = text
        self._written(None)
        await self._changed_event(room, room.posts[post])

    async def delete(self, room, *posts):
        for id in posts:
            post = room.posts[id]
            if "latest_reply" in (post.extra or {}):
                post.text, post.extra["subtype"] = "This message was deleted.", "tombstone"
                await self._changed_event(room, post)
            else:
                del room.posts[id]
                await self._message_event(room, {"subtype": "message_deleted", "deleted_ts": id})

    async def delete_room(self, room):
        del self.rooms[room.id]
        await self.event(
            {"type": "channel_deleted" if room.members is None else "group_deleted", "channel": room.id}
        )

    async def invite_bot(self, room):
        room.denied.discard("membership")
        await self.event({"type": "member_joined_channel", "user": self.me.id, "channel": room.id})

    async def remove_bot(self):
        await self.event({"type": "app_uninstalled"})

    async def command(self, room, person, name, **arguments):
        words = [
            f"<#{value}|>" if key == "channel" else self.escaped(str(value))
            for key, value in arguments.items()
        ]
        payload = {
            "command": self.manifest["features"]["slash_commands"][0]["command"],
            "text": " ".join([name, *words]),
            "user_id": person.id,
            "team_id": self.space,
            "channel_id": room.id,
            "channel_name": room.name if room.members is None else "privategroup",
        }
        return await self._ask(room, person, "slash_commands", payload)

    async def shortcut(self, room, person, label, post):
        (id,) = (s["callback_id"] for s in self.manifest["features"]["shortcuts"] if s["name"] == label)
        payload = {"type": "message_action", "callback_id": id, "message": self.row(room, room.posts[post])}
        answer = await self._interact(room, person, payload)
        assert not answer.raw.get("replace_original")
        return answer

    async def click(self, answer, label, person=None):
        payload = {"type": "block_actions", "actions": [answer.controls[label]]}
        return await self._interact(answer.room, person or answer.person, payload)

    async def submit(self, form, text):
        """A form has no response URL of its own: the answer goes to that of the press which opened it."""
        (block,) = form.raw["blocks"]
        state = {"values": {block["block_id"]: {block["element"]["action_id"]: {"value": text}}}}
        payload = {
            "type": "view_submission",
            "view": form.raw | {"state": state},
            "user": {"id": form.person.id},
        }
        await self.push("interactive", payload | {"team": {"id": self.space}})
        return await self._answer(form.room, form.person, form.raw["opened_by"])

    def shown(self, payload):
        return "\n".join(block["text"]["text"] for block in payload["blocks"] if "text" in block)

    async def _message_event(self, room, fields):
        if "membership" not in room.denied:
            event = {"type": "message", "channel": room.id, "ts": f"{self.now().timestamp():.6f}"} | fields
            await self.event(event, "message.channels" if room.members is None else "message.groups")

    async def _changed_event(self, room, post):
        await self._message_event(room, {"subtype": "message_changed", "message": self.row(room, post)})

    async def _interact(self, room, person, payload):
        where = {"user": {"id": person.id}, "team": {"id": self.space}, "channel": {"id": room.id}}
        return await self._ask(room, person, "interactive", payload | where)

    async def _ask(self, room, person, kind, payload):
        id = self._new_id("R")
        await self.push(
            kind, payload | {"response_url": f"http://{self.address}/respond/{id}", "trigger_id": id}
        )
        return await self._answer(room, person, id)

    async def _answer(self, room, person, id):
        await self.until(lambda: self.violations or id in self.responses or self.ephemeral)
        assert not self.violations
        raw = self.responses.pop(id, None) or self.ephemeral.popleft()
        if raw.get("type") == "modal":
            return Answer(room, person, raw | {"opened_by": id}, raw["title"]["text"], {}, is_form=True)
        controls = {}
        for element in (element for block in raw["blocks"] for element in block.get("elements", [])):
            for option in element.get("options", []):
                controls[option["text"]["text"]] = {
                    "action_id": element["action_id"],
                    "selected_option": option,
                }
            if element["type"] == "button":
                controls[element["text"]["text"]] = element
        return Answer(room, person, raw, self.shown(raw), controls)
