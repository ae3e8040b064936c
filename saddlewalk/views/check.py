"""The gradient check as a figure and a sentence."""

import numpy as np

from saddlewalk.engine.gradient_check import PASSES_BELOW, STEP_SIZES, Check
from saddlewalk.text import number
from saddlewalk.views.figure import Figure, figure
from saddlewalk.views.palette import look


def check_figure(checks: dict[str, Check]) -> Figure:
    data = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": name,
            "x": STEP_SIZES,
            "y": np.maximum(check.errors, 1e-17),
            "line": {"color": look(1 - index)["color"]},
            "marker": {"symbol": look(1 - index)["shape"], "size": 7},
            "hovertemplate": "step %{x:.1e}<br>error %{y:.1e}",
        }
        for index, (name, check) in enumerate(checks.items())
    ]
    layout = {
        "xaxis": {"type": "log", "dtick": 2, "title": {"text": "finite-difference step"}},
        "yaxis": {"type": "log", "dtick": 2, "title": {"text": "relative error"}},
        "shapes": [
            {
                "type": "line",
                "xref": "paper",
                "x0": 0,
                "x1": 1,
                "y0": PASSES_BELOW,
                "y1": PASSES_BELOW,
            }
        ],
        "showlegend": True,
        "legend": {
            "orientation": "h",
            "y": 1,
            "yanchor": "bottom",
            "itemclick": False,
            "itemdoubleclick": False,
        },
        "margin": {"l": 62, "r": 12, "t": 30, "b": 46},
    }
    return figure("Relative error against the finite-difference step", data, layout)


def check_sentence(check: Check) -> str:
    size, error = check.best
    if check.passed:
        return (
            f"The check passes: the error falls to {number(error, 2)} at a step of "
            f"{number(size, 1)}."
        )
    return (
        f"The check fails: the error never falls below {number(error, 2)}, and a pass needs "
        f"{number(PASSES_BELOW)}."
    )
