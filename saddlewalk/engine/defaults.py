"""Fill in what an experiment leaves to the product: the start, the rates and the colours."""

import itertools
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from optimizers import OPTIMIZERS, Clock
from saddlewalk.engine import progress
from saddlewalk.engine.driver import Walk
from saddlewalk.engine.objective import Objective
from saddlewalk.experiment import Experiment, Racer, load
from surfaces import Array, Surface

RATES = np.array([float(f"{digit}e{power}") for power in range(-8, 2) for digit in (1, 2, 5)])
NETWORK_RATES = np.array([1e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 0.3])
TRIAL_STEPS, NETWORK_TRIAL_STEPS = 100, 30
LONGEST_HOP = 1 / 8
"""Of the view. Longer hops hide the path, and are the first sign of instability."""
PRETRAINING_STEPS = 150


def resolve(source: Experiment | Mapping[str, Any]) -> Experiment:
    """The experiment with nothing left open but a network's starting weights."""
    experiment = load(source)
    surface = experiment.surface.build()
    if experiment.start is None and surface.dim <= 2:
        experiment = experiment.changed(start=surface.start(experiment.seed))
    if all(racer.lr is not None and racer.color is not None for racer in experiment.racers):
        return experiment
    taken = {racer.color for racer in experiment.racers}
    free = (color for color in itertools.count() if color not in taken)
    racers = []
    for racer in progress.over(experiment.racers):
        data = racer.model_dump()
        if racer.lr is None:
            data |= {"lr": choose_rate(experiment, racer), "lr_auto": True}
        racers.append(data | {"color": next(free) if racer.color is None else racer.color})
    return experiment.changed(racers=racers)


def start_of(experiment: Experiment, seed: int | None = None) -> Array:
    if experiment.start is not None:
        return np.array(experiment.start)
    surface, seed = experiment.surface.build(), experiment.seed if seed is None else seed
    return _pretrained(surface.related, seed) if surface.related else surface.start(seed)


@lru_cache(maxsize=8)
def _pretrained(related: Surface, seed: int) -> Array:
    f = Objective(related, None, None, iter(()), None)
    clock = Clock(itertools.repeat(0.01, PRETRAINING_STEPS))
    for taken, x in enumerate(OPTIMIZERS["adam"].function(f, related.start(seed), clock)):  # noqa: B007
        progress.report(taken / PRETRAINING_STEPS)
    return x


def choose_rate(experiment: Experiment, racer: Racer) -> float:
    """Try a ladder of rates in one short batch, and take the best that moves in short hops.

    The best has the lowest mean loss. Where there is no bottom, it is the largest that stays in
    view for a third of the trial. Noise and schedule are left out.
    """
    if racer.rule.natural_rate:
        return racer.rule.natural_rate
    surface = experiment.surface.build()
    plain = surface.dim <= 2
    rates, steps = (RATES, TRIAL_STEPS) if plain else (NETWORK_RATES, NETWORK_TRIAL_STEPS)
    steps = min(steps, experiment.steps) if not plain else steps
    trial = experiment.changed(
        steps=steps, noise=0, racers=[{**racer.model_dump(), "schedule": None}]
    )
    # The surface's own start is tried too, so that a start on a flat point still gets a rate.
    starts = np.array([start_of(trial), surface.start(trial.seed)] if plain else [start_of(trial)])
    columns = np.repeat(starts.T, len(rates), axis=1)
    with np.errstate(all="ignore"):
        blocks = list(
            Walk(trial, trial.racers[0], columns, {"lr": np.tile(rates, len(starts))}).blocks()
        )
        loss = np.concatenate([block.loss for block in blocks])
        safe = (abs(loss) < 1e30).all(axis=0)
        if plain:
            path = (
                np.concatenate([block.path for block in blocks])
                - surface.view.mean(axis=1)[:, None]
            )
            path /= surface.span[:, None]
            reach = np.maximum(0.5, abs(path[0]).max(axis=0))
            hop = abs(np.diff(path, axis=0)).max(axis=1) / (2 * reach)
            if surface.landmarks.floor is None:
                early = steps // 3
                safe = (abs(path[:early]).max(axis=(0, 1)) <= reach * 1.1) & (
                    hop[:early].max(axis=0) <= LONGEST_HOP
                )
            else:
                safe &= hop.max(axis=0) <= LONGEST_HOP
        else:
            safe &= loss[1:].max(axis=0) <= 2 * loss[0]
        # A rate above an unsafe one is safe only by luck.
        usable = np.logical_and.accumulate(safe.reshape(len(starts), -1).all(axis=0))
        if plain and usable.sum() > 1:
            usable[usable.sum() - 1] = False  # leave room for a start that is then dragged
        if not usable.any():
            return float(rates[0])
        if surface.landmarks.floor is None:
            return float(rates[usable][-1])
        gap = np.log(
            np.maximum(
                loss[steps // 4 :] - surface.landmarks.floor, 1e-4 * surface.landmarks.relief * 1e-3
            )
        )
        merit = gap.mean(axis=0).reshape(len(starts), -1).sum(axis=0)[usable]
    return float(
        rates[usable][::-1][merit[::-1].argmin()]
        if plain or np.ptp(merit) > 0.01
        else rates[usable][-1]
    )
