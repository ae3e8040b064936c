"""The one validated description of a race: a file, a link, a scene or a lesson."""

from saddlewalk.experiment.errors import ExperimentError
from saddlewalk.experiment.model import Experiment, load
from saddlewalk.experiment.parts import Racer, ScheduleSpec, SurfaceSpec

__all__ = ["Experiment", "ExperimentError", "Racer", "ScheduleSpec", "SurfaceSpec", "load"]
