"""The engine beside PyTorch and Optax, all in float64 and checked to end at the same place."""

import time
from collections.abc import Callable
from typing import Any
from unittest import mock

import jax
import numpy as np
import optax
import torch

import saddlewalk
from benchmarks.report import heading, row, seconds, shown
from saddlewalk.engine.defaults import resolve
from tests.oracles.regenerate import beale

RATE = 0.01


def with_torch(starts: np.ndarray, steps: int) -> np.ndarray:
    p = torch.tensor(np.ascontiguousarray(starts.T), requires_grad=True)
    adam = torch.optim.Adam([p], lr=RATE)
    for _ in range(steps):
        adam.zero_grad()
        beale(p).sum().backward()
        adam.step()
    return p.detach().numpy().T


def with_optax(steps: int) -> Callable[[np.ndarray], np.ndarray]:
    adam = optax.adam(RATE)

    def step(carry: Any, _: None) -> Any:
        p, state = carry
        updates, state = adam.update(jax.grad(lambda p: beale(p).sum())(p), state)
        return (optax.apply_updates(p, updates), state), None

    compiled = jax.jit(lambda p: jax.lax.scan(step, (p, adam.init(p)), length=steps)[0][0])
    return lambda starts: np.asarray(compiled(np.ascontiguousarray(starts.T))).T


def adam_on_beale(runs: int, steps: int, goal: str) -> None:
    experiment = resolve(
        {"surface": "beale", "steps": steps, "racers": [{"optimizer": "adam", "lr": RATE}]}
    )
    starts = (
        np.random.default_rng(0).uniform(-2, 3, (runs, 2))
        if runs > 1
        else np.array(experiment.start)
    )

    def ours() -> np.ndarray:
        if runs == 1:
            return saddlewalk.run(experiment).racers[0].path[-1]
        return saddlewalk.sweep(experiment, starts=starts).racers[0].final

    jitted, began = with_optax(steps), time.perf_counter()
    theirs = jitted(starts)
    cold = time.perf_counter() - began
    for final in (theirs, with_torch(starts, steps)):
        assert np.percentile(abs(ours() - final), 99) < 1e-9  # a few starts are chaotic
    eager, warm = seconds(lambda: with_torch(starts, steps), 9), seconds(lambda: jitted(starts), 9)
    with mock.patch("saddlewalk.engine.cores.MOST_CORES", 1):
        alone = seconds(ours, 9)
    seconds(ours, 15)  # by now the helper has started
    own = seconds(ours, 9)
    others = [f"{shown(other)} ({other / own:.2g}×)" for other in (eager, cold, warm)]
    row(
        f"Adam on Beale, {runs:,} × {steps} steps",
        shown(alone),
        shown(own),
        others[0],
        goal,
        *others[1:],
    )


def network(depth: int, width: int, steps: int, goal: str) -> None:
    surface = {"name": "network", "depth": depth, "width": width}
    experiment = resolve(
        {"surface": surface, "steps": steps, "racers": [{"optimizer": "adam", "lr": RATE / 10}]}
    )
    built = experiment.surface.build()
    inputs, labels = torch.tensor(built.data[:2].T.copy()), torch.tensor((built.data[2] + 1) / 2)

    def eager() -> float:
        layers = [torch.nn.Linear(inputs_, units) for (units, inputs_), *_ in built.net.layout]
        model = torch.nn.Sequential(
            *[part for layer in layers for part in (layer, torch.nn.Tanh())][:-1]
        )
        torch.nn.utils.vector_to_parameters(torch.tensor(built.start(0)), model.parameters())
        adam = torch.optim.Adam(model.parameters(), lr=RATE / 10)
        for _ in range(steps):
            adam.zero_grad()
            loss = torch.nn.functional.binary_cross_entropy_with_logits(model(inputs)[:, 0], labels)
            loss.backward()
            adam.step()
        return loss.item()

    np.testing.assert_allclose(saddlewalk.run(experiment).racers[0].loss[-2], eager(), atol=1e-6)
    own, theirs = seconds(lambda: saddlewalk.run(experiment)), seconds(eager)
    row(
        f"Network {depth} × {width}, {steps} steps",
        "",
        shown(own),
        f"{shown(theirs)} ({theirs / own:.2g}×)",
        goal,
        "",
        "",
    )


def main() -> None:
    heading(
        "Work",
        "Saddlewalk, one core",
        "Saddlewalk",
        "PyTorch",
        "Goal",
        "Optax, compiling",
        "Optax, compiled",
    )
    adam_on_beale(1, 500, "10×")
    adam_on_beale(4096, 500, "3×")
    adam_on_beale(65_536, 200, "2×")
    network(2, 12, 500, "2×")
    network(12, 64, 100, "")
