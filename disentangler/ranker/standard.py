"""`standard`: the ranker, with text meaning from static word-piece vectors."""

from disentangler.errors import UnbraidError
from disentangler.kinds import Job, Kind
from disentangler.model_file import ModelFile
from disentangler.ranker.packing import unpack_lexicon, unpack_network
from disentangler.ranker.scorer import Ranker
from disentangler.ranker.settings import StandardSettings


def _build(settings: StandardSettings, file: ModelFile | None) -> Ranker:
    if file is None:
        raise UnbraidError("The standard model's file is missing. Install Unbraid again.")
    return Ranker("standard", unpack_lexicon(file), unpack_network(file))


def _fit(settings: StandardSettings, job: Job) -> ModelFile:
    from disentangler.ranker.training.fitting import fit

    return fit("standard", settings, job, distil=settings.distil and job.start is None)


KIND = Kind(StandardSettings, _build, _fit, adaptable=True)
