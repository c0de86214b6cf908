"""The records that go into and come out of storage."""

from msgspec import Struct


class Channel(Struct, frozen=True):
    """A timeline with its public threads. Whoever may read it may read all of it.

    A private thread is therefore a channel of its own.
    """

    platform: str
    server: str
    """The Discord server or Slack workspace; empty where an export does not say."""
    id: str
    name: str = ""

    @property
    def key(self) -> tuple[str, str, str]:
        """What identifies the channel, whatever it is called today."""
        return self.platform, self.server, self.id
