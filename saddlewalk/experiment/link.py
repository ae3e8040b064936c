"""An experiment in an address: its JSON, compressed by zlib, in URL-safe base64."""

import base64
import zlib

from saddlewalk.experiment.errors import ExperimentError
from saddlewalk.experiment.limits import FILE_BYTES
from saddlewalk.experiment.model import Experiment, load

PARAMETER = "race"


def encode(experiment: Experiment) -> str:
    return (
        base64.urlsafe_b64encode(zlib.compress(experiment.to_json().encode(), 9))
        .decode()
        .rstrip("=")
    )


def decode(token: str) -> Experiment:
    unpacker = zlib.decompressobj()
    try:
        # Mail and chat programs add spaces and stray punctuation, which base64 skips.
        text = unpacker.decompress(base64.urlsafe_b64decode(token + "=="), FILE_BYTES + 1)
    except (ValueError, zlib.error):
        raise ExperimentError(
            "part of it was changed or cut off; copy the whole address again"
        ) from None
    if not unpacker.eof and len(text) <= FILE_BYTES:
        raise ExperimentError("its end is cut off; copy the whole address again")
    return load(text)


def address(experiment: Experiment, base_url: str, page: str = "") -> str:
    """A network has a page of its own; any other race opens on the first."""
    page = page or ("network" if experiment.surface.is_network else "")
    return f"{base_url.rstrip('/')}/{page}?{PARAMETER}={encode(experiment)}"
