"""A sentence encoder run through ONNX Runtime."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from disentangler.errors import UnbraidError

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_CHARACTERS = 1000
_FIRST_WORDS = slice(1, 4)
_ADDRESS = re.compile(r"^\s*(?:@\S+|\S+[:,])\s+(?=\S)")
"""Two messages to the same person are not about the same thing."""


class Encoder:
    """`source` is a folder, or a Hugging Face repository, with `tokenizer.json` and an ONNX model."""

    def __init__(self, source: str, tokens: int) -> None:
        try:
            import onnxruntime
            from tokenizers import Tokenizer, Truncation
        except ImportError as error:
            raise UnbraidError(
                "The sentence encoder needs an extra. Install it with: pip install 'unbraid[semantic]'"
            ) from error
        self.weights = _find(source, _WEIGHTS)
        options = onnxruntime.SessionOptions()
        # One text is too little to share out, and channels already run side by side.
        options.intra_op_num_threads = 1
        self.vocabulary = _find(source, ("tokenizer.json",))
        try:
            tokenizer = Tokenizer.from_file(self.vocabulary)
            tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=tokens)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(self.weights, options, ["CPUExecutionProvider"])
        except Exception as error:  # Neither library has a base class of its own.
            raise UnbraidError(f"{source}: the encoder's files are damaged. Fetch them again.") from error
        self._inputs = [entry.name for entry in self._session.get_inputs()]

    def encode(self, text: str) -> NDArray[np.float32]:
        """Three rows: the text's unit vector, and how its first words and its end differ from that.

        Never batched: a quantised model's result would depend on the rest of the batch.
        """
        states = self.states(np.array([self.token_ids(text)]))[0]
        mean = states.mean(axis=0)
        start, end = states[_FIRST_WORDS].mean(axis=0), states[-1]
        return np.asarray(np.stack([mean, start - mean, end - mean]) / np.linalg.norm(mean))

    def token_ids(self, text: str) -> list[int]:
        said = _ADDRESS.sub("", text[:_CHARACTERS])
        return list(self._tokenizer.encode(said.encode(errors="replace").decode()).ids)

    def fingerprint(self) -> NDArray[np.float32]:
        """Nearly the same for copies and quantisations of one encoder, and far apart for different ones."""
        return np.asarray(self.encode("Has anyone got the build to pass since yesterday's upgrade?")[0])

    def states(self, ids: NDArray[np.int64]) -> NDArray[np.float32]:
        """The output for each token, for each row of token ids."""
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return np.asarray(
            self._session.run(None, {name: given[name] for name in self._inputs})[0], np.float32
        )


def _find(source: str, names: tuple[str, ...]) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError

    if Path(source).is_dir():
        if found := [Path(source, name) for name in names if Path(source, name).is_file()]:
            return found[0]
        raise UnbraidError(f"{source}: the encoder's folder has no {names[0]}. Put it there.")
    for name in names:
        try:
            cached = try_to_load_from_cache(source, name)
            return Path(cached if isinstance(cached, str) else hf_hub_download(source, name))
        except EntryNotFoundError:
            continue
        except (OSError, ValueError):
            break
    raise UnbraidError(
        f"{source}: could not fetch the encoder's {names[0]} from huggingface.co. Check the name and the "
        "connection, or give a folder with the `encoder` setting."
    )
