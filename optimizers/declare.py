"""How an update rule is declared.

A rule is a generator: `rule(f, x, clock, *, knobs)` yields each new position. Coordinates come
first, so `x` is `(D,)` for one run and `(D, B)` for a batch, and the rate and each continuous knob
is a number or a `(B,)` row.

The step inspector typesets the loop from its source and fills in the generator's own variables.
So a loop holds only assignments, each name is assigned once, and a line's comment is its caption.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from numpy.typing import NDArray

Array = NDArray[Any]
Steps = Iterator[Array]
Ticks = Iterable[tuple[int, float]]
"""The step's number, counted from 1, and its learning rate."""


class Loss(Protocol):
    """What a rule may ask. `rows` limits the work, and its count, to some runs of a batch."""

    def loss(self, x: Array, rows: Array | None = None) -> Array: ...
    def grad(self, x: Array, rows: Array | None = None, known: Array | None = None) -> Array: ...
    def hess(self, x: Array) -> Array: ...
    def random_direction(self) -> Array: ...


@dataclass(frozen=True)
class Optimizer:
    name: str
    title: str
    group: str
    function: Callable[..., Steps]
    paper: str
    aliases: tuple[str, ...] = ()
    natural_rate: float | None = None
    """Set for a rule that finds its own scale; any other gets a rate chosen for the surface."""
    needs_hessian: bool = False
    tuned: tuple[str, ...] = ()
    """The knobs that tuning varies beside the rate."""
    torch: str = ""
    """The matching PyTorch call, with the knobs as format fields."""
    differs: str = ""
    """How the rule departs from PyTorch's, or from its paper."""


OPTIMIZERS: dict[str, Optimizer] = {}
Rule = TypeVar("Rule", bound=Callable[..., Steps])


def optimizer(title: str, group: str, **details: Any) -> Callable[[Rule], Rule]:
    """Register a rule under its function's name. `details` are the other fields of `Optimizer`."""

    def register(rule: Rule) -> Rule:
        OPTIMIZERS[rule.__name__] = Optimizer(rule.__name__, title, group, rule, **details)
        return rule

    return register
