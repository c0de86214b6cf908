"""Titles, states and digests."""

from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.digests import digest
from bot.states import state_of
from bot.times import parse_since
from bot.titles import LENGTH, title
from storage.records import State
from tests.disentangler.dialogue import START, said


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            ["ann: Hey folks! @bob quick question: how do I pin a lockfile version?"],
            "How do I pin a lockfile version?",
        ),
        (["ann: hi", "ann: the installer crashes on Windows 11."], "The installer crashes on Windows 11"),
        (
            ["ann: Sorry if this is the wrong channel. The docs site search is down"],
            "The docs site search is down",
        ),
        (["ann: I just opened a PR to cache DNS lookups"], "PR to cache DNS lookups"),
        (
            ["ann: ```\nTraceback\n```\nwhy does **pip** fail to build `numpy`?"],
            "Why does pip fail to build numpy?",
        ),
        (["ann: review https://github.com/a/b/pull/12?token=x"], "Review pull/12"),
        (["ann: the ending is ||he was dead||, great film"], "The ending is [spoiler], great film"),
        (["ann: iPhone builds fail"], "iPhone builds fail"),
        (["ann: 大家好。数据库连接失败怎么办？"], "数据库连接失败怎么办？"),
        (["ann: 👍"], "👍"),
        (["ann: "], "(no text)"),
    ],
)
def test_a_title_is_the_sentence_that_names_the_subject(lines, expected):
    assert title(said(*lines)) == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["ann: new release is out", "bob: when is the next?"], State.CHAT),
        (["ann: see https://example.org/a?b=c"], State.CHAT),
        (["ann: ```x ? a : b\n```"], State.CHAT),
        (["ann: hi", "ann: anyone know a good profiler"], State.OPEN),
        (["ann: どうすればいいですか"], State.OPEN),
        (["ann: why?", "ann: thanks in any case"], State.OPEN),
        (["ann: why?", "ann: nvm, figured it out"], State.SEEMS_RESOLVED),
        (["ann: why?", "bob: because"], State.REPLIED),
        (["ann: why?", "bob: because", "cy: thanks"], State.REPLIED),
        (["ann: why?", "bob: because", "ann: thanks, but that is not it"], State.REPLIED),
        (["ann: why?", "bob: because", "ann: thanks", "ann: it still fails"], State.REPLIED),
        (["ann: ¿por qué?", "bob: porque sí", "ann: gracias"], State.SEEMS_RESOLVED),
        (["ann: please review my patch", "bob: merged!"], State.SEEMS_RESOLVED),
    ],
)
def test_states(lines, expected):
    assert state_of(said(*lines)) is expected


def test_a_digest_passes_over_chatter_and_counter_questions():
    messages = said(
        "ann: hello",
        "ann: why does the docker build fail with a certificate error?",
        "bob: which image?",
        "cy: lol",
        "dee: install the ca-certificates package in the docker image before you build",
        "ann: that worked, thanks",
        "cy: nice",
    )
    found = digest(messages)
    assert (found.opening.id, found.answer.id, found.outcome.id) == ("1", "4", "5")
    assert "lol" not in [message.text for message in found.messages]


pieces = st.sampled_from(
    ["hi ", "?", "```", "||", "@x ", "https://a.b/", "\n", "> ", "*", "thanks", ":", "…", "."]
)
texts = st.lists(pieces | st.text(max_size=30), max_size=8).map("".join)


@settings(max_examples=150)
@given(st.lists(st.tuples(st.sampled_from("abc"), texts), min_size=1, max_size=6))
def test_any_conversation_has_a_one_line_title_and_a_digest_of_its_own_messages(lines):
    messages = said(*(f"{author}: {text}" for author, text in lines))
    assert 0 < len(title(messages)) <= LENGTH
    assert len(title(messages).splitlines()) == 1
    chosen = digest(messages).messages
    assert chosen == [message for message in messages if message in chosen]


@pytest.mark.parametrize(
    ("typed", "hours"),
    [
        ("90m", 1.5),
        ("2 Hours ago", 2),
        ("1.5d", 36),
        ("1w", 168),
        ("yesterday", 24),
        ("2024-12-31 23:00+01:00", 2),
    ],
)
def test_times_as_people_type_them(typed, hours):
    assert parse_since(typed, START) == START - timedelta(hours=hours)
