"""A model on disk: one zip of NumPy arrays and a JSON header, never a pickle."""

import zipfile
import zlib
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from disentangler.errors import UnbraidError

FORMAT_VERSION = 4
MAX_UNPACKED_BYTES = 1 << 30
_HEADER = "model.json"


class Header(msgspec.Struct, frozen=True):
    kind: str
    features: list[str]
    """Checked against the code on loading, so that weights never meet the wrong inputs."""
    settings: dict[str, Any]
    training_data: list[str]
    format_version: int = FORMAT_VERSION


class ModelFile(msgspec.Struct, frozen=True):
    header: Header
    arrays: Mapping[str, NDArray[Any]]

    def to_bytes(self) -> bytes:
        """The same model always gives the same bytes."""
        packed = BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr(zipfile.ZipInfo(_HEADER), msgspec.json.format(msgspec.json.encode(self.header)))
            for name, array in self.arrays.items():
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)
        return packed.getvalue()


def damaged(path: Path, cause: object) -> UnbraidError:
    return UnbraidError(
        f"{path}: not a usable model file ({cause}). Copy it again, or rebuild it with `unbraid train`."
    )


def read_model_file(path: Path) -> ModelFile:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError("it unpacks to more than 1 GiB")
            header = msgspec.json.decode(archive.read(_HEADER), type=Header)
            if header.format_version > FORMAT_VERSION:
                raise UnbraidError(
                    f"{path}: model format {header.format_version} is from a later release. Upgrade Unbraid."
                )
            arrays = {
                name.removesuffix(".npy"): np.load(BytesIO(archive.read(name)), allow_pickle=False)
                for name in archive.namelist()
                if name.endswith(".npy")
            }
    except (OSError, EOFError, KeyError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise damaged(path, error) from error
    return ModelFile(header, arrays)
