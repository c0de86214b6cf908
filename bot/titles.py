"""A title from a conversation's own words."""

import re
from collections.abc import Sequence

from bot import cues
from bot.prose import clip, gist, own_words
from disentangler import Message

LENGTH = 80
_CANDIDATE_MESSAGES = 5

_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\betc\.)(?<!\bvs\.)\s+|(?<=[。！？])|\n+"
)
_PREAMBLE = re.compile(
    r"""(?:[\s,.:;!?*>•\-–—\U0001f300-\U0001faff\u2600-\u27bf\ufe0f]+|@[\w.\-]+|:\w+:
    |(?:hi+|hey+a?|hello|hiya|howdy|yo|greetings|good\ (?:morning|afternoon|evening|day))\b
        (?:\ (?:there|all|everyone|everybody|team|guys|folks|people|friends|y'all|again)\b|\ \w+(?=[,!]))?
    |(?:btw|fyi|also|so|ok|okay|um+|uh+|hm+|oh|well|and|but|anyway|guys|folks|sorry(?=,))\b(?![-'’])
    |(?:i\ have\ |i've\ got\ |got\ |just\ )?(?:an?\ |another\ )?
        (?:quick|dumb|stupid|silly|noob|newbie|beginner|random|small)?\ ?question\b(?:\ (?:about|on|regarding)\b|(?=\W*[:,.\-–—]))
    )*""",
    re.IGNORECASE | re.VERBOSE,
)
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|[^\W\d_][\w'’./\-]*")
FILLER = frozenset(
    """a about advance again all also am an and any anybody anyone appreciate appreciated are as ask at back be
    been before being but by can can't chance check could did do does doesn't doing don't else even ever
    feedback few for from get getting give go going good got great had happy has have having hello help here
    hey hi hope how i i'd i'll i'm i've id idea ideas if im in into is it it's its just kind know let like little
    lol look looking lot love made make maybe me might moment more much my need new no not now of off oh ok on
    one only opened or other our out please possible pr pretty prs question questions quick quite really review
    right say see seem seems should small so some somebody someone something sorry still submitted sure take team
    than thank thanks that that's the their them then there these they thing things think this those thoughts
    time to today too tried try trying two up us very want wanted was way we well were what what's when where
    whether which who why will with wondering would yeah yes you your""".split()  # noqa: SIM905
)


def topic_words(words: str) -> set[str]:
    """The words that say what a text is about."""
    found = {word.rstrip("./-") for word in _WORD.findall(words.lower().replace("’", "'"))}
    return {word for word in found - FILLER if not word.startswith(("pull/", "issues/"))}


def sentences(text: str) -> list[str]:
    """A message's sentences, without greetings and addressees."""
    found = (part.strip() for part in _SENTENCE_END.split(own_words(text)))
    trimmed = (part[preamble.end() :] for part in found if (preamble := _PREAMBLE.match(part)))
    return [part for part in trimmed if part]


def title(messages: Sequence[Message]) -> str:
    """The sentence near the start that says most about the subject."""
    spoken = [message for message in messages if not message.notice and not message.bot] or messages
    best, best_score = "", 0.0
    for order, message in enumerate(spoken[:_CANDIDATE_MESSAGES]):
        weight = 0.8**order * (1 if message.author == spoken[0].author else 0.5)
        if 1.25 * weight <= best_score:
            continue
        for place, sentence in enumerate(sentences(message.text)[:6]):
            substance = min(len(topic_words(sentence[:LENGTH])), 4) / 4 + 0.01
            score = weight * 0.85**place * substance * (1.25 if cues.asks(sentence) else 1)
            if score > best_score:
                best, best_score = sentence, score
    best = best or next((words for message in spoken if (words := gist(message.text, LENGTH))), "")
    if not best:
        return "(attachment)" if any(message.attachments for message in spoken) else "(no text)"
    best = clip(best, LENGTH).rstrip(" .,:;")
    return best[0].upper() + best[1:] if best.split(" ", 1)[0].isalpha() and best[:2].islower() else best


def without_preamble(text: str) -> str:
    """A message's own words from where they come to the point."""
    words = own_words(text)
    preamble = _PREAMBLE.match(words)
    return words[preamble.end() :] if preamble else words
