"""Turn whatever is wrong with an experiment into one line that names the field and the mend."""

import difflib
from collections.abc import Collection
from typing import Any

from pydantic import ValidationError

_OTHER_WORDS = {"learning_rate": "lr", "rate": "lr", "optimizers": "racers", "iterations": "steps"}


class ExperimentError(ValueError):
    """Bad input. The message is one line, fit to show as it is."""


def quoted(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= 40 else text[:39] + "…"


def unknown(kind: str, name: str, choices: Collection[str]) -> str:
    close = difflib.get_close_matches(_OTHER_WORDS.get(name, name.lower()[:40]), choices, n=1)
    mend = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(choices)}"
    return f"unknown {kind} {quoted(name)}; {mend}"


def one_line(error: ValidationError) -> ExperimentError:
    first = error.errors()[0]
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"])
    if first["type"] == "value_error":
        problem = str(first["ctx"]["error"])
    elif first["type"] == "missing":
        problem = "is required"
    else:
        expected = first["msg"].replace("Input should", "must").replace("a valid ", "a ")
        expected = expected.replace("tuple", "list").replace("a integer", "a whole number")
        problem = f"{expected.split(', unable')[0].split(', got')[0]}, not {quoted(first['input'])}"
    return ExperimentError(f"{place.lstrip('.')}: {problem}" if place else problem)
