"""A title from a conversation's own words."""

import re
from collections.abc import Sequence

from bot import cues
from bot.prose import FILLER, clip, gist, own_words, topic_words, wordless
from disentangler import Message

LENGTH = 88
_MESSAGES = 5
_SENTENCES = 6
_QUESTION_BONUS = 1.3

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?<!vs\.)\s+|(?<=[。！？])|\n+")
_PREAMBLE = re.compile(
    r"""(?:[\s,.:;!?*_>•\-–—\U0001f300-\U0001faff\u2600-\u27bf\ufe0f]+|@[\w.\-]+|:\w+:
    |(?:hi+|hey+a?|hello|hiya|howdy|yo+|greetings|good\ (?:morning|afternoon|evening|day))\b
        (?:\ (?:there|all|every(?:one|body)|team|guys|folks|people|friends|devs|y'all|again)\b|\ \w+(?=[,!]))?
    |(?:btw|fyi|also|so|ok|okay|um+|uh+|hm+|oh|well|and|but|anyway|guys|folks)(?=[\s,.:!])
    |sorry(?:\ to\ bother(?:\ you)?)?,|(?:quick\ )?heads[ -]up\b(?=\W*[:,])
    |(?:i\ have\ |got\ |just\ )?(?:an?\ |another\ )?(?:(?:quick|dumb|silly|noob|newbie|random)\ )?
        question(?:\ (?:about|on|regarding)\b|(?=\s*[:,.\-–—]))
    )+""",
    re.IGNORECASE | re.VERBOSE,
)
# What people say on the way to their subject. A title reads better without it.
_LEAD_IN = re.compile(
    r"""(?:(?:pull|issues)/\d+\W*(?:@[\w.\-]+\W*)?
    |(?:i(?:['’]ve|\ have)?\ )?(?:just\ )?(?:opened|submitted|raised|created)\ (?:an?\ )?
        (?=(?:\w+\ )?(?:pr|fix|issue)\b)
    |(?:i\ )?(?:just\ )?wanted\ to\ (?:share|ask)\ |i\ just\ (?:noticed|discovered)\ that\ )*""",
    re.IGNORECASE | re.VERBOSE,
)
_ASIDE = re.compile(
    cues.any_of("""
    apologi[sz]e|apologies|forgive me|sorry|thanks?|thx|(?:wrong|right|better) (?:place|channel)
    feel free|take a look|when(?:ever)? (?:you (?:have|get)|free|convenient)
    """),
    re.IGNORECASE,
)


def without_preamble(words: str) -> str:
    """From where the text comes to the point, past greetings and addressees."""
    preamble = _PREAMBLE.match(words)
    return words[preamble.end() :] if preamble else words


def sentences(text: str) -> list[str]:
    found = (without_preamble(" ".join(part.split())) for part in _SENTENCE_END.split(own_words(text)))
    return [sentence for sentence in found if sentence]


def title(messages: Sequence[Message]) -> str:
    """The sentence near the start that says most about the subject."""
    sentence = headline(messages)
    if not sentence:
        return wordless(messages[0])
    words = clip(sentence, LENGTH).split(" ")
    while len(words) > 3 and words[-1].endswith("…") and words[-1][:-1].lower() in FILLER:
        words[-2:] = [words[-2].rstrip(",;:.-–—") + "…"]
    if words[0].replace("'", "").isalpha() and words[0].islower():
        words[0] = words[0].capitalize()
    return " ".join(words).removesuffix(":").rstrip(" .,;") or wordless(messages[0])


def headline(messages: Sequence[Message]) -> str:
    """The whole of the title's sentence; empty if the conversation has no words."""
    spoken = [message for message in messages if not message.notice and not message.bot] or messages
    best, best_score = "", 0.0
    for order, message in enumerate(spoken[:_MESSAGES]):
        weight = 0.8**order * (1 if message.author == spoken[0].author else 0.3)
        if weight * _QUESTION_BONUS <= best_score:
            continue
        for place, whole in enumerate(sentences(message.text)[:_SENTENCES]):
            sentence = _LEAD_IN.sub("", whole, count=1) or whole
            if (score := weight * 0.88**place * _merit(sentence)) > best_score:
                best, best_score = sentence, score
    return best or next((words for message in spoken if (words := gist(message.text, LENGTH))), "")


def _merit(sentence: str) -> float:
    merit = min(len(topic_words(sentence[:LENGTH])), 4) / 4 + 0.05
    merit *= _QUESTION_BONUS / 1.05 if cues.has_question_mark(sentence) else 1
    merit *= 0.9 if len(sentence) > LENGTH else 1
    return merit * (0.4 if _ASIDE.search(sentence[:LENGTH]) else 1)
