"""The browser's message format: a length, a JSON header, then the arrays that it points into."""

import json
import struct
from typing import Any

import numpy as np


def pack(message: Any) -> bytes:
    """Each array becomes `{"$array": [dtype, offset, shape]}`. player/unpack.js reverses this."""
    body = bytearray()

    def stow(value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return value.item()
        body.extend(bytes(-len(body) % 8))
        pointer = {"$array": [value.dtype.name, len(body), value.shape]}
        body.extend(value.astype(value.dtype.newbyteorder("<"), copy=False).tobytes())
        return pointer

    header = json.dumps(message, default=stow, allow_nan=False, separators=(",", ":")).encode()
    return struct.pack("<I", len(header)) + header + body


def small(values: Any) -> np.ndarray[Any, Any]:
    """float32, for numbers that are only drawn."""
    with np.errstate(over="ignore"):
        return np.asarray(values, dtype=np.float32)
