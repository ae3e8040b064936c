"""Lessons on what goes wrong in deep networks."""

from typing import Any

import numpy as np

from saddlewalk.engine.gradient_check import STEP_SIZES, check_gradient
from saddlewalk.engine.race import Race
from saddlewalk.experiment.scenes import racer
from saddlewalk.lessons.declare import Part, Verdict, lesson
from saddlewalk.lessons.measures import FATES, fate, fates, listed, more
from saddlewalk.text import number
from saddlewalk.views.check import check_sentence
from saddlewalk.views.network import network_of

LEARNS = ("It learns", "It learns nothing")
FLOW = {"view": "flow"}


def network(steps: int, **knobs: Any) -> dict[str, Any]:
    return {
        "surface": {"name": "network", **knobs},
        "steps": steps,
        "target": 0.1,
        "racers": [racer("gd", 0.1)],
    }


def on_the_plain(race: Race) -> Verdict:
    run = race.racers[0]
    slope, moved = (
        np.linalg.norm(race.surface.grad(run.path[0])),
        np.linalg.norm(run.path[-1] - run.path[0]),
    )
    return Verdict(
        fate(race).answer,
        f"The slope at the start is {number(slope, 2)}, and descent moves {number(moved, 2)} in "
        f"all. Adam ends with a loss of {number(race.racers[1].loss[-1], 2)}.",
    )


def thrown(race: Race) -> Verdict:
    hops = [np.linalg.norm(np.diff(run.path, axis=0), axis=1).max() for run in race.racers]
    flung = [
        run.label
        for run, hop in zip(race.racers, hops, strict=True)
        if hop > race.surface.span[0] / 4
    ]
    evidence = listed(
        f"{run.label}'s longest step is {number(hop, 2)}"
        for run, hop in zip(race.racers, hops, strict=True)
    )
    return Verdict(flung[0] if len(flung) == 1 else "Both" if flung else "Neither", evidence)


def layer_by_layer(race: Race) -> Verdict:
    gradients = network_of(race).flow(race.racers[0].path[0])[0]
    ratio = gradients[0] / gradients[-1] if gradients[-1] else 1
    answer = "Far smaller" if ratio < 0.05 else "Far larger" if ratio > 20 else "About the same"
    return Verdict(
        answer,
        f"At the start the gradient is {number(gradients[0], 2)} in the first layer and "
        f"{number(gradients[-1], 2)} in the last hidden one.",
    )


lesson(
    "vanishing",
    "Vanishing and exploding",
    r"\frac{\partial f}{\partial h_1} = \frac{\partial f}{\partial h_L} "
    r"\prod_{\ell} \frac{\partial h_{\ell+1}}{\partial h_\ell}",
    "Bengio, Simard & Frasconi, 1994; Pascanu, Mikolov & Bengio, 2013",
    Part(
        "The gradient of a deep network is a long product, with one factor for each layer. A "
        "product of small factors vanishes and a product of large ones explodes, so the "
        "landscape is made of plains and cliffs. Descent takes steps in proportion to the slope, "
        "and so is at the mercy of both. Start with a plain: there is a deep hollow here, but "
        "the racers begin far from its rim.",
        "What does gradient descent do?",
        fates("minimum", "stalled", "diverged"),
        FATES["stalled"],
        {
            "surface": "plateau",
            "start": [-2.6, 1.3],
            "steps": 150,
            "racers": [racer("gd", 0.2), racer("adam", 0.1)],
        },
        on_the_plain,
        {"start.0": "Start x"},
    ),
    Part(
        "Then use a large rate? This bowl is gentle, and rewards one, until the racer touches "
        "the wall behind the minimum. The second racer has the same rate, but clips its gradient "
        "to a largest length.",
        "Who is thrown across the map?",
        ("Unclipped", "Clipped", "Both", "Neither"),
        "Unclipped",
        {
            "surface": "cliff",
            "steps": 80,
            "racers": [
                racer("gd", 1.2, label="Unclipped"),
                racer("gd", 1.2, label="Clipped", clip=0.1),
            ],
        },
        thrown,
        {"racers.1.clip": "Clip at"},
    ),
    Part(
        "Here is the product itself, in a deep network of sigmoids. A sigmoid's slope is at most "
        "a quarter, and the gradient passes through one in every layer on its way back. "
        "Afterwards, try another activation.",
        "Beside the last layer's gradient, the first layer's is…",
        ("Far smaller", "About the same", "Far larger"),
        "Far smaller",
        network(100, depth=8, activation="sigmoid"),
        layer_by_layer,
        {"surface.activation": "Activation", "surface.depth": "Depth"},
        view=FLOW,
    ),
)


def learns(race: Race) -> Verdict:
    surface, run = network_of(race), race.racers[0]
    signals, accuracy = surface.flow(run.path[0])[1], surface.held_out(run.path[-1])[1]
    learned = run.outcome != "diverged" and run.loss[-1] < 0.75 * np.log(2)
    evidence = (
        f"At the start the signal is {number(signals[0], 2)} in the first layer and "
        f"{number(signals[-1], 2)} in the last. The loss goes from {number(run.loss[0], 2)} to "
        f"{number(run.loss[-1], 2)}, with {accuracy:.0%} of held-out points right."
    )
    return Verdict(
        FATES["diverged"] if run.outcome == "diverged" else LEARNS[not learned], evidence
    )


STARTS = {"surface.init": "Initialization", "surface.activation": "Activation"}
lesson(
    "initialization",
    "Initialization, batch norm",
    r"\operatorname{Var}(w) = \frac{2}{n_\text{in} + n_\text{out}} \ \text{(Xavier)}, "
    r"\quad \frac{2}{n_\text{in}} \ \text{(He)}",
    "Glorot & Bengio, 2010; He, Zhang, Ren & Sun, 2015; Ioffe & Szegedy, 2015",
    Part(
        "Training needs somewhere to start, and each layer scales the signal by the size of its "
        "weights. Zeros pass nothing on. Large weights blow the signal up or saturate it. "
        "Xavier's variance keeps its size steady through tanh layers, and He's makes up for the "
        "half that ReLU drops. Pretrained weights come from a related task. This network starts "
        "with small random weights, which sounds harmless. Afterwards, try each of the others.",
        "Small weights and {e.surface.depth} layers. What happens in {e.steps} steps?",
        LEARNS,
        "It learns nothing",
        network(150, depth=6, init="small"),
        learns,
        STARTS,
        view=FLOW,
    ),
    Part(
        "The same network and the same random draws, scaled by He's rule, with ReLU. Watch how "
        "level the two lines start.",
        "What happens now?",
        LEARNS,
        "It learns",
        network(150, depth=6, init="he", activation="relu"),
        learns,
        STARTS,
        view=FLOW,
    ),
    Part(
        "So everything hangs on the start? Go back to the small weights, and add batch "
        "normalization. It rescales each unit over the batch, so the size of the weights before "
        "it no longer sets the size of the signal.",
        "Small weights with batch norm. What happens?",
        LEARNS,
        "It learns",
        network(150, depth=6, init="small", batch_norm=True),
        learns,
        {"surface.init": "Initialization", "surface.batch_norm": "Batch norm"},
        view=FLOW,
    ),
)

WHICH_STEP = ("The smallest", "One in between", "The largest")


def best_step(race: Race) -> Verdict:
    check = check_gradient(race.experiment)
    ends = (
        f"It is {number(check.errors[0], 2)} at the smallest step and "
        f"{number(check.errors[-1], 2)} at the largest."
    )
    answer = WHICH_STEP[int(check.best[0] > STEP_SIZES[0]) + int(check.best[0] == STEP_SIZES[-1])]
    return more(Verdict(answer, check_sentence(check)), ends)


def forgotten_penalty(race: Race) -> Verdict:
    check = check_gradient(race.experiment, ["l2"])
    return Verdict("No" if check.passed else "Yes", check_sentence(check))


def with_dropout(race: Race) -> Verdict:
    fixed, loose = check_gradient(race.experiment), check_gradient(race.experiment, ["dropout"])
    evidence = (
        f"With one mask for every evaluation the error falls to {number(fixed.best[1], 2)}; with "
        f"a fresh mask each time, to {number(loose.best[1], 2)}."
    )
    if not fixed.passed:
        return Verdict("No", evidence)
    return Verdict("Yes, always" if loose.passed else "Yes, if the mask is fixed", evidence)


lesson(
    "gradient-check",
    "Gradient checking",
    r"\frac{\partial f}{\partial w} \approx \frac{f(w + h) - f(w - h)}{2h}",
    "Nocedal & Wright, 2006",
    Part(
        "A wrong gradient rarely crashes. It trains a little worse, and nobody knows. To test "
        "one, nudge a weight both ways by a step h, and compare the slope between the two losses "
        "with what the code says. That costs two evaluations for each weight, so it is for "
        "debugging only. Calculus says the estimate improves as h shrinks. The computer, though, "
        "subtracts two nearly equal numbers of limited precision.",
        "Which step h gives the least error?",
        WHICH_STEP,
        "One in between",
        network(30),
        best_step,
        {"surface.activation": "Activation"},
        mistakes=(),
    ),
    Part(
        "Now plant a classic bug. The loss includes a small penalty on the weights, and the "
        "gradient code leaves it out. Training would still look fine. Afterwards, see how small "
        "a penalty the check can notice.",
        "The penalty is only {e.surface.l2:g}. Does the check catch it?",
        ("Yes", "No"),
        "Yes",
        network(30, l2=0.001),
        forgotten_penalty,
        {"surface.l2": "L2 penalty"},
        mistakes=("l2",),
    ),
    Part(
        "It is often said that gradient checking does not work with dropout. Dropout silences a "
        "random set of units, its mask, at each evaluation, so the two losses come from two "
        "different networks.",
        "Can a network with dropout pass the check?",
        ("Yes, always", "Yes, if the mask is fixed", "No"),
        "Yes, if the mask is fixed",
        network(30, dropout=0.3),
        with_dropout,
        {"surface.dropout": "Dropout"},
        mistakes=("dropout",),
    ),
)
