"""Read names and knobs out of the declarations of optimizers, schedules and surfaces."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationInfo, create_model, field_validator

from saddlewalk.experiment.errors import quoted, unknown


class Checked(BaseModel):
    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, extra="forbid", validate_default=True, defer_build=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _no_truth_for_number(cls, value: Any, info: ValidationInfo) -> Any:
        if (
            isinstance(value, bool)
            and cls.model_fields[str(info.field_name)].annotation is not bool
        ):
            raise ValueError(f"cannot be {str(value).lower()}")
        return value


class Declared(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def aliases(self) -> tuple[str, ...]: ...
    @property
    def function(self) -> Callable[..., Any]: ...


Entry = TypeVar("Entry", bound=Declared)


def look_up(kind: str, name: Any, registry: Mapping[str, Entry]) -> Entry:
    """Letter case, spaces, hyphens and underscores do not matter."""
    if not isinstance(name, str):
        example = next(iter(registry))
        raise ValueError(f"needs the name of its {kind}, such as {example!r}, not {quoted(name)}")
    if name in registry:
        return registry[name]
    for entry in registry.values():
        if _bare(name) in map(_bare, (entry.name, entry.title, *entry.aliases)):
            return entry
    raise ValueError(unknown(kind, name, registry))


def _bare(name: str) -> str:
    return re.sub(r"[\s_'’-]", "", name.lower())


@cache
def knob_model(function: Callable[..., Any]) -> type[Checked]:
    """A model of the function's keyword-only parameters."""
    fields: dict[str, Any] = {
        name: (parameter.annotation, parameter.default)
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY
    }
    return create_model(function.__name__, __base__=Checked, **fields)


def refuse_strangers(given: Mapping[Any, Any], known: list[str], owner: str) -> None:
    for name in given:
        if name not in known:
            raise ValueError(unknown(f"{owner} field", str(name), known))


def with_knobs(given: Mapping[str, Any], entry: Declared, fields: list[str]) -> dict[str, Any]:
    """`given`, with the entry's knobs checked and their defaults filled in."""
    model = knob_model(entry.function)
    names = model.model_fields
    refuse_strangers(given, [*fields, *names], entry.name)
    knobs = model.model_validate({name: given[name] for name in names if name in given})
    return {name: value for name, value in given.items() if name not in names} | knobs.__dict__


@dataclass(frozen=True)
class Knob:
    """All that a widget or a reference entry needs to know."""

    name: str
    title: str
    help: str
    kind: str
    """"number", "integer", "boolean" or "string"."""
    default: Any
    slider: tuple[float, float, str] | None
    choices: tuple[str, ...]
    bounds: tuple[tuple[str, float], ...]
    """Each as a sign, such as "≥", and a number."""


_SIGNS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


@cache
def knobs_of(owner: type[BaseModel] | Callable[..., Any]) -> dict[str, Knob]:
    """The described fields of a model, or the knobs of a declared function."""
    model: Any = owner if isinstance(owner, type) else knob_model(owner)
    knobs = {}
    for name, schema in model.model_json_schema()["properties"].items():
        field = {**schema, **schema.get("anyOf", [{}])[0]}
        if "description" in field and "type" in field:
            knobs[name] = Knob(
                name,
                field["title"],
                field["description"],
                field["type"],
                field.get("default"),
                tuple(field["slider"]) if "slider" in field else None,
                tuple(field.get("enum", ())),
                tuple((sign, field[key]) for key, sign in _SIGNS.items() if key in field),
            )
    return knobs
