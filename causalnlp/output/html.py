"""HTML templates, in which every value is escaped, and the axes of their charts."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined


def templates_of(package: str) -> Environment:
    """Return the templates in a package's folder `templates/`."""
    return Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


@dataclass(frozen=True)
class Axis:
    """The axis of a chart, as its round ticks."""

    ticks: list[float]

    @classmethod
    def around(cls, values: Iterable[float], intervals: int) -> "Axis":
        """Return an axis whose round ticks span the values in about `intervals` steps."""
        low, high = min(values := list(values)), max(values)
        rough = (high - low) / intervals or 1
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
        first = math.floor(low / step)
        last = max(math.ceil(high / step), first + 1)
        return cls([round(number * step, 10) for number in range(first, last + 1)])

    def at(self, value: float, start: float, end: float) -> str:
        """Return a value's position in percent: `start` at the first tick, `end` at the last."""
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return f"{start + share * (end - start):.2f}%"
