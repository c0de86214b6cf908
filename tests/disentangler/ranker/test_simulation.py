"""The simulated channels that the ranker learns from."""

from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from disentangler import Transcript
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


def test_pictures_reminders_and_announced_changes_of_subject_are_all_simulated():
    episodes = Episodes(SAMPLE, simulated=1, seed=0)
    drawn = [episodes.draw() for _ in range(60)]
    lines = [line for episode in drawn for line in episode.lines]

    assert any(each.attachments and not each.text for episode in drawn for each in episode.messages)
    assert any(line.cites and line.id not in line.parents for line in lines)
    assert any(line.text.endswith("next question") and line.parents == (line.id,) for line in lines)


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
