"""The scoreboard, for the page and the command alike."""

import math
from typing import Any

from saddlewalk.engine.race import Race, Run
from saddlewalk.text import number


def standing(run: Run) -> tuple[bool, float, float]:
    """Sorts by arrival, or by escape where there is no bottom, and then by final loss."""
    step = run.left if run.reached is None else run.reached
    return run.outcome == "diverged", math.inf if step is None else step, run.loss[-1]


def scoreboard(race: Race) -> dict[str, Any]:
    bottomless = race.surface.landmarks.floor is None
    goal = "leave the view" if bottomless else "target"
    rows = []
    for index, run in sorted(enumerate(race.racers), key=lambda entry: standing(entry[1])):
        step = run.left if bottomless else run.reached
        spent = "–" if step is None else f"{run.gradients[step]:,}"
        if step is not None and run.losses[step]:
            spent += f" + {run.losses[step]:,} losses"
        cells = [number(run.loss[-1], 4), number(run.loss.min(), 4), number(step, 6), spent]
        rows.append({"racer": index, "cells": cells})
    return {
        "columns": ["Final loss", "Best loss", f"Steps to {goal}", f"Gradients to {goal}"],
        "rows": rows,
    }


def as_text(race: Race) -> str:
    board = scoreboard(race)
    runs = [race.racers[row["racer"]] for row in board["rows"]]
    table = [["Racer", "Outcome", *board["columns"]]]
    table += [
        [run.label, run.outcome, *row["cells"]]
        for run, row in zip(runs, board["rows"], strict=True)
    ]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = [
        "  ".join(
            cell.ljust(width) if column < 2 else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in table
    ]
    return "\n".join([*lines, "", *(f"{run.label}: {run.reason}" for run in runs)])
