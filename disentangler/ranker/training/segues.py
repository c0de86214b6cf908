"""How people lead up to an opening: with a greeting, or by saying that the subject changes."""

from random import Random

from msgspec.structs import replace

from disentangler.ranker.training.lines import Conversation, Line

_LEAD_INS = (
    *("btw", "By the way,", "also,", "Unrelated, but", "unrelated:", "off topic, but", "Separately,"),
    *("On a different note,", "on another topic,", "Another thing:", "quick question:", "side question:"),
)
_CHANGES = (
    *("another question", "one more question", "I have another question", "next question", "new problem"),
    *("different question", "can I ask about something else?", "now for something else", "one other thing"),
    *("moving on", "changing the subject", "let me ask another thing", "I've got a different problem now"),
    *("me again", "new topic", "I'd like to ask something different", "something else entirely"),
)
_ANNOUNCEMENTS = tuple(start + change for start in ("", "ok, ", "so ", "anyway, ") for change in _CHANGES)
_GREETINGS = tuple(
    start + end
    for start in ("hi", "Hi", "hey", "Hello", "good morning")
    for end in ("", "!", " all", " everyone", " folks")
)
SEGUES = _LEAD_INS + _ANNOUNCEMENTS + _GREETINGS
_SHORTEST_REQUEST = 30


def announced(conversation: Conversation, random: Random) -> Conversation:
    """The opener says that the subject changes, in the same message or in one before it."""
    first, *rest = conversation
    segue = random.choice(_LEAD_INS if random.random() < 0.25 else _ANNOUNCEMENTS)
    if segue in _LEAD_INS or random.random() < 0.5:
        return [replace(first, text=f"{segue} {first.text}", sources=(*first.sources, segue)), *rest]
    return _after(segue, random.uniform(10, 40), conversation)


def greeted(conversation: Conversation, random: Random) -> Conversation:
    """The opener says hello, and then types the request."""
    if len(conversation[0].text) <= _SHORTEST_REQUEST:
        return conversation
    return _after(random.choice(_GREETINGS), random.lognormvariate(3.6, 0.9), conversation)


def _after(segue: str, wait: float, conversation: Conversation) -> Conversation:
    first, *rest = conversation
    id = f"{first.id} announced"
    before = replace(first, id=id, time=first.time - wait, text=segue, sources=(segue,), parents=(id,))
    return [before, replace(first, parents=(id,)), *rest]


def in_the_words_of(earlier: Line, conversation: Conversation, random: Random) -> Conversation:
    """A person tends to begin each request in the same way."""
    first, *rest = conversation
    habit = earlier.text.split()[: random.randint(2, 6)]
    return [replace(first, text=" ".join([*habit, first.text])), *rest]
