"""Whatever a reply holds, what is sent keeps to each platform's limits and stays text."""

import html
import re
from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from adapters.discord import rendering as discord
from adapters.live.fitting import length, truncate
from adapters.slack import rendering as slack
from bot.replies import Button, Call, Entry, Menu, Option, Reply, Text
from tests.standins.discord import Discord
from tests.standins.slack import Slack

WHEN = datetime(2026, 5, 1, tzinfo=UTC)
DISCORD_LINK = "https://discord.com/channels/" + "/".join(["1234567890123456789"] * 3)
SLACK_LINK = "https://example.slack.com/archives/C1/p1777593600000000?thread_ts=1777593600.000000&cid=C1"
PIECES = ["<!channel>", "<@1>", "@everyone", "*", "_", "`", "&", "\\", "[a](https://x.y)", "😀", " ", "word"]
hostile = st.builds(
    lambda pieces, times: "".join(pieces) * times,
    st.lists(st.sampled_from(PIECES), max_size=4),
    st.integers(1, 900),
)


def fullest_reply(text, link):
    entry = Entry((Text(text, bold=True, url=link), WHEN), ((Text(text), Text("jump", url=link)),))
    options = tuple(Option(f"{n} {text}", Call("show", {"conversation": str(n)})) for n in range(25))
    buttons = tuple(Button(f"{n} {text}", Call("list")) for n in range(10))
    return Reply(f"T {text}", (entry,) * 10, text, buttons, Menu(f"P {text}", options))


@given(hostile)
async def test_discord_gets_every_entry_and_link_within_its_limits(text):
    reply, ids, chat = fullest_reply(text, DISCORD_LINK), iter(range(100)), Discord()
    body = {
        "embeds": [embed.to_dict() for embed in discord.embeds(reply)],
        "components": discord.controls(reply, lambda _: str(next(ids))).to_components(),
        "allowed_mentions": {"parse": []},
    }
    chat.check_message(body)
    assert chat.violations == []
    assert chat.shown(body).count(f"[jump]({DISCORD_LINK})") == 10


@given(hostile)
def test_slack_gets_every_entry_and_link_within_its_limits(text):
    body, chat = slack.message(fullest_reply(text, SLACK_LINK)), Slack()
    chat.check_message(body["text"], body["blocks"])
    assert chat.violations == []
    assert chat.shown(body).count(f"<{html.escape(SLACK_LINK)}|jump>") == 10


@given(st.lists(st.sampled_from([*PIECES, "||", "~~", "# ", "> ", "<t:1:R>"])).map("".join))
def test_escaped_text_reads_the_same_and_holds_no_discord_markup(text):
    escaped = discord.escape(text)
    assert re.sub(r"\\(\W|_)", r"\1", escaped) == text
    assert not re.search(r"[*_`~|<\[]|://|@everyone|^[#>]", re.sub(r"\\(\W|_)", "x", escaped))


def test_a_label_that_discord_would_not_mask_stands_beside_its_link():
    heading = (Text("see example.com or my_file ", bold=True, url=DISCORD_LINK), WHEN)
    (embed,) = discord.embeds(Reply("Title", (Entry(heading),)))
    assert embed.description == f"**see example.com or my\\_file [→]({DISCORD_LINK})** <t:1777593600:R>"


def test_slack_keeps_spaces_outside_bold_and_escapes_three_characters_only():
    body = slack.message(Reply("A & B", (Entry((Text(" 'a' <b> ", bold=True), WHEN)),)))
    assert body["text"] == "A &amp; B"
    assert (
        body["blocks"][1]["text"]["text"] == " *'a' &lt;b&gt;* <!date^1777593600^{ago}|2026-05-01 00:00 UTC>"
    )


@given(st.text(), st.integers(1, 20))
def test_clipping_counts_utf16_units_and_splits_no_character(text, limit):
    clipped = truncate(text, limit)
    assert length(clipped) <= limit
    assert clipped == text or (length(text) > limit and text.startswith(clipped.removesuffix("…")))
