"""Lessons on Alec Radford's two animations, and what they do and do not show."""

import math

import numpy as np

from saddlewalk.engine.race import Race, run
from saddlewalk.engine.tuning import tune
from saddlewalk.experiment.scenes import SCENES, racer
from saddlewalk.lessons.declare import Part, Verdict, lesson
from saddlewalk.lessons.measures import NOBODY, arrival, departure, listed, more, sooner
from saddlewalk.text import number

OFF_THE_RIDGE = (1e-3, 1e-6, 1e-9)
ON_THE_SADDLE = {
    "surface": "saddle",
    "steps": 1100,
    "racers": [racer("gd", 0.01), racer("rmsprop", 0.01)],
}


def left_behind(race: Race) -> Verdict:
    stuck = [each.label for each in race.racers if each.left is None and each.outcome != "diverged"]
    answer = "Both" if len(stuck) == len(race.racers) == 2 else " and ".join(stuck) or NOBODY
    return Verdict(answer, listed(map(departure, race.racers)))


def nearer_the_ridge(race: Race) -> Verdict:
    races = [run(race.experiment.changed(start=[1, y])) for y in OFF_THE_RIDGE]
    times = np.array(
        [[(abs(each.path[:, 1]) >= 1).argmax() or math.inf for each in one.racers] for one in races]
    ).T
    delayed = [
        each.label for each, row in zip(race.racers, times, strict=True) if row[-1] > 1.5 * row[0]
    ]
    counts = listed(
        f"{each.label} takes "
        f"{', '.join(number(time) if time < math.inf else 'too many' for time in row)} steps"
        for each, row in zip(race.racers, times, strict=True)
    )
    starts = ", ".join(map(number, OFF_THE_RIDGE))
    return Verdict(
        "Both" if len(delayed) == 2 else delayed[0] if delayed else NOBODY,
        f"To reach y = {1} from y = {starts}: {counts}",
    )


lesson(
    "saddles",
    "Saddles",
    r"y \leftarrow (1 + \eta\,|\lambda|)\,y",
    "After an animation by Alec Radford; he published no settings, and these only look alike",
    Part(
        "In many dimensions most flat points are saddles: they curve up in some directions and "
        "down in others. Near one the slope is tiny. Along the way down, where the curvature λ "
        "is negative, descent multiplies its small distance y from the ridge by the factor "
        "below. Momentum compounds that growth. Adaptive rules divide by the size of the "
        "gradient, so to them a tiny slope is as good as a steep one.",
        "Who is still there after {e.steps} steps?",
        ("Gradient descent", "Momentum", "RMSProp", NOBODY),
        "Gradient descent",
        SCENES["valley"].data,
        left_behind,
        {"racers.0.lr": "Descent's rate"},
        view={"view": "3d"},
    ),
    Part(
        "So descent is trapped? Growth by a constant factor gets anywhere in the end. The "
        "question is how the wait depends on the start. The verdict runs this race three times, "
        "each a thousand times nearer to the ridge.",
        "Who is delayed by starting nearer?",
        ("Gradient descent", "RMSProp", "Both"),
        "Gradient descent",
        {**ON_THE_SADDLE, "start": [1, 1e-6]},
        nearer_the_ridge,
        {"racers.0.lr": "Descent's rate"},
    ),
    Part(
        "Now start exactly on the ridge. The slope across it is not small but zero, and no "
        "rescaling makes anything of zero. Afterwards, add a little noise, as any mini-batch "
        "would.",
        "Who stays on the saddle?",
        ("Gradient descent", "RMSProp", "Both"),
        "Both",
        {**ON_THE_SADDLE, "start": [1, 0], "steps": 400},
        left_behind,
        {"noise": "Gradient noise"},
    ),
)


def whose_rates(race: Race) -> Verdict:
    rates = {each.optimizer: each.setting("lr") for each in race.experiment.racers}
    return more(
        last_place(race),
        f"AdaGrad's rate is {number(rates['adagrad'] / rates['gd'])} times descent's.",
    )


def last_place(race: Race) -> Verdict:
    ranks = [(arrival(race, each), each.loss[-1]) for each in race.racers]
    return Verdict("Yes" if ranks[0] == max(ranks) else "No", sooner(race).evidence)


lesson(
    "fair-race",
    "A fair race",
    r"\text{score} = \min_{\eta,\,\ldots}\ \text{loss}(\eta, \ldots)",
    "After an animation by Alec Radford, with settings fitted to his frames; Choi et al., 2019",
    Part(
        "This race on Beale's surface is the most widely shown picture of optimizers, and it is "
        "usually read as a ranking. But no racer runs without settings. Each was given a rate by "
        "someone, and the same number means different things to different rules: to descent it "
        "multiplies the slope, and to AdaGrad it is a distance. What is being compared is six "
        "choices, from one start.",
        "Does plain gradient descent come last?",
        ("Yes", "No"),
        "Yes",
        SCENES["beale"].data,
        whose_rates,
        {"racers.0.lr": "Descent's rate"},
    ),
    Part(
        "Now every racer gets the same number of trials to find its own settings, and keeps its "
        "best, as in the equation. That is fairer, and still one surface and one start: a "
        "winning rate can be a lucky one. The Compare page shows how wide each racer's good "
        "range is.",
        "Tuned alike, does gradient descent still come last?",
        ("Yes", "No"),
        "No",
        SCENES["beale"].data,
        last_place,
        {"start.0": "Start x", "start.1": "Start y"},
        adjust=lambda experiment: tune(experiment).tuned,
    ),
)
