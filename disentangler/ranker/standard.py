"""`standard`: the ranker, with text meaning from static word-piece vectors."""

from disentangler.kinds import Job, Kind
from disentangler.model_file import ModelFile
from disentangler.ranker.layout import STATIC
from disentangler.ranker.packing import unpack_lexicon, unpack_network
from disentangler.ranker.scorer import Ranker
from disentangler.ranker.settings import RankerSettings


def _build(settings: RankerSettings, file: ModelFile | None) -> Ranker:
    if file is None:
        raise ValueError("the shipped weights are missing")
    return Ranker("standard", unpack_lexicon(file), unpack_network(file, STATIC))


def _fit(settings: RankerSettings, job: Job) -> ModelFile:
    from disentangler.ranker.training.fitting import fit

    return fit("standard", settings, job)


KIND = Kind(RankerSettings, _build, _fit, adaptable=True)
