"""Single-pass clustering of tf-idf vectors (Shen et al., 2006; Riabinin and Wang, 2008)."""

import math
from collections import Counter, deque
from itertools import product
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct, structs

from disentangler.errors import UnbraidError
from disentangler.kinds import Job, Kind
from disentangler.messages import Message
from disentangler.model_file import Header, ModelFile
from disentangler.reference_words import QUESTION_WORDS, THANKS, count_words, split_words, surprisals, word_id
from disentangler.scoring import OPENS, Choice
from disentangler.voting import vote

_TYPES = ("declarative", "interrogative", "imperative", "conditional")
_SUBJECTS = ("none", "first person", "second person", "third person")
FORMS = tuple(", ".join(form) for form in product(_TYPES, _SUBJECTS))
_PRONOUNS = {"i": 1, "we": 1, "you": 2, "u": 2, "he": 3, "she": 3, "it": 3, "they": 3}
_COMMANDS = frozenset({"try", "use", "run", "check", "see", "look", "add", "put", "set", "make", "please"})
_CLOSINGS = THANKS | {"bye", "goodbye", "goodnight", "cya", "np", "welcome"}
_UNSEEN_SURPRISAL = 12.0
_PRIOR_PAIRS = 20


class SinglePassSettings(Struct, frozen=True):
    variant: Annotated[
        Literal["centroid", "A", "B", "C", "D"],
        Meta(description="A weights a centroid by recency; B, C and D take the nearest message."),
    ] = "C"
    threshold: Annotated[
        float, Meta(ge=0, le=1, description="The similarity above which a message joins.")
    ] = 0.1
    window: Annotated[int, Meta(ge=1, le=500, description="How many earlier messages are compared.")] = 10
    short: Annotated[
        int, Meta(ge=0, description="A message of fewer words than this joins the latest conversation.")
    ] = 3
    closing: Annotated[bool, Meta(description="Thanks and farewells join the latest conversation.")] = True
    names: Annotated[bool, Meta(description="The author's name counts as a word of the message.")] = True


def _form(text: str, words: list[str]) -> int:
    """The index in FORMS of a message's sentence type and subject pronoun."""
    opening = words[:2]
    if "?" in text or not QUESTION_WORDS.isdisjoint(opening):
        kind = "interrogative"
    elif not _COMMANDS.isdisjoint(opening):
        kind = "imperative"
    else:
        kind = "conditional" if "if" in words or "unless" in words else "declarative"
    subject = next((_PRONOUNS[word] for word in words if word in _PRONOUNS), 0)
    return _TYPES.index(kind) * len(_SUBJECTS) + subject


class SinglePassModel:
    kind = "single-pass"

    def __init__(self, settings: SinglePassSettings, file: ModelFile | None) -> None:
        if file is None:
            raise UnbraidError("The single-pass model's counts are missing. Install Unbraid again.")
        self.settings, self.history = settings, settings.window
        self.idf = surprisals(file.arrays)
        self.likelihoods = file.arrays["likelihoods"].astype(np.float32)
        if file.header.features != list(FORMS) or self.likelihoods.shape != (len(FORMS), len(FORMS)):
            raise ValueError("it was counted over other sentence forms")
        self.recency = np.linspace(1, 0, settings.window, endpoint=False, dtype=np.float32)

    def scorer(self) -> "SinglePassScorer":
        return SinglePassScorer(self)


class SinglePassScorer:
    """Every sequence here runs from the newest message backwards."""

    def __init__(self, model: SinglePassModel) -> None:
        self._model, size = model, model.history
        self._vectors: deque[dict[str, float]] = deque(maxlen=size + 1)
        self._forms: deque[int] = deque(maxlen=size + 1)
        self._conversations: deque[int] = deque(maxlen=size)
        self._cosines = np.zeros((size + 1, size + 1), dtype=np.float32)
        self._follows = False

    def read(self, message: Message) -> None:
        settings, idf = self._model.settings, self._model.idf
        words = [] if message.notice else split_words(message.text)
        terms = Counter(words)
        if settings.names and not message.notice:
            terms.update(split_words(message.display_name)[:1])
        vector = {term: count * idf.get(word_id(term), _UNSEEN_SURPRISAL) for term, count in terms.items()}
        length = math.hypot(*vector.values()) or 1.0
        vector = {term: weight / length for term, weight in vector.items()}
        self._vectors.appendleft(vector)
        self._forms.appendleft(_form(message.text, words))
        self._follows = not message.notice and (
            len(words) < settings.short or (settings.closing and not _CLOSINGS.isdisjoint(words[:2]))
        )
        # fsum gives the same sum in whichever order a set yields its words.
        row = [
            math.fsum([vector[term] * other[term] for term in vector.keys() & other])
            for other in self._vectors
        ]
        self._cosines[1:, 1:] = self._cosines[:-1, :-1]
        self._cosines[0, : len(row)] = self._cosines[: len(row), 0] = row

    def choose(self) -> Choice:
        if not self._conversations:
            return OPENS, 0, 1.0
        if self._follows:
            return self._conversations[0], 1, 0.5
        nearest, similarity = self._most_similar()
        # Similarity is no probability, so confidence merely grows with the distance from the threshold.
        threshold = self._model.settings.threshold
        confidence = min(0.5 + abs(similarity - threshold) / 2, 1.0)
        if similarity > threshold:
            return self._conversations[nearest], nearest + 1, confidence
        return OPENS, 0, confidence

    def place(self, conversation: int) -> None:
        self._conversations.appendleft(conversation)

    def _most_similar(self) -> tuple[int, float]:
        model, count = self._model, len(self._conversations)
        variant, cosines = model.settings.variant, self._cosines[0, 1 : count + 1]
        weights = model.recency[:count] if variant in ("A", "C") else np.ones(count, dtype=np.float32)
        if variant in ("centroid", "A"):
            # Divided by their centroid's length, its members' cosines add up to the centroid's.
            conversations = np.array(self._conversations)
            together = conversations[:, None] == conversations
            among = together * np.outer(weights, weights) * self._cosines[1 : count + 1, 1 : count + 1]
            lengths = np.sqrt((together * among.sum(axis=1)).sum(axis=1) + 1e-12)
            return vote(conversations, weights * cosines / lengths)
        if variant == "D":
            later, *earlier = self._forms
            weights = model.likelihoods[later, earlier]
        similarities = weights * cosines
        nearest = int(similarities.argmax())
        return nearest, float(similarities[nearest])


def _fit(settings: SinglePassSettings, job: Job) -> ModelFile:
    """Count words, and how much likelier than usual each two sentence forms are to share a conversation."""
    pairs, together = np.zeros((2, len(FORMS), len(FORMS)))
    for done, transcript in enumerate(job.transcripts):
        job.progress("Counting", done / len(job.transcripts))
        window: deque[tuple[int, str]] = deque(maxlen=settings.window)
        for message in transcript.messages:
            if not message.notice and (label := transcript.conversations.get(message.id)) is not None:
                form = _form(message.text, split_words(message.text))
                for earlier_form, earlier_label in window:
                    pairs[form, earlier_form] += 1
                    together[form, earlier_form] += label == earlier_label
                window.append((form, label))
    usual = (together.sum() + 1) / (pairs.sum() + 2)
    likelihoods = (together / usual + _PRIOR_PAIRS) / (pairs + _PRIOR_PAIRS)
    arrays = {**count_words(job.transcripts), "likelihoods": likelihoods.astype(np.float32)}
    job.progress("Counted", 1.0)
    return ModelFile(Header("single-pass", list(FORMS), structs.asdict(settings), job.sources), arrays)


KIND = Kind(
    SinglePassSettings, SinglePassModel, _fit, tunable=frozenset(SinglePassSettings.__struct_fields__)
)
