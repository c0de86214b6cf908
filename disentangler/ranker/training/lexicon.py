"""Distils a vector for each word piece from a sentence encoder, so that `standard` runs without one."""

import json
import unicodedata
from collections.abc import Mapping
from functools import reduce

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, diags
from scipy.sparse.linalg import LinearOperator, cg

from disentangler.ranker import characters
from disentangler.ranker.encoder import Encoder
from disentangler.ranker.layout import CODE_POINTS, LEXICON, PIECES, STATIC, Record
from disentangler.ranker.tone import Floats
from disentangler.ranker.words import FIRST_WORD, piece_slot

_RIDGE = 0.03
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")


def distil_lexicon(encoder: Encoder, sentences: Mapping[str, Floats]) -> Record:
    """`sentences` holds what the encoder gives for each of many texts."""
    pieces: dict[str, int] = json.loads(encoder.vocabulary.read_bytes())["model"]["vocab"]
    ends = pieces["[CLS]"], pieces["[SEP]"]
    pieces = {piece: id for piece, id in pieces.items() if piece.removeprefix("##").isalnum()}
    framed = np.array([(ends[0], id, ends[1]) for id in range(PIECES)])
    alone = np.concatenate([encoder.states(some).mean(axis=1) for some in np.array_split(framed, 120)])
    # Zipf's law turns a piece's rank into its rarity. Single characters count as fairly common.
    rank = np.concatenate([np.full(FIRST_WORD, 200), np.arange(1, PIECES - FIRST_WORD + 1)])[:, None]
    prior = ((alone - alone[FIRST_WORD:].mean(axis=0)) * rank / (rank + 300)).astype(np.float32)

    wordy = set(pieces.values())
    bags = [[id for id in encoder.token_ids(text) if id in wordy] for text in sentences]
    vectors = _fit_sums(bags, np.array([rows[0] for rows in sentences.values()]), prior)
    _, spread, axes = np.linalg.svd((vectors / np.sqrt(rank + 300))[FIRST_WORD:], full_matrices=False)
    vectors = vectors @ axes[:STATIC].T / np.sqrt(spread[:STATIC] / spread[0])

    lexicon: Record = np.zeros(1, LEXICON)
    scales = np.abs(vectors).max(axis=1) / 127
    lexicon["piece_vectors"] = np.round(vectors / scales[:, None])
    lexicon["piece_scales"][0, list(wordy)] = scales[list(wordy)]
    lexicon["character_kinds"] = [_kind(chr(point)) for point in range(CODE_POINTS)]
    for piece, id in pieces.items():
        start = characters.CONTINUED if piece.startswith("##") else characters.WHOLE
        hashed = reduce(characters.extend, map(ord, piece.removeprefix("##")), start)
        lexicon["pieces"][0, piece_slot(lexicon[0], hashed)] = hashed, id
    return lexicon


def _fit_sums(bags: list[list[int]], targets: Floats, prior: Floats) -> Floats:
    """Move the vectors by ridge regression, until a text's pieces add up to what the encoder gives it."""
    ids, starts = np.concatenate(bags).astype(np.int64), np.cumsum([0, *map(len, bags)])
    counts = csr_matrix((np.ones(len(ids), np.float32), ids, starts), (len(bags), PIECES))
    design = diags(1 / (np.linalg.norm(counts @ prior, axis=1) + 1)) @ counts
    sums, targets = design @ prior, targets - targets.mean(axis=0)
    sums -= sums.mean(axis=0)
    residuals = targets * ((sums * sums).sum() / (sums * targets).sum()) - sums
    diagonal = np.asarray(design.multiply(design).sum(axis=0)).T + _RIDGE

    def normal(flat: NDArray[np.float32]) -> NDArray[np.float32]:
        change = flat.reshape(prior.shape)
        return np.ravel(design.T @ (design @ change) + _RIDGE * change)

    size = (prior.size, prior.size)
    jacobi = LinearOperator(
        size, lambda flat: np.ravel(flat.reshape(prior.shape) / diagonal), dtype=np.float32
    )
    change = cg(
        LinearOperator(size, normal, dtype=np.float32), np.ravel(design.T @ residuals), maxiter=12, M=jacobi
    )[0]
    return np.asarray(prior + change.reshape(prior.shape), np.float32)


def _kind(character: str) -> int:
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character.isspace() or category == "Cc":
        return characters.SPACE
    if character in "?？؟¿":
        return characters.QUESTION
    if category == "Nd":
        return characters.DIGIT
    # Marks, such as Indic vowel signs, belong to their word. A variation selector belongs to an emoji.
    if category[0] not in "LM" or name.startswith("VARIATION"):
        return characters.SYMBOL
    return characters.UNSPACED if name.startswith(_UNSPACED_SCRIPTS) else characters.LETTER
