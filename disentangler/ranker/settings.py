"""The ranker's hyperparameters."""

from typing import Annotated

from msgspec import Meta, Struct

from disentangler.ranker.encoder import DEFAULT_ENCODER


class RankerSettings(Struct, frozen=True):
    messages: Annotated[
        int, Meta(ge=1000, le=100_000_000, description="Most messages to learn from, repeats included.")
    ] = 1_000_000
    learning_rate: Annotated[float, Meta(gt=0, le=0.1, description="The largest step of the weights.")] = (
        0.004
    )
    weight_decay: Annotated[float, Meta(ge=0, le=10, description="Pull towards simple weights.")] = 0.4
    dropout: Annotated[float, Meta(ge=0, le=1, description="Share of words hidden while learning.")] = 0.35
    simulated: Annotated[
        float, Meta(ge=0, le=1, description="Share of chat replayed with other paces and manners.")
    ] = 0.75
    opening_bias: Annotated[
        float, Meta(ge=-10, le=10, description="How much more readily a slow channel opens conversations.")
    ] = 1.4
    silence_bias: Annotated[
        float, Meta(ge=-10, le=10, description="How much more readily one opens after an unusual silence.")
    ] = 1.6
    youth_bias: Annotated[
        float, Meta(ge=-10, le=10, description="How much a young conversation is preferred to a long one.")
    ] = 1.3
    without: Annotated[
        str, Meta(description="Features to leave out: names or patterns like *cosine*, separated by spaces.")
    ] = ""


class StandardSettings(RankerSettings, frozen=True):
    distil: Annotated[
        bool, Meta(description="Make the word-piece vectors afresh. Needs the `semantic` extra.")
    ] = False


class SemanticSettings(RankerSettings, frozen=True):
    encoder: Annotated[
        str, Meta(description="A Hugging Face repository or a folder, with tokenizer.json and an ONNX model.")
    ] = DEFAULT_ENCODER
    tokens: Annotated[int, Meta(ge=8, le=512, description="Tokens of a message that the encoder reads.")] = 64
