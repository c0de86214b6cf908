from msgspec.structs import replace

from disentangler import Anchor, Assignment, Disentangler, load_model, predict
from tests.disentangler.dialogue import said

EACH_APART = load_model("gap", {"silence": 0})


def replying(count, replies):
    messages = said(*["ann: hello"] * count)
    return [replace(message, reply_to=replies.get(message.id)) for message in messages]


def test_a_native_reply_decides_however_old_its_parent():
    messages = replying(5000, {"4999": "1"})
    for replied_to in (None, {"1"}):
        *_, (_, last) = predict(EACH_APART, messages, replied_to)
        assert last == Assignment(2, "1", 1.0, native=True)


def test_replies_to_a_message_never_seen_share_a_new_conversation():
    messages = replying(4, {"1": "gone", "3": "gone"})
    engine = Disentangler(load_model("gap"))
    expected = [(1, None), (2, None), (2, "1"), (2, "1")]

    for found in (map(engine.assign, messages), (found for _, found in predict(load_model("gap"), messages))):
        assert [(each.conversation, each.parent) for each in found] == expected


def test_the_engine_forgets_old_ids_and_then_takes_the_callers_anchor():
    *earlier, forgotten, anchored = replying(12, {"10": "0", "11": "1"})
    engine = Disentangler(EACH_APART, remembered=5)
    for message in earlier:
        engine.assign(message)

    assert engine.assign(forgotten).conversation == 11
    assert engine.assign(anchored, Anchor("1", 2)).conversation == 2


def test_a_correction_steers_later_messages_and_numbers_are_not_reused():
    first, second = said("ann: hello", "bob: hi")
    late = said("cy: new topic", "cy: new topic", pace=9999)[1]
    engine = Disentangler(load_model("gap"), [(first, 7)], last_conversation=9)

    assert [engine.assign(message).conversation for message in (second, late)] == [7, 10]
