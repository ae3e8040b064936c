"""How a lesson is declared. docs/teaching.md walks through adding one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from saddlewalk.engine.defaults import resolve
from saddlewalk.engine.race import Race
from saddlewalk.experiment import Experiment


class Verdict(NamedTuple):
    answer: str
    """What happened: one of the part's choices, unless the knobs have led somewhere else."""
    evidence: str


@dataclass(frozen=True)
class Part:
    """One question, and the race that settles it."""

    text: str
    question: str
    """May quote the experiment as `e`, as in "{e.steps}" or "{e.racers[0].lr:g}"."""
    choices: tuple[str, ...]
    claim: str
    """The choice that the race, as declared, bears out. Only the tests read it."""
    race: Mapping[str, Any]
    verdict: Callable[[Race], Verdict]
    knobs: Mapping[str, str] = field(default_factory=dict)
    """The title of each setting that the student may move, by its path."""
    view: Mapping[str, Any] = field(default_factory=dict)
    """The player's options to open with."""
    adjust: Callable[[Experiment], Experiment] = resolve
    """Applied after the knobs, for settings that follow from them."""
    mistakes: tuple[str, ...] | None = None
    """If given, the evidence is a gradient check with these planted, in place of the player."""

    @property
    def experiment(self) -> Experiment:
        return self.adjust(resolve(self.race))


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    equation: str
    credit: str
    parts: tuple[Part, ...]
    """The question, then its twists."""


LESSONS: dict[str, Lesson] = {}


def lesson(name: str, title: str, equation: str, credit: str, *parts: Part) -> None:
    """`name` is its address, and `equation` is LaTeX."""
    LESSONS[name] = Lesson(name, title, equation, credit, parts)
