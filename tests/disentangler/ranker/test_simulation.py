"""The simulated channels that the ranker learns from."""

from itertools import pairwise
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from disentangler import Transcript
from disentangler.ranker.training.casting import Casting, speakers
from disentangler.ranker.training.episodes import Episodes
from disentangler.ranker.training.lines import conversations_of, lines_of
from disentangler.ranker.training.subjects import Subjects
from tests.disentangler.dialogue import said
from tests.disentangler.ranker.test_learning import SAMPLE


@settings(max_examples=30)
@given(seed=st.integers(0, 10_000))
def test_a_simulated_channel_is_in_order_and_its_replies_keep_to_their_conversations(seed):
    episodes = Episodes(SAMPLE, simulated=1, seed=seed)
    episode, encoded, placed = episodes.draw(), set(episodes.sources()), {}

    for line, message in zip(episode.lines, episode.messages, strict=True):
        assert line.id not in placed
        assert message.reply_to is None or placed[message.reply_to] == line.conversation
        assert message.notice or encoded.issuperset(line.sources)
        placed[line.id] = line.conversation
    assert all(before.time <= line.time for before, line in pairwise(episode.lines))


def test_pictures_reminders_greetings_and_announced_changes_of_subject_are_all_simulated():
    episodes = Episodes(SAMPLE, simulated=1, seed=0)
    drawn = [episodes.draw() for _ in range(60)]
    lines = [line for episode in drawn for line in episode.lines]

    assert any(each.attachments and not each.text for episode in drawn for each in episode.messages)
    assert any(line.cites and line.id not in line.parents for line in lines)
    assert any(line.text == "hey folks" and line.parents == (line.id,) for line in lines)
    assert any(line.text.endswith("next question") and line.parents == (line.id,) for line in lines)


def cast_twice(seed):
    """The sample's conversations as first cast, and once those present have taken parts.

    The second has the first's opener.
    """
    casting = Casting(Random(seed), ["ann", "bob"])
    first, second, *rest = map(casting.recast, conversations_of(lines_of(SAMPLE[0], "")))
    cast = [first, casting.among(speakers(first)[:1], first, second), *rest]
    lines = sorted((line for conversation in cast for line in conversation), key=lambda line: line.time)
    return cast, conversations_of(casting.among_those_present(lines))


@given(seed=st.integers(0, 10_000))
def test_a_part_that_changes_hands_goes_whole_to_one_person(seed):
    before, after = cast_twice(seed)

    for old, new in zip(before, after, strict=True):
        parts = {(was.author, now.author) for was, now in zip(old, new, strict=True)}
        assert len(parts) == len(speakers(old)) == len(speakers(new))
    assert after[0][0].author == after[1][0].author


def test_those_present_take_parts_so_that_fewer_people_speak():
    before, after = (
        sum(
            len(speakers([line for conversation in channel for line in conversation])) for channel in channels
        )
        for channels in zip(*map(cast_twice, range(20)), strict=True)
    )

    assert after < 0.9 * before


def test_the_nearest_opening_shares_the_rarest_words_and_is_someone_elses():
    chat = said(
        "ann: printer jams with duplex",
        "ann: printer jams with duplex again",
        "bob: help with passwords",
        "cy: duplex printer advice",
        "di: lunch",
    )
    conversations = conversations_of(
        lines_of(Transcript("help", chat, {each.id: each.id for each in chat}), "")
    )

    nearest = Subjects(conversations).nearest(conversations[0][0])

    assert [first.author for first, *_ in nearest] == ["cy", "bob"]
