"""Put together what the player needs to show one race."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from saddlewalk.engine import planes
from saddlewalk.engine.race import Race, run
from saddlewalk.experiment import Experiment
from saddlewalk.experiment.knobs import Checked
from saddlewalk.experiment.model import validated
from saddlewalk.views import charts, controls, fits, network, palette, terrain
from saddlewalk.views.inspector import inspector, layers_for
from saddlewalk.views.pack import pack, small
from saddlewalk.views.scenery import scenery
from saddlewalk.views.scoreboard import scoreboard
from surfaces import Array
from surfaces.data import DataSurface
from surfaces.network import Network

Edge = Annotated[float, Field(ge=-1e12, le=1e12)]
Keep = Callable[[Hashable, Callable[[], Any]], Any]
"""`keep(key, compute)` gives `compute()`, perhaps from a cache. Calls are never nested."""

VIEWS = {"contour": "Contour", "3d": "3-D", "both": "Both", "split": "Side by side"}
CURVE_VIEWS = {"contour": "Curve", "split": "Side by side"}
NETWORK_VIEWS = {
    "boundaries": "Boundaries",
    "contour": "Contour",
    "3d": "3-D",
    "flow": "Gradient flow",
}


class Options(Checked):
    """How the race is being looked at. Whatever does not fit the race falls back to its default."""

    view: str = ""
    metric: str = "loss"
    time: str = "steps"
    window: tuple[tuple[Edge, Edge], tuple[Edge, Edge]] | None = None
    inspect: Annotated[int, Field(ge=0)] | None = None
    layers: tuple[Literal["lens", "field", "fan"], ...] = ("lens",)
    plane: str = "principal"
    """Or "racer0", "racer1", ... for a random plane through that racer's end point."""
    beside: str = ""

    def changed(self, **fields: Any) -> "Options":
        return validated(Options, {**dict(self), **fields})


@dataclass(frozen=True)
class Ground:
    """A terrain, and the race's paths in its coordinates."""

    key: str
    terrain: terrain.Terrain
    paths: list[Array]
    note: str = ""


def _afresh(key: Hashable, compute: Callable[[], Any]) -> Any:
    return compute()


def _digest(*parts: Any) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).hexdigest()


def _fitting(wanted: str, titles: dict[str, str]) -> str:
    return wanted if wanted in titles else next(iter(titles))


class Playback:
    """`complete` sends every chart and view at once, for a player that has no server to ask."""

    def __init__(
        self,
        race: Race,
        options: Options,
        keep: Keep = _afresh,
        rerun: Callable[[Experiment], Race] = run,
        *,
        complete: bool = False,
    ) -> None:
        self.race, self.options, self.keep, self.rerun = race, options, keep, rerun
        self.complete, self.key = complete, race.experiment.fingerprint
        self.is_network = isinstance(race.surface, Network)
        views = (
            NETWORK_VIEWS if self.is_network else CURVE_VIEWS if race.surface.dim == 1 else VIEWS
        )
        self.choices = {
            "view": views,
            "metric": charts.metric_titles(race),
            "time": charts.time_titles(race),
        }
        self.chosen = {
            name: _fitting(getattr(options, name), titles) for name, titles in self.choices.items()
        }
        self.view = self.chosen["view"]
        self.window = (
            None if options.window is None or self.is_network else np.array(options.window)
        )

    def _shows(self, *views: str) -> bool:
        return self.complete or self.view in views

    def _terrain(self, window: Array | None) -> tuple[str, terrain.Terrain]:
        key = _digest(self.race.experiment.surface, None if window is None else window.tolist())
        return key, self.keep(
            ("terrain", key), partial(terrain.of_surface, self.race.surface, window)
        )

    def ground(self) -> Ground:
        if self.is_network:
            ground: Ground = self.keep(("plane", self.key, self.options.plane), self._plane)
            return ground
        paths = [terrain.drawn_path(run.path, run.loss) for run in self.race.racers]
        return Ground(*self._terrain(self.window), paths)

    def _plane_titles(self) -> dict[str, str]:
        around = {
            f"racer{i}": f"Random, round {run.label}" for i, run in enumerate(self.race.racers)
        }
        return {"principal": "Principal components", **around}

    def _plane(self) -> Ground:
        choice = _fitting(self.options.plane, self._plane_titles())
        if choice == "principal":
            plane, axes = planes.principal_plane(self.race), ("component 1", "component 2")
        else:
            plane, axes = (
                planes.random_plane(self.race, int(choice.removeprefix("racer"))),
                ("direction 1", "direction 2"),
            )
        note = (
            f"This plane holds {plane.held:.1%} of the paths' variance. Paths are projected onto "
            "it: a racer's true loss is in the chart, and is not the height under it."
        )
        ground = terrain.of_plane(self.race, plane, axes, centred=choice != "principal")
        return Ground(_digest(self.key, choice), ground, plane.paths, note)

    def metric(self, name: str) -> charts.Series:
        if self.is_network:
            series: charts.Series = self.keep(
                (name, self.key), partial(charts.metric, self.race, name, (0, 1))
            )
            return series
        home = self._terrain(None)[1]
        return charts.metric(self.race, name, (home.low, home.high))

    def messages(self, **extras: Any) -> tuple[bytes, bytes]:
        """The scenery and the race, packed. `extras` join the race's message."""
        race = self.race
        ground = self.ground() if not self.is_network or self._shows("contour", "3d") else None
        metrics, times = (
            list(self.choices[name]) if self.complete else [self.chosen[name]]
            for name in ("metric", "time")
        )
        message = {
            "part": "player",
            "fingerprint": self.key,
            "window": self.options.window,
            "scenery": ground and ground.key,
            "note": ground.note if ground else "",
            "steps": race.experiment.steps,
            "racers": [
                {
                    "label": run.label,
                    **palette.look(racer.color),
                    "outcome": run.outcome,
                    "reason": run.reason,
                    "taken": len(run.lr),
                    "path": small(ground.paths[index] if ground else []),
                }
                for index, (racer, run) in enumerate(
                    zip(race.experiment.racers, race.racers, strict=True)
                )
            ],
            "scoreboard": scoreboard(race),
            "choices": self.choices,
            "chosen": self.chosen,
            "metrics": {name: self.metric(name).message() for name in metrics},
            "times": {name: charts.time(race, name).message() for name in times},
            **(self._network_parts() if self.is_network else self._surface_parts()),
            **extras,
        }
        return self._packed_scenery(ground) if ground else b"", pack(message)

    def _packed_scenery(self, ground: Ground) -> bytes:
        surface = self.race.surface

        def build() -> bytes:
            fit = fits.fit_panel(surface) if isinstance(surface, DataSurface) else None
            return pack({"part": "scenery", **scenery(ground.terrain, ground.key), "fit": fit})

        packed: bytes = self.keep(("scenery", ground.key), build)
        return packed

    def _surface_parts(self) -> dict[str, Any]:
        race, options = self.race, self.options
        if options.inspect is None:
            return {}
        index = min(options.inspect, len(race.racers) - 1)
        key = ("inspector", self.key, index, options.layers, options.window)
        message = self.keep(key, partial(inspector, race, index, options.layers, self.window))
        return {
            "inspector": {**message, "layers": layers_for(race.surface), "shown": options.layers},
            "rate": controls.field_at(race.experiment, f"racers.{index}.lr"),
        }

    def _network_parts(self) -> dict[str, Any]:
        race, parts = self.race, dict[str, Any]()
        if self._shows("boundaries"):
            parts["boundaries"] = self.keep(
                ("boundaries", self.key), partial(network.boundaries, race)
            )
        if self.view in ("contour", "3d"):
            titles = self._plane_titles()
            parts["pick"] = {
                "name": "plane",
                "title": "Plane",
                "choices": titles,
                "value": _fitting(self.options.plane, titles),
            }
        if self._shows("flow"):
            others = network.other_setups(race.experiment)
            titles = {"": "Nothing"} | {name: network.SETUPS[name][0] for name in others}
            beside = _fitting(self.options.beside, titles)
            races = [race, self.rerun(others[beside])] if beside else [race]
            parts["flow"] = self.keep(("flow", self.key, beside), partial(network.flow, races))
            if self.view == "flow":
                parts["pick"] = {
                    "name": "beside",
                    "title": "Beside it",
                    "choices": titles,
                    "value": beside,
                }
        return parts
