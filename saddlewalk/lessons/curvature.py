"""Lessons on Newton's method and its cheaper cousins."""

from saddlewalk.engine.race import Race
from saddlewalk.experiment.scenes import racer
from saddlewalk.lessons.declare import Part, Verdict, lesson
from saddlewalk.lessons.measures import FATES, arrival, departure, fate, fates, more, sooner
from saddlewalk.text import number

LARGE_NETWORK, FLOAT32_BYTES = 10**6, 4
HOW_MANY = ("One", "A handful", "Dozens or more")


def how_many_steps(race: Race) -> Verdict:
    needed = arrival(race, race.racers[0])
    return Verdict(HOW_MANY[(needed > 1) + (needed > 12)], sooner(race).evidence)


def first_hops(race: Race) -> Verdict:
    hops = ", ".join(number(x) for x in race.racers[0].path[:4, 0])
    return more(fate(race), f"Its first positions are {hops}.")


lesson(
    "newton",
    "Newton's method",
    r"x \leftarrow x - H^{-1}\,\nabla f(x)",
    "Nocedal & Wright, 2006",
    Part(
        "The gradient tells which way the ground tilts. The Hessian H, the matrix of second "
        "derivatives, tells how fast the tilt changes. Together they define a quadratic that "
        "fits the ground here, and Newton's method jumps to the point where that quadratic is "
        "flat. Dividing by the curvature makes steps long where the ground is gentle and short "
        "where it is sharp, so there is no rate to choose.",
        "How many steps does Newton need in this ravine?",
        HOW_MANY,
        "One",
        {
            "surface": {"name": "ravine", "angle": 25},
            "start": [-2.6, 0.4],
            "steps": 60,
            "racers": ["newton", racer("gd", 0.075)],
        },
        how_many_steps,
        {"surface.condition": "Condition", "surface.angle": "Angle"},
    ),
    Part(
        "Read the rule again: it jumps to where the quadratic is flat. Nothing in it says low. "
        "This surface curves up one way and down the other, and the loss can fall for ever.",
        "What does Newton do here?",
        fates("escaped", "saddle", "diverged"),
        FATES["saddle"],
        {"surface": "saddle", "start": [1, 1], "steps": 12, "racers": ["newton", racer("gd", 0.1)]},
        lambda race: more(fate(race), f"{departure(race.racers[1])}."),
        {"start.1": "Start y"},
    ),
    Part(
        "Surely it is safe on a convex curve with a single minimum? Far from the bottom this one "
        "is almost straight, so the parabola that fits is very wide, and its flat point is very "
        "far away. Damped Newton checks each jump first.",
        "What does pure Newton do?",
        fates("minimum", "oscillating", "diverged"),
        FATES["diverged"],
        {
            "surface": {"formula": "sqrt(1 + x^2)", "view": [[-4, 4]]},
            "start": [1.5],
            "steps": 12,
            "racers": ["newton", "damped_newton"],
        },
        first_hops,
        {"start.0": "Start"},
    ),
)


def without_the_matrix(race: Race) -> Verdict:
    full = FLOAT32_BYTES * LARGE_NETWORK**2 / 1e12
    limited = FLOAT32_BYTES * LARGE_NETWORK * 2 * race.experiment.racers[2].knobs["memory"] / 1e6
    return more(
        sooner(race),
        f"For {LARGE_NETWORK:,} weights a Hessian takes {full:g} TB, and this L-BFGS {limited:g} "
        "MB.",
    )


lesson(
    "cheaper-curvature",
    "Cheaper curvature",
    r"H\,(x_{t+1} - x_t) \approx \nabla f(x_{t+1}) - \nabla f(x_t)",
    "Liu & Nocedal, 1989; Becker & LeCun, 1988",
    Part(
        "A Hessian has an entry for every pair of weights, far too many to store for a large "
        "network. There are two cheap ways out. Keep only its diagonal, and scale each weight by "
        "its own curvature. Or never form it: each step shows how the gradient changed along one "
        "direction, as below, and L-BFGS pieces its last few such glimpses into an estimate. "
        "Rosenbrock's valley bends, so the curvature keeps turning.",
        "Who reaches the minimum first?",
        ("Gradient descent", "Diagonal Newton", "L-BFGS"),
        "L-BFGS",
        {
            "surface": "rosenbrock",
            "steps": 80,
            "racers": [racer("gd", 0.001), "diagonal_newton", "lbfgs"],
        },
        without_the_matrix,
        {"racers.2.memory": "L-BFGS memory"},
    ),
    Part(
        "A diagonal is exact for a ravine that lies along an axis: it arrives in a single step. "
        "Here is the same ravine, only turned. Every rule with one rate for each weight shares "
        "this blind spot. Afterwards, turn the ravine back.",
        "How many steps does diagonal Newton need now?",
        HOW_MANY,
        "Dozens or more",
        {
            "surface": {"name": "ravine", "angle": 45},
            "steps": 100,
            "racers": ["diagonal_newton", "lbfgs"],
        },
        how_many_steps,
        {"surface.angle": "Angle"},
    ),
)
