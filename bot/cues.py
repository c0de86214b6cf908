"""Signs in a message's words that it asks, thanks or settles.

Question marks and thanks are known in many languages; the finer signs are English.
"""

import re


def any_of(phrases: str) -> str:
    """A pattern for whole words. Each line of `phrases` holds one or more alternatives."""
    return rf"\b(?:{'|'.join(line.strip() for line in phrases.strip().splitlines())})\b"


_QUESTION_MARK = re.compile(r"\?(?![\w=&])|[？؟¿]|[吗嗎呢][。\s]*$|[でま]すか(?!ら)")
_REQUEST = re.compile(
    any_of(r"""
    (?:how|why|where|what) (?:do|does|can|should|would|am|is|are) (?:i|we|you|one|my|it|this)
    is there (?:a|an|any|some)|is it possible|any (?:ideas?|suggestions?|advice|tips|help|thoughts)
    any ?(?:one|body) (?:knows?|have|has|here|else|able|using|tried|seen)
    (?:can|could|would) (?:you|u|someone|somebody|anyone|anybody)|help me|need (?:some )?help
    (?:please|pls|plz) (?:help|review|check|take|advise|merge|look|consider)
    for (?:your )?review|review ready
    wondering (?:if|how|what|whether|why)|curious (?:if|how|what|whether|why)
    (?:would|d) (?:really )?(?:appreciate|love (?:some|a|your|to get|to hear|feedback))
    (?:having|hit|facing|getting|hitting|experiencing) (?:\w+ ){0,3}(?:issues?|trouble|problems?|errors?)
    i (?:can'?t|cannot) (?:seem|get|find|figure)|i(?:'?m| am) (?:stuck|unable)|running into
    i (?:keep getting|get (?:an|the|this) error|don'?t understand)
    struggling (?:with|to)|i have (?:a|some) questions?
    """)
)
_THANKS = re.compile(
    any_of(r"""
    thanks?(?! in advance| anyway| to\b)|thankyou|thx|ty|tysm|tnx|cheers|appreciate it|much appreciated
    gracias|merci|danke|grazie|obrigad[oa]|valeu|bedankt|dzięki|спасибо|дякую|teşekkürler|شكرا|धन्यवाद
    """)
    + "|谢谢|謝謝|感谢|ありがと|감사|고마워"
)
_SOLVED = re.compile(
    any_of(r"""
    (?:that|it|this) (?:worked|works|did it|did the trick|fixed it|helped|helps|was it|explains)
    work(?:s|ed|ing) (?:now|great|perfectly|like a charm)|now (?:it )?works|nvm|never ?mind
    figured (?:it |that |this )?out|(?:fixed|sorted|found|got) it|solved|makes sense|exactly what i
    """)
)
_UNSOLVED = re.compile(
    any_of(r"""
    still (?:not|no|can'?t|do(?:es)?n'?t|get\w*|hav\w+|broken|fail\w*|stuck|see\w*|the same|happen\w*)
    no luck|same (?:error|issue|problem)|(?:doesn'?t|didn'?t|not|isn'?t) (?:work|help|fix|solve)\w*
    (?:haven'?t|not|never) (?:figured|solved)|unfortunately
    """)
)
_RESERVATION = re.compile(any_of("but|although|however|though"))
_DONE = re.compile(
    r"\W*(?:@\S+ +)?(?:(?:and|ok|okay|it'?s|this is|just|now|should be|all),? )*"
    r"(?:merged|fixed|resolved|done)\b"
)
_SHORT = 200
"""In a longer message, thanks are a courtesy on the way to something else."""


def _plain(words: str) -> str:
    return words.lower().replace("’", "'")


def has_question_mark(words: str) -> bool:
    return _QUESTION_MARK.search(words) is not None


def asks(words: str) -> bool:
    """A question, a request or a report of trouble."""
    return has_question_mark(words) or _REQUEST.search(_plain(words)) is not None


def thanks(words: str) -> bool:
    """Thanks with no reservation."""
    return (
        len(words) < _SHORT
        and bool(_THANKS.search(plain := _plain(words)))
        and not _RESERVATION.search(plain)
    )


def solved(words: str) -> bool:
    return _SOLVED.search(_plain(words[:_SHORT])) is not None


def unsolved(words: str) -> bool:
    return _UNSOLVED.search(_plain(words[:_SHORT])) is not None


def done(words: str) -> bool:
    """A helper's report that the thing asked for has been done."""
    return _DONE.match(_plain(words[:_SHORT])) is not None
