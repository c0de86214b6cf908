"""What the ranker makes of a text, whatever its weights."""

from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from disentangler import Disentangler, load_model
from tests.disentangler.dialogue import said

MODEL = load_model("standard")


def seen(messages):
    """The last message's features, and those of its pair with each candidate, by the candidate's author."""
    scorer = MODEL.scorer()
    for conversation, message in enumerate(messages[:-1], 1):
        scorer.read(message)
        scorer.place(conversation)
    scorer.read(messages[-1])
    scorer.choose()
    window = scorer.window[0]
    backs = window["backs"][1 : window["count"]]
    pairs = {messages[-1 - back].author: window["pairs"][option] for option, back in enumerate(backs, 1)}
    return window["message"][0], pairs


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("wafflejock", "wafflejock: try it"),
        ("wafflejock", "WaffleJock try it"),
        ("wafflejock", "try it, wafflejock"),
        ("wafflejock", "waffle, try it"),
        ("wafflejock", "wofflejock: try it"),
        ("dr_willis^", "drwillis: try it"),
        ("Huỳnh Trần Khanh", "I think @Huỳnh Trần Khanh knows"),
        ("Kevin Buzzard", "Kevin, try it"),
        ("Дмитрий", "дмитрий, попробуй"),
        ("山田", "@山田 これを試して"),
    ],
)
def test_a_typed_name_addresses_its_owner_alone(name, text):
    _, pairs = seen(said(f"{name}: hello", "other: hello", f"me: {text}"))

    assert (pairs[name]["i_address_them"], pairs["other"]["i_address_them"]) == (1, 0)


def test_an_everyday_word_is_not_taken_for_a_name():
    message, _ = seen(said("home: hello", "me: I am at home now"))

    assert not message["addresses"] and not message["mentions"]


def test_a_platforms_mention_addresses_someone_whatever_the_text_calls_them():
    *earlier, last = said("U1: hello", "U2: hello", "me: look")

    _, pairs = seen([*earlier, replace(last, mentions=("U1",))])

    assert (pairs["U1"]["i_address_them"], pairs["U2"]["i_address_them"]) == (1, 0)


@pytest.mark.parametrize(
    ("about", "other", "reply"),
    [
        ("打印机连接不上了", "今天晚饭吃什么", "重启打印机试试"),
        ("プリンターが動かない", "晩ご飯は何", "プリンターを再起動して"),
        ("เครื่องพิมพ์เสีย", "กินข้าวกัน", "ลองปิดเครื่องพิมพ์"),
        ("प्रिंटर खराब है", "खाना कब", "प्रिंटर बंद करो"),
        ("Die STRASSE ist gesperrt", "Wer kocht heute", "welche Straße denn"),
    ],
)
def test_shared_words_are_found_in_any_script(about, other, reply):
    _, pairs = seen(said(f"ann: {about}", f"bob: {other}", f"me: {reply}"))

    assert pairs["ann"]["overlap"] > 0 == pairs["bob"]["overlap"]


def test_related_words_are_closer_than_unrelated_ones():
    _, pairs = seen(said("ann: my wifi keeps dropping", "bob: best pizza topping", "me: restart the router"))

    assert pairs["ann"]["cosine"] > pairs["bob"]["cosine"] + 0.2


def test_quotes_and_issue_numbers_point_at_their_source():
    lines = (
        "ann: pointers are numbers",
        "bob: see #4821",
        "me: > pointers are\nno: https://example.org/pull/4821",
    )

    _, pairs = seen(said(*lines))

    assert pairs["ann"]["quoted"] > 0 == pairs["bob"]["quoted"]
    assert pairs["bob"]["identifier"] > 0 == pairs["ann"]["identifier"]


@pytest.mark.parametrize(
    ("link", "same"), [("https://example.org/team/guide", 1), ("https://example.org", 0)]
)
def test_a_page_linked_again_points_at_its_first_post_but_a_bare_site_does_not(link, same):
    _, pairs = seen(said(f"ann: read {link}", "bob: or https://example.org/team/other", f"me: {link} again"))

    assert (pairs["ann"]["same_link"], pairs["bob"]["same_link"]) == (same, 0)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", {"empty"}),
        ("🎉🎉", {"empty"}),
        ("https://example.org/a?b", {"empty", "link"}),
        ("本当？", {"question"}),
        ("```\n" + "ok = a ? b : c\n" * 5000 + "```", {"code"}),
    ],
    ids=["empty", "emoji", "link", "question", "long code"],
)
def test_unusual_texts_are_known_for_what_they_are(text, expected):
    message, _ = seen(said("ann: hello", f"me: {text}"))

    assert {name for name in ("empty", "link", "question", "code") if message[name]} == expected


anything = st.text(st.characters(), max_size=40)


@given(st.lists(st.tuples(anything, anything, st.integers(-(10**9), 10**9)), min_size=1, max_size=20))
def test_any_text_name_and_time_gets_a_confidence(rows):
    engine = Disentangler(MODEL)
    for message, (text, name, shift) in zip(said(*["ann: x"] * len(rows)), rows, strict=True):
        odd = replace(message, text=text, author=name, timestamp=message.timestamp + timedelta(seconds=shift))
        assert 0 < engine.assign(odd).confidence <= 1


def test_a_shared_name_of_a_thing_counts_for_more_than_a_shared_everyday_word():
    _, pairs = seen(said("ann: really", "bob: xorg", "me: really xorg"))

    assert pairs["ann"]["overlap"] == pairs["bob"]["overlap"]
    assert pairs["bob"]["special"] > 10 * pairs["ann"]["special"] > 0


def test_shared_words_make_a_phrase_only_in_the_same_order():
    _, pairs = seen(said("ann: the blue screen", "bob: the screen is blue", "me: a blue screen"))

    assert pairs["ann"]["phrase"] > 0 == pairs["bob"]["phrase"]


def test_links_to_one_site_are_told_apart():
    link = "https://example.org/team/project/pull/"
    _, pairs = seen(said(f"ann: {link}101", f"bob: {link}102", "cy: no link", f"me: {link}101"))

    assert [(pair["same_link"], pair["other_link"]) for pair in pairs.values()] == [(0, 0), (0, 1), (1, 0)]
