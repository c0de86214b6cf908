"""Signs in a message's words that it asks, thanks or settles.

Question marks and thanks are known in many languages; the finer signs are English.
"""

import re


def _any(phrases: str) -> re.Pattern[str]:
    """Matches lower-case text. A line of `phrases` is one or more alternatives."""
    return re.compile(rf"\b(?:{'|'.join(line.strip() for line in phrases.strip().splitlines())})\b")


_QUESTION_MARK = re.compile(r"[?？؟](?![\w=&])|[？¿]|[吗嗎呢]\W*$|ですか|ますか")
_REQUEST = _any(
    r"""
    how (?:do|can|should|would|does) (?:i|we|you|one)|is there (?:a|an|any|some)|is it possible
    any ?(?:one|body) (?:know|have|has|here|else|able|using|tried|seen)|any (?:ideas?|suggestions?|advice|tips|help)
    (?:can|could|would) (?:you|u|someone|somebody|anyone|anybody)|please (?:help|review|check|take|advise)
    need (?:some )?help|wondering (?:if|how|what|whether|why)|(?:would|'?d) (?:really )?(?:appreciate|love (?:some|a|your))
    """
)
_TROUBLE = _any(
    r"""
    (?:having|running into|ran into|facing|getting|hitting) (?:\w+ ){0,3}(?:issues?|trouble|problems?|errors?)
    i (?:can'?t|cannot) (?:seem|get|find|figure)|i'?m (?:stuck|struggling|unable|trying to)
    """
)
_THANKS = _any(
    r"""
    thanks?(?! in advance| anyway| to\b)|thankyou|thx|ty|tysm|tnx|cheers|appreciate it|much appreciated
    gracias|merci|danke|grazie|obrigad[oa]|valeu|bedankt|dzięki|спасибо|дякую|teşekkürler|شكرا|धन्यवाद
    """
)
_UNSPACED_THANKS = re.compile("谢谢|謝謝|感谢|ありがと|감사|고마워")
_SOLVED = _any(
    r"""
    (?:that|it|this) (?:worked|works|did it|did the trick|fixed it|helped|helps|was it)|works? (?:now|great|perfectly)
    working now|now (?:it )?works|figured (?:it|that|this) out|(?:fixed|solved|sorted|found|got) it|solved|nvm|never ?mind
    makes sense|exactly what i
    """
)
_UNSOLVED = _any(
    r"""
    still|no luck|same (?:error|issue|problem|thing)|(?:doesn'?t|didn'?t|does not|did not|not|isn'?t) (?:work|help|fix)\w*
    """
)
_DONE = re.compile(
    r"\W*(?:(?:and|ok|okay|it'?s|this is|just|now|should be|all) )*(?:merged|fixed|resolved|done)\b"
)


def _plain(words: str) -> str:
    return words.lower().replace("’", "'")


def has_question_mark(words: str) -> bool:
    return _QUESTION_MARK.search(words) is not None


def asks(words: str) -> bool:
    """A question, a request or a report of trouble."""
    return has_question_mark(words) or bool(_REQUEST.search(plain := _plain(words)) or _TROUBLE.search(plain))


def thanks(words: str) -> bool:
    return bool(_THANKS.search(words.lower()) or _UNSPACED_THANKS.search(words))


def solved(words: str) -> bool:
    return _SOLVED.search(_plain(words)) is not None


def unsolved(words: str) -> bool:
    return _UNSOLVED.search(_plain(words)) is not None


def done(words: str) -> bool:
    """A helper's report that the thing asked for has been done."""
    return _DONE.match(_plain(words)) is not None
