"""Describe controls for the browser to draw. A control's path is the edit that it makes."""

from collections.abc import Iterable, Mapping
from typing import Any

from optimizers import OPTIMIZERS, SCHEDULES
from saddlewalk.engine.edits import OWN_FORMULA
from saddlewalk.experiment import Experiment
from saddlewalk.experiment.knobs import Knob, knobs_of
from saddlewalk.experiment.labels import labels
from saddlewalk.experiment.scenes import Scene
from saddlewalk.text import number
from saddlewalk.views import formula, palette
from surfaces import SURFACES
from surfaces.formula import FormulaSurface

Control = dict[str, Any]
MOST_LIVE_STEPS = 50_000
"""A longer race takes too long to follow a drag, so it is run when the drag ends."""
_CHOICE_TITLES = {"relu": "ReLU", "xor": "XOR"}


def control(kind: str, path: str, title: str = "", **details: Any) -> Control:
    return {"kind": kind, "path": path, "title": title, **details}


def holder(kind: str, title: str, children: Iterable[Control]) -> Control:
    return control(kind, title, title, children=list(children))


def choice(path: str, title: str, titles: Mapping[str, str], value: str, **details: Any) -> Control:
    return control(
        "string", path, title, groups=[("", list(titles.items()))], value=value, **details
    )


def is_live(experiment: Experiment) -> bool:
    small = len(experiment.racers) * experiment.steps <= MOST_LIVE_STEPS
    return small and experiment.surface.build().dim <= 2


def field(knob: Knob, path: str, value: Any, **details: Any) -> Control:
    if knob.choices:
        titles = {name: _CHOICE_TITLES.get(name, name.title()) for name in knob.choices}
        return choice(path, knob.title, titles, value, help=knob.help)
    return control(
        knob.kind,
        path,
        knob.title,
        **{"help": knob.help, "value": value, "slider": knob.slider, **details},
    )


def field_at(experiment: Experiment, path: str) -> Control:
    """The control for one setting, such as "noise", "surface.angle" or "racers.0.schedule.k"."""
    live = is_live(experiment)
    details: dict[str, Any]
    match path.split("."):
        case ["surface", name]:
            knob = knobs_of(SURFACES[str(experiment.surface.name)].function)[name]
            return field(knob, path, experiment.surface.knobs[name], live=live)
        case ["start", axis]:
            low, high = experiment.surface.build().view[int(axis)].tolist()
            details = {"slider": (low, high, "linear"), "help": "Where every racer begins."}
            return control(
                "number",
                path,
                "Start",
                value=(experiment.start or ())[int(axis)],
                live=live,
                **details,
            )
        case ["racers", index, *_]:
            racer, setting = experiment.racers[int(index)], path.split(".", 2)[2]
            details = {"placeholder": {"clip": "none", "batch_size": "all"}.get(setting, "")}
            if setting == "batch_size":
                details["slider"] = (1, experiment.surface.build().examples, "log")
            return field(
                racer.all_knobs[setting], path, racer.setting(setting), live=live, **details
            )
        case _:
            return field(
                knobs_of(Experiment)[path],
                path,
                getattr(experiment, path),
                live=live and path != "steps",
            )


def _grouped(entries: Iterable[Any]) -> list[tuple[str, list[tuple[str, str]]]]:
    groups: dict[str, list[tuple[str, str]]] = {}
    for entry in entries:
        groups.setdefault(entry.group, []).append((entry.name, entry.title))
    return list(groups.items())


def sidebar(
    experiment: Experiment, scenes: Mapping[str, Scene], scene: str, opened: int | None
) -> list[Control]:
    """`scene` is the one that the experiment still equals, if any."""
    titles = ({} if scene else {"": "Your own race"}) | {
        name: entry.title for name, entry in scenes.items()
    }
    add = [("", [("", "Add a racer…")]), *_grouped(OPTIMIZERS.values())]
    is_network = experiment.surface.is_network
    rare = ["noise"] * is_network + ["seed", "target"]
    return [
        holder("group", "Scene", [choice("scene", "Scene", titles, scene, bare=True)]),
        holder("group", "Network", _network(experiment))
        if is_network
        else holder("group", "Surface", _surface(experiment)),
        holder(
            "group",
            "Racers",
            [
                *_racers(experiment, opened),
                control("string", "add", "Add a racer", groups=add, value="", bare=True),
            ],
        ),
        holder(
            "group",
            "Race",
            [
                *(field_at(experiment, name) for name in ("steps", "noise") if name not in rare),
                holder(
                    "fold",
                    "Noise, seed and target" if is_network else "Seed and target",
                    (field_at(experiment, name) for name in rare),
                ),
            ],
        ),
    ]


def _network(experiment: Experiment) -> list[Control]:
    fields = [field_at(experiment, f"surface.{name}") for name in experiment.surface.knobs]
    return [*fields[:6], holder("fold", "Dropout, L2 and data noise", fields[6:])]


def _surface(experiment: Experiment) -> list[Control]:
    spec, surface = experiment.surface, experiment.surface.build()
    groups = _grouped(entry for entry in SURFACES.values() if entry.name != "network")
    groups.insert(0, ("", [(OWN_FORMULA, "Type a formula…")]))
    controls = [
        control(
            "string",
            "surface.name",
            "Surface",
            groups=groups,
            value=spec.name or OWN_FORMULA,
            bare=True,
        )
    ]
    axes = surface.axes[: surface.dim]
    typeset = [
        control("math", str(index), line)
        for index, line in enumerate(
            formula.typeset(surface) if type(surface) is FormulaSurface else []
        )
    ]
    if spec.formula is not None:
        controls += [
            control("text", "surface.formula", "Formula", value=spec.formula, bare=True),
            *typeset,
        ]
        controls += [
            _pair(
                f"View {name}",
                f"surface.view.{axis}",
                {f"{name} from": low, f"{name} to": high},
                "The part of the surface to draw.",
            )
            for axis, (name, (low, high)) in enumerate(zip(axes, spec.view or (), strict=True))
        ]
    knobs = [field_at(experiment, f"surface.{name}") for name in spec.knobs]
    start = {
        f"Start {name}": value for name, value in zip(axes, experiment.start or (), strict=True)
    }
    controls += [
        *knobs[:2],
        _pair(
            "Start", "start", start, "Where every racer begins. You can also click the landscape."
        ),
    ]
    if knobs[2:]:
        controls.append(holder("fold", "More about the data", knobs[2:]))
    if typeset and spec.name:
        controls.append(holder("fold", "Formula and gradient", typeset))
    return controls


def _pair(title: str, path: str, values: Mapping[str, float], help_text: str) -> Control:
    boxes = [
        control("number", f"{path}.{index}", name, value=value, help=help_text, bare=True)
        for index, (name, value) in enumerate(values.items())
    ]
    return holder("row", title, boxes)


def _racers(experiment: Experiment, opened: int | None) -> list[Control]:
    racers = experiment.racers
    return [
        control(
            "racer",
            f"racers.{index}",
            label,
            value=index,
            detail=number(racer.lr),
            look=palette.look(racer.color),
            open=index == opened,
            only=len(racers) == 1,
            children=_racer_fields(experiment, index) if index == opened else [],
        )
        for index, (racer, label) in enumerate(zip(racers, labels(racers), strict=True))
    ]


def _racer_fields(experiment: Experiment, index: int) -> list[Control]:
    racer, has_data = experiment.racers[index], bool(experiment.surface.build().examples)
    prefix = f"racers.{index}"

    def fields(*names: str) -> list[Control]:
        return [field_at(experiment, f"{prefix}.{name}") for name in names]

    plan = SCHEDULES[racer.schedule.name]
    titles = {name: entry.title for name, entry in SCHEDULES.items()}
    tiny = ["eps"] * ("eps" in racer.knobs)
    label = control(
        "text",
        f"{prefix}.label",
        "Label",
        value=racer.label,
        placeholder=racer.rule.title,
        help="Its name in the legend.",
    )
    return [
        control("note", "summary", racer.rule.function.__doc__ or ""),
        *fields(
            "lr", *(name for name in racer.knobs if name not in tiny), *["batch_size"] * has_data
        ),
        choice(
            f"{prefix}.schedule.name", "Schedule", titles, plan.name, help=plan.function.__doc__
        ),
        *fields(
            *(f"schedule.{name}" for name in racer.schedule.knobs), *["schedule.unit"] * has_data
        ),
        holder("fold", "More", [*fields(*tiny, "schedule.warmup", "clip"), label]),
    ]


def place_error(controls: list[Control], path: str, message: str) -> bool:
    """Hang the message under the control that caused it, if that is among these."""
    for entry in controls:
        if entry["path"] == path and "children" not in entry:
            entry["error"] = message
            return True
        if place_error(entry.get("children", []), path, message):
            return True
    return False
