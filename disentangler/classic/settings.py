"""The hyperparameters of the classic model."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

GROUPS = ("chat", "discourse", "content")


class ClassicSettings(Struct, frozen=True):
    chat: Annotated[bool, Meta(description="Use time gaps, authors and mentions.")] = True
    discourse: Annotated[bool, Meta(description="Use greetings, answers, thanks, questions and length.")] = (
        True
    )
    content: Annotated[bool, Meta(description="Use shared words, jargon, code and links.")] = True
    window: Annotated[float, Meta(ge=0, le=1e9, description="Seconds within which messages are paired.")] = (
        1477
    )
    recent: Annotated[int, Meta(ge=1, le=500, description="Messages that are paired however old.")] = 5
    reach: Annotated[int, Meta(ge=1, le=500, description="The most messages that one is paired with.")] = 50
    threshold: Annotated[
        float, Meta(gt=0, lt=1, description="The probability above which a pair votes to join.")
    ] = 0.5
    classifier: Annotated[
        Literal["logistic", "forest"], Meta(description="Logistic regression or a random forest.")
    ] = "logistic"
    c: Annotated[float, Meta(gt=0, le=1e6, description="Logistic regression's inverse regularisation.")] = 1
    trees: Annotated[int, Meta(ge=1, le=1000, description="Trees in the forest.")] = 50
    leaf: Annotated[int, Meta(ge=1, description="The fewest pairs in a leaf of the forest.")] = 5
    sample: Annotated[
        int, Meta(ge=2, description="The most labelled messages to fit on, drawn at random.")
    ] = 10_000

    def __post_init__(self) -> None:
        if not self.groups:
            raise ValueError("switch on at least one of chat, discourse and content")

    @property
    def groups(self) -> tuple[str, ...]:
        return tuple(group for group in GROUPS if getattr(self, group))
