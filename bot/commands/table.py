"""The commands and message actions, from which each adapter generates its own."""

from dataclasses import dataclass
from typing import Literal, get_args

from bot.config import TaggingMode
from bot.requests import Access


@dataclass(frozen=True)
class Parameter:
    name: str
    description: str
    kind: Literal["text", "conversation", "channel"] = "text"
    """A conversation is completed by `Bot.suggest`; a channel is passed as its id."""
    required: bool = False
    choices: tuple[str, ...] = ()
    max_length: int = 100


@dataclass(frozen=True)
class Command:
    name: str
    description: str
    parameters: tuple[Parameter, ...] = ()
    needs: Access = Access.READ

    @property
    def usage(self) -> str:
        words = ("|".join(each.choices) or each.name.upper() for each in self.parameters)
        shown = (
            word if each.required else f"[{word}]" for word, each in zip(words, self.parameters, strict=True)
        )
        return " ".join([self.name, *shown])


@dataclass(frozen=True)
class MessageAction:
    """A context menu entry or message shortcut. It calls `command` with the argument `message`, an id."""

    label: str
    command: str
    description: str


CONVERSATION = Parameter("conversation", "The conversation's number", "conversation", required=True)
CHANNEL = Parameter("channel", "Another channel than this one", "channel")
SINCE = Parameter("since", "Such as 2h, 3d or 2026-05-01")

COMMANDS = (
    Command("list", "The conversations going on now", (CHANNEL,)),
    Command("show", "One conversation on its own", (CONVERSATION,)),
    Command("catchup", "What happened since a time, or since your last message", (SINCE, CHANNEL)),
    Command("unanswered", "Open questions, oldest first", (SINCE, CHANNEL)),
    Command(
        "search",
        "Who had this problem before, and who helped",
        (Parameter("query", "Words to look for", required=True, max_length=200), CHANNEL),
    ),
    Command("stats", "How well questions get answered here", (SINCE, CHANNEL)),
    Command("resolve", "Mark your question as resolved", (CONVERSATION,)),
    Command("reopen", "Mark your question as still open", (CONVERSATION,)),
    Command(
        "rename",
        "Give a conversation a title",
        (CONVERSATION, Parameter("title", "The new title", required=True, max_length=80)),
    ),
    Command(
        "merge",
        "Join two conversations",
        (CONVERSATION, Parameter("into", "The conversation that it joins", "conversation")),
    ),
    Command("thread", "Continue a conversation in a thread", (CONVERSATION,)),
    Command("undo", "Take back your last correction here"),
    Command("forget", "Erase your messages and stop storing them", needs=Access.NONE),
    Command("optin", "Let your new messages be stored again", needs=Access.NONE),
    Command("help", "What Unbraid does and what it stores", needs=Access.NONE),
    Command(
        "watch",
        "Start separating this channel",
        (Parameter("history", "Also read recent messages, such as 12h or 7d"),),
        Access.MODERATE,
    ),
    Command("unwatch", "Stop reading this channel", needs=Access.MODERATE),
    Command("status", "What is stored of this channel, and any problem", needs=Access.MODERATE),
    Command(
        "tagging",
        "Choose when messages get a marker",
        (
            Parameter(
                "mode", "auto: only while conversations overlap", required=True, choices=get_args(TaggingMode)
            ),
        ),
        Access.MODERATE,
    ),
)

MESSAGE_ACTIONS = (
    MessageAction("Show conversation", "show", "See this message's conversation on its own"),
    MessageAction("Move message", "move", "Put this message in another conversation"),
    MessageAction("Split from here", "split", "Start a new conversation at this message"),
    MessageAction("Continue in a thread", "thread", "Open a thread for this conversation"),
    MessageAction("Mark resolved", "resolve", "Mark this conversation as resolved"),
)
