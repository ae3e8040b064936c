"""Race optimizers on loss landscapes. See docs/experiments.md."""

from saddlewalk.engine.race import Race, run
from saddlewalk.engine.sweeps import Sweep, sweep
from saddlewalk.engine.tuning import Tuning, tune
from saddlewalk.experiment import Experiment, ExperimentError

__all__ = ["Experiment", "ExperimentError", "Race", "Sweep", "Tuning", "run", "sweep", "tune"]
