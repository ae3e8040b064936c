"""The gradient check, folded away under the player."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from saddlewalk.engine.gradient_check import MISTAKES, check_gradient, possible_mistakes
from saddlewalk.experiment import Experiment
from saddlewalk.ui import component, work
from saddlewalk.views.check import check_figure, check_sentence


def show_check(experiment: Experiment, mistakes: Sequence[str]) -> str:
    """Draw the check, beside the clean one if mistakes are planted, and say how it came out."""
    planted = {"Correct gradient": ()} | ({"With the mistake": tuple(mistakes)} if mistakes else {})
    checks = {
        name: work.keep(
            ("check", experiment.fingerprint, made), partial(check_gradient, experiment, made)
        )
        for name, made in planted.items()
    }
    component.show("check", check_figure(checks))
    return check_sentence(list(checks.values())[-1])


def gradient_check_fold(experiment: Experiment) -> None:
    fold = st.expander("Gradient check", key="check-fold", on_change="rerun")
    if not fold.open:
        return
    with fold:
        possible = possible_mistakes(experiment)
        st.write(
            "Central differences against the exact gradient, at the start. Long steps meet "
            "curvature and short ones rounding. A surface with an L2 penalty or dropout lets you "
            "plant a mistake."
        )
        mistakes = [
            name
            for name, title in MISTAKES.items()
            if name in experiment.surface.knobs
            and st.toggle(title, disabled=name not in possible)
            and name in possible
        ]
        sentence = st.empty()
        sentence.write(show_check(experiment, mistakes))
