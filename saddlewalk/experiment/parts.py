"""A surface, a schedule and a racer. Each holds the knobs of its declaration as extra fields."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import ConfigDict, Field, field_validator, model_serializer, model_validator

from optimizers import OPTIMIZERS, SCHEDULES, Optimizer
from optimizers.knobs import Rate, knob
from saddlewalk.experiment.errors import quoted
from saddlewalk.experiment.knobs import (
    Checked,
    Knob,
    knobs_of,
    look_up,
    refuse_strangers,
    with_knobs,
)
from surfaces import SURFACES, Surface
from surfaces.formula import FormulaSurface

MOST_RACERS = 32
LONGEST_LABEL = 60


class Part(Checked):
    model_config = ConfigDict(extra="allow")

    @property
    def knobs(self) -> dict[str, Any]:
        return self.model_extra or {}


def _as_object(given: Any, key: str) -> Mapping[str, Any]:
    """A bare string stands for an object that has only its name."""
    if isinstance(given, str):
        return {key: given}
    if not isinstance(given, Mapping):
        raise ValueError(f"must be a name or an object, not {quoted(given)}")
    return given


class SurfaceSpec(Part):
    """A declared surface with its knobs, or a formula with the window to view it in."""

    name: str | None = None
    formula: str | None = None
    view: tuple[tuple[float, float], ...] | None = None

    @model_validator(mode="before")
    @classmethod
    def _resolve(cls, given: Any) -> Any:
        given = _as_object(given, "name")
        if "formula" not in given:
            if "name" not in given:
                refuse_strangers(given, ["name", "formula"], "surface")
            entry = look_up("surface", given.get("name"), SURFACES)
            return {**with_knobs(given, entry, ["name"]), "name": entry.name}
        refuse_strangers(given, ["formula", "view"], "formula")
        if not isinstance(given["formula"], str):
            raise ValueError(f"formula must be text, not {quoted(given['formula'])}")
        if given.get("view") is None:
            return {**given, "view": _typed(given["formula"], None).view.tolist()}
        return given

    @model_validator(mode="after")
    def _check_view(self) -> "SurfaceSpec":
        if self.formula is None or self.view is None:
            return self
        dim = _typed(self.formula, None).dim
        if len(self.view) != dim:
            raise ValueError(f"view needs {dim} [low, high] pair(s), one for each variable")
        for low, high in self.view:
            if not (-1e9 <= low < high <= 1e9 and high - low > 1e-6 * max(1, abs(low))):
                raise ValueError(f"view [{low:g}, {high:g}] must go from low to high, within ±1e9")
        surface = self.build()
        with np.errstate(all="ignore"):
            if not abs(surface.loss(surface.start(0))) < 1e30:
                raise ValueError("the formula has no finite value in view; move the view")
        return self

    @model_serializer
    def _one_form(self) -> dict[str, Any]:
        if self.name:
            return {"name": self.name, **self.knobs}
        return {"formula": self.formula, "view": [list(edges) for edges in self.view or ()]}

    @property
    def title(self) -> str:
        return SURFACES[self.name].title if self.name else "Your formula"

    @property
    def is_network(self) -> bool:
        return self.name == "network"

    def build(self) -> Surface:
        if self.name:
            return _declared(self.name, tuple(self.knobs.items()))
        return _typed(self.formula, self.view)


@lru_cache(maxsize=64)
def _declared(name: str, knobs: tuple[tuple[str, Any], ...]) -> Surface:
    return SURFACES[name].function(**dict(knobs))


@lru_cache(maxsize=32)
def _typed(formula: str, view: tuple[tuple[float, float], ...] | None) -> Surface:
    return FormulaSurface(formula, view)


class ScheduleSpec(Part):
    name: str
    warmup: Annotated[
        int,
        knob("Warm-up", "How long the rate takes to ramp up.", (0, 100, "linear"), ge=0, le=10**9),
    ] = 0
    unit: Annotated[
        Literal["steps", "epochs"],
        Field(title="Count in", description="The schedule's unit of time."),
    ] = "steps"

    @model_validator(mode="before")
    @classmethod
    def _resolve(cls, given: Any) -> Any:
        given = _as_object("constant" if given is None else given, "name")
        entry = look_up("schedule", given.get("name", "constant"), SCHEDULES)
        return {**with_knobs(given, entry, list(cls.model_fields)), "name": entry.name}


Clip = Annotated[
    float, knob("Clip gradient", "The largest gradient norm let through.", (0.01, 100, "log"), gt=0)
]
BatchSize = Annotated[
    int,
    knob("Batch size", "Examples in each step; 1 is stochastic descent.", (1, 1000, "log"), ge=1),
]


class Racer(Part):
    optimizer: str
    lr: Rate | None = None
    """None until the engine chooses one."""
    lr_auto: bool = False
    """Whether the rate is the product's choice, to be made again when the surface changes."""
    schedule: ScheduleSpec = Field(default=None)  # type: ignore[assignment]
    batch_size: BatchSize | None = None
    clip: Clip | None = None
    label: str | None = None
    color: Annotated[int, Field(ge=0, lt=MOST_RACERS)] | None = None
    """The racer's place in the palette, which it keeps when others come and go."""

    @model_validator(mode="before")
    @classmethod
    def _resolve(cls, given: Any) -> Any:
        given = dict(_as_object(given, "optimizer"))
        if "optimizer" not in given and "name" in given:
            given["optimizer"] = given.pop("name")
        entry = look_up("optimizer", given.get("optimizer"), OPTIMIZERS)
        return {**with_knobs(given, entry, list(cls.model_fields)), "optimizer": entry.name}

    @field_validator("label")
    @classmethod
    def _one_short_line(cls, label: str | None) -> str | None:
        label = " ".join((label or "").split())
        if len(label) > LONGEST_LABEL:
            raise ValueError(f"has at most {LONGEST_LABEL} characters, not {len(label)}")
        if any(c < " " or "\x7f" <= c <= "\x9f" or "\ud800" <= c <= "\udfff" for c in label):
            raise ValueError("cannot hold control characters")
        return label or None

    @property
    def rule(self) -> Optimizer:
        return OPTIMIZERS[self.optimizer]

    @property
    def all_knobs(self) -> dict[str, Knob]:
        """Under the names that `setting` takes."""
        own = knobs_of(Racer)
        schedule = knobs_of(SCHEDULES[self.schedule.name].function) | knobs_of(ScheduleSpec)
        timing = {f"schedule.{name}": knob for name, knob in schedule.items()}
        return {"lr": own["lr"], **knobs_of(self.rule.function), **timing, **own}

    def setting(self, name: str) -> Any:
        """A field, a knob, or a schedule's as in "schedule.k"."""
        owner, _, field = name.rpartition(".")
        return getattr(self.schedule if owner else self, field)

    def changed(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """The racer as data with some settings replaced. A rate set here is no longer automatic."""
        data = self.model_dump()
        if "lr" in settings:
            data["lr_auto"] = False
        for name, value in settings.items():
            owner, _, field = name.rpartition(".")
            (data[owner] if owner else data)[field] = value
        return data
