"""Lessons on the slope, the rate, ravines and momentum."""

import numpy as np

from saddlewalk.engine.race import Race
from saddlewalk.experiment import Experiment
from saddlewalk.experiment.scenes import racer
from saddlewalk.lessons.declare import Part, Verdict, lesson
from saddlewalk.lessons.measures import (
    FATES,
    TIE,
    arrival,
    fate,
    fates,
    listed,
    more,
    settles_sooner,
    sooner,
    steps,
)
from saddlewalk.text import number

ON_THE_PARABOLA = {"surface": "parabola", "target": 1e-6}
"""With this target, a run has settled once |x| stays under 0.001."""


def slope_or_luck(race: Race) -> Verdict:
    kept = np.diff(race.racers[1].loss) < 0
    return more(
        sooner(race), f"Only {kept.sum()} of its {len(kept)} random tries were worth keeping."
    )


def which_well(race: Race) -> Verdict:
    run, depths = race.racers[0], race.surface.landmarks.depths
    if run.outcome != "minimum":
        return fate(race)
    above = run.loss[-1] - depths[0]
    where = (
        f"From x = {number(run.path[0, 0])} it ends at x = {number(run.path[-1, 0])}, where the "
        "slope is zero"
    )
    if above < np.ptp(depths) / 2:
        return Verdict("The deep well", f"{where} and the loss is the lowest there is.")
    return Verdict(
        "The shallow well", f"{where}, but the loss is {number(above, 2)} above the lowest."
    )


lesson(
    "slope",
    "Follow the slope",
    r"x \leftarrow x - \eta\,\nabla f(x)",
    "Cauchy, 1847",
    Part(
        "Training means finding weights that make a loss small. Here the weights are a point on "
        "a map, and the loss is the height of the ground. One racer guesses: it tries a random "
        "step and keeps it if the ground is lower there. The other reads the gradient ∇f, which "
        "points up the steepest slope, and steps the opposite way. The learning rate η turns a "
        "slope into a distance, so its steps shrink by themselves as the ground levels out.",
        "Who reaches the minimum first?",
        ("Gradient descent", "Random search", TIE),
        "Gradient descent",
        {
            "surface": {"name": "ravine", "condition": 2},
            "start": [-2.5, 1.8],
            "steps": 60,
            "racers": [racer("gd", 0.25), racer("random_search", 0.3)],
        },
        slope_or_luck,
        {"racers.1.lr": "Size of a guess", "seed": "Seed"},
    ),
    Part(
        "So descent finds the minimum? It finds a place where the slope is zero. It sees only "
        "the ground under its feet, and this curve has two wells. Once you have your answer, "
        "move the start and look for the point where it changes.",
        "Where does descent end?",
        ("The deep well", "The shallow well"),
        "The shallow well",
        {"surface": "double_well", "steps": 50, "racers": [racer("gd", 0.02)]},
        which_well,
        {"start.0": "Start"},
    ),
)


def rates_on_a_bowl(race: Race) -> Verdict:
    curvature = race.surface.hess(np.zeros(1)).item()
    verdict = settles_sooner(race) if len(race.racers) > 1 else fate(race)
    return more(
        verdict,
        f"The curvature λ is {number(curvature)}, so descent is stable below "
        f"{number(2 / curvature)}.",
    )


lesson(
    "rate",
    "The learning rate",
    r"x \leftarrow (1 - \eta\lambda)\,x \qquad \text{stable if } \eta < 2/\lambda",
    "Polyak, 1964",
    Part(
        "On a parabola the slope is the curvature λ times the distance from the bottom. Each "
        "step therefore multiplies that distance by one fixed number, shown below. If it is "
        "nearly one, the racer creeps. If it is negative, the racer hops across the bottom. If "
        "its size passes one, each hop lands higher than the last. Four racers run the same rule "
        "here, each at its own constant rate.",
        "The rates are {e.racers[0].lr:g}, {e.racers[1].lr:g}, {e.racers[2].lr:g} and "
        "{e.racers[3].lr:g}. Which settles first?",
        ("Small", "Medium", "Large", "Largest"),
        "Medium",
        {
            **ON_THE_PARABOLA,
            "steps": 35,
            "racers": [
                racer("gd", lr, label=label)
                for label, lr in {"Small": 0.1, "Medium": 0.5, "Large": 1, "Largest": 1.1}.items()
            ],
        },
        rates_on_a_bowl,
        {"racers.1.lr": "Medium's rate"},
    ),
    Part(
        "So that is the best rate, and no decay was needed. Keep it, and make the bowl a little "
        "steeper. A rate is never good or bad by itself: it is a bet on the curvature, and the "
        "sharpest curvature on the way decides whether the bet holds.",
        "The same rate of {e.racers[0].lr:g}, on {e.surface.formula}. What happens?",
        fates("minimum", "oscillating", "diverged"),
        FATES["diverged"],
        {
            "surface": {"formula": "2.2x^2", "view": [[-1.6, 1.6]]},
            "start": [0.3],
            "steps": 25,
            "racers": [racer("gd", 0.5)],
        },
        rates_on_a_bowl,
        {"racers.0.lr": "Learning rate"},
    ),
)


def at_the_best_rate(experiment: Experiment) -> Experiment:
    """The first racer gets theory's best rate for the ravine, and a second gets half of it."""
    best = 2 / (1 + experiment.surface.knobs["condition"])
    for index in range(len(experiment.racers)):
        experiment = experiment.with_racer(index, {"lr": best / (1 + index)})
    return experiment


def crossings(race: Race, index: int) -> int:
    run = race.racers[index]
    side = run.path[: (run.reached or len(run.lr)) + 1, 1]
    return int((side[1:] * side[:-1] < 0).sum())


def zig_zag(race: Race) -> Verdict:
    run = race.racers[0]
    step, way = run.path[1] - run.path[0], -run.path[0]
    angle = np.degrees(np.arccos(min(1, step @ way / np.linalg.norm(step) / np.linalg.norm(way))))
    needed = arrival(race, run)
    ending = f"arrives in {steps(needed)}" if needed < np.inf else "has not arrived"
    evidence = (
        f"Its first step is {angle:.0f}° off the line to the minimum. It crosses the floor "
        f"{crossings(race, 0)} times and {ending}."
    )
    return Verdict("Straight at the minimum" if angle < 10 else "Across the ravine", evidence)


def smooth_or_fast(race: Race) -> Verdict:
    counts = listed(
        f"{run.label} crosses the floor {crossings(race, index)} times"
        for index, run in enumerate(race.racers)
    )
    return more(sooner(race), counts)


lesson(
    "ravines",
    "Ravines",
    r"\text{error} \times \frac{\kappa - 1}{\kappa + 1} \text{ each step}, "
    r"\quad \kappa = \frac{\lambda_{\max}}{\lambda_{\min}}",
    "Polyak, 1964",
    Part(
        "Real losses curve sharply in some directions and gently in others. The ratio of the two "
        "curvatures is the condition number κ. One rate has to serve both: the steep walls cap "
        "it, and the gentle floor is then travelled at that cap. The racer here always has the "
        "best constant rate for its ravine, which shrinks the error by the factor below. The "
        "gradient stands at right angles to the contour lines.",
        "Which way does steepest descent head?",
        ("Straight at the minimum", "Across the ravine"),
        "Across the ravine",
        {"surface": {"name": "ravine", "condition": 20}, "steps": 70, "racers": ["gd"]},
        zig_zag,
        {"surface.condition": "Condition κ"},
        adjust=at_the_best_rate,
    ),
    Part(
        "A zig-zag looks like waste, and the usual advice is to lower the rate until it stops. "
        "The second racer does just that, at half the rate. Its path will look better. But the "
        "floor of the ravine is where the distance lies.",
        "Who arrives first?",
        ("Zig-zag", "Smooth"),
        "Zig-zag",
        {
            "surface": {"name": "ravine", "condition": 20},
            "steps": 100,
            "racers": [racer("gd", 1, label="Zig-zag"), racer("gd", 1, label="Smooth")],
        },
        smooth_or_fast,
        {"surface.condition": "Condition κ"},
        adjust=at_the_best_rate,
    ),
)


def with_memory(race: Race) -> Verdict:
    mu = race.experiment.racers[1].knobs["momentum"]
    memory = f"it remembers about {steps(round(1 / (1 - mu)))}" if mu < 1 else "it forgets nothing"
    return more(
        settles_sooner(race),
        f"With μ = {mu:g}, {memory}, and friction takes {1 - mu:.0%} of the velocity each step.",
    )


lesson(
    "momentum",
    "Momentum",
    r"v \leftarrow \mu v - \eta\,\nabla f(x), \qquad x \leftarrow x + v",
    "Polyak, 1964",
    Part(
        "Give the racer a velocity, like a ball. Each step keeps the share μ of it and adds a "
        "push from the slope, so the velocity is a fading sum of past gradients. Friction is the "
        "share that is lost, not μ itself. In a ravine the pushes from the walls change sign and "
        "cancel, while the small pushes along the floor agree and add up. Both racers here have "
        "the same rate.",
        "Who settles first?",
        ("Gradient descent", "Momentum", TIE),
        "Momentum",
        {
            "surface": {"name": "ravine", "condition": 50},
            "steps": 130,
            "racers": [racer("gd", 0.035), racer("momentum", 0.035, momentum=0.7)],
        },
        with_memory,
        {"racers.1.momentum": "Momentum μ"},
    ),
    Part(
        "So more momentum is better? Take the ravine away. On a plain parabola there is no wall "
        "to cancel, and a ball with little friction reaches the bottom at full speed. "
        "Afterwards, look for the μ that settles soonest.",
        "The same rate, and μ = {e.racers[1].momentum:g}. Who settles first?",
        ("Gradient descent", "Momentum", TIE),
        "Gradient descent",
        {**ON_THE_PARABOLA, "steps": 160, "racers": [racer("gd", 0.1), racer("momentum", 0.1)]},
        with_memory,
        {"racers.1.momentum": "Momentum μ"},
    ),
)


def both_alike(experiment: Experiment) -> Experiment:
    first = experiment.racers[0]
    return experiment.with_racer(1, {"lr": first.lr, **first.knobs})


def braking(race: Race) -> Verdict:
    overshoots = (
        f"{run.label} overshoots by {number(max(0, -run.path.min()), 2)}"
        for run in race.racers
        if run.outcome != "diverged"
    )
    return more(settles_sooner(race), listed(overshoots).lstrip("."))


lesson(
    "nesterov",
    "Nesterov's look-ahead",
    r"v \leftarrow \mu v - \eta\,\nabla f(x + \mu v), \qquad x \leftarrow x + v",
    "Nesterov, 1983; Sutskever, Martens, Dahl & Hinton, 2013",
    Part(
        "A racer with momentum is about to move by μv whatever the slope says. So why read the "
        "slope where it stands? Nesterov's rule reads it where the velocity is taking it, at no "
        "extra cost. If that point is already past the bottom, the slope there pushes back, one "
        "step before plain momentum would notice. Both racers here share their rate and their μ.",
        "Who settles first?",
        ("Momentum", "Nesterov", TIE),
        "Nesterov",
        {
            **ON_THE_PARABOLA,
            "steps": 150,
            "racers": [racer("momentum", 0.1), racer("nesterov", 0.1)],
        },
        braking,
        {"racers.0.momentum": "Momentum μ"},
        adjust=both_alike,
    ),
    Part(
        "A free improvement, then? Looking ahead is a stronger correction, and a strong "
        "correction can itself overshoot. Momentum widens the range of stable rates beyond plain "
        "descent's. The look-ahead narrows it.",
        "Both now have a rate of {e.racers[0].lr:g}. Who settles first?",
        ("Momentum", "Nesterov", TIE),
        "Momentum",
        {
            **ON_THE_PARABOLA,
            "steps": 150,
            "racers": [racer("momentum", 0.8), racer("nesterov", 0.8)],
        },
        braking,
        {"racers.0.lr": "Learning rate"},
        adjust=both_alike,
    ),
)
