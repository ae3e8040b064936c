import re

import pytest

import saddlewalk
from saddlewalk.engine.edits import edit
from saddlewalk.lessons import LESSONS
from saddlewalk.views.controls import field_at

PARTS = {
    f"{name} {index + 1}": part
    for name, lesson in LESSONS.items()
    for index, part in enumerate(lesson.parts)
}
each_part = pytest.mark.parametrize("part", PARTS.values(), ids=PARTS)


def verdict(name):
    return PARTS[name].verdict(saddlewalk.run(PARTS[name].experiment))


@each_part
def test_the_race_bears_out_the_claim_and_where_anything_is_random_on_20_seeds(part):
    experiment = part.experiment
    random = experiment.start is None or any(map(experiment.is_random, experiment.racers))
    answers = {
        part.verdict(saddlewalk.run(experiment.changed(seed=seed))).answer
        for seed in range(20 if random else 1)
    }
    assert answers == {part.claim}
    assert part.claim in part.choices


@each_part
def test_every_knob_gives_a_verdict_across_its_range_and_changes_it(part):
    assert 1 <= len(part.knobs) <= 2
    for path in part.knobs:
        control = field_at(part.experiment, path)
        if control["kind"] == "string":
            values = [name for name, _ in control["groups"][0][1]]
        else:
            values = (
                [False, True]
                if control["kind"] == "boolean"
                else [*control["slider"][:2], control["value"]]
            )
        verdicts = {
            part.verdict(saddlewalk.run(part.adjust(edit(part.experiment, path, value))))
            for value in values
        }
        assert len(verdicts) > 1
        assert not any(re.search(r"\b(nan|inf|None)\b", each.evidence) for each in verdicts)


def test_the_course_is_short_and_types_no_numbers():
    assert len(LESSONS) >= 17
    for lesson in LESSONS.values():
        assert len(lesson.parts) >= 2
        assert sum(len(part.text.split()) for part in lesson.parts) <= 170
        for part in lesson.parts:
            assert not re.search("[0-9]", part.text + re.sub(r"\{.*?\}", "", part.question))


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("rate 1", ["31 steps", "1 step;", "keeps bouncing", "diverges", "below 1."]),
        ("momentum 2", ["31 steps", "131 steps", "about 10 steps"]),
        ("nesterov 2", ["Nesterov diverges"]),
        ("annealing 2", ["x = 0.58"]),
        ("cheaper-curvature 1", ["4 TB"]),
        ("adagrad 2", ["x = 0.82", "x = 0.027", "x = 0."]),
        ("rmsprop 2", ["±0.05"]),
        ("adam 1", ["3.2 times", "6.6 times at step 12"]),
        ("adam 2", ["123 steps", "31 steps"]),
        ("saddles 2", ["349, 698, 1,047", "72, 72, 73"]),
        ("fair-race 1", ["1,000 times"]),
    ],
)
def test_verdicts_give_the_known_figures(name, figures):
    assert [figure for figure in figures if figure not in verdict(name).evidence] == []
