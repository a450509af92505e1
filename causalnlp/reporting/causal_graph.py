"""Drawing a recipe's causal graph as SVG: its inputs, branches and fusion, and what it cuts."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from causalnlp.output.html import templates_of
from causalnlp.output.terminal import printable
from causalnlp.registration.cuts import Cut
from causalnlp.registration.registry import Registry

_HEIGHT, _ROW, _MARGIN, _LINE = 46, 72, 18, 19
_GAP, _CHARACTER, _NARROWEST = 58, 8, 70


class _Box(NamedTuple):
    title: str
    note: str
    x: float
    y: float
    """The middle of its height."""
    width: float


class _Arrow(NamedTuple):
    path: str
    kind: str
    """`kept`, `cut`, or `open` for a confounder's own effect on the label."""
    cross: tuple[float, float]


class _Branch(NamedTuple):
    title: str
    note: str
    inputs: Sequence[str]
    is_cut: bool
    is_fused: bool = True


def causal_graph(recipe: Mapping[str, Any], registry: Registry) -> str:
    """Return the SVG of a resolved recipe. Its interventions' cuts come from `register_cuts`."""
    known, main = registry.names("cut"), next(iter(recipe["branches"]))
    cuts = {
        part["name"]: list(registry.get("cut", part["name"])(part, recipe))
        for part in recipe["interventions"]
        if part["name"] in known
    }
    every = [cut for own in cuts.values() for cut in own]
    confounded: dict[str, list[str]] = {}
    for cut in every:
        if cut.confounder:
            inputs = recipe["branches"][cut.branch or main]["inputs"]
            confounded.setdefault(cut.confounder, []).extend(inputs)
    boxes, arrows = _laid_out(_branches(recipe, every), confounded, _fusion(recipe))
    legend = [_sentence(name, own, main) for name, own in cuts.items() if own]
    if others := [p["name"] for p in recipe["interventions"] if not cuts.get(p["name"])]:
        legend.append(f"Its other interventions: {', '.join(others)}.")
    legend = legend or ["It has no intervention, so every path is kept."]
    bottom = max(box.y for box in boxes) + _HEIGHT / 2 + _MARGIN
    ends = [box.x + box.width for box in boxes] + [_MARGIN + 6.6 * len(line) for line in legend]
    drawing = templates_of("causalnlp.reporting").get_template("causal_graph.svg")
    return printable(
        drawing.render(
            boxes=boxes,
            arrows=arrows,
            legend=[(bottom + _LINE * (n + 0.6), line) for n, line in enumerate(legend)],
            width=round(max(ends) + _MARGIN),
            height=round(bottom + _LINE * len(legend) + 8),
            box_height=_HEIGHT,
            margin=_MARGIN,
        )
        + "\n"
    )


def _fusion(recipe: Mapping[str, Any]) -> str | None:
    """Return the fusion's name, or None if there is one branch and so nothing to fuse."""
    fusion = recipe["fusion"]
    name: str = fusion if isinstance(fusion, str) else fusion["name"]
    return name if len(recipe["branches"]) > 1 else None


def _branches(recipe: Mapping[str, Any], cuts: Sequence[Cut]) -> list[_Branch]:
    direct = {cut.branch for cut in cuts if not cut.confounder and not cut.shortcut}
    own = [
        _Branch(name, "side branch" if number else "main branch", branch["inputs"], name in direct)
        for number, (name, branch) in enumerate(recipe["branches"].items())
    ]
    shortcuts = dict.fromkeys(tuple(cut.shortcut) for cut in cuts if cut.shortcut)
    return own + [_Branch(", ".join(f), "shortcut", f, True, is_fused=False) for f in shortcuts]


def _sentence(intervention: str, cuts: Sequence[Cut], main: str) -> str:
    def path(cut: Cut) -> str:
        if cut.confounder:
            return f"the backdoor path through {cut.confounder}"
        return f"the direct path of {' and '.join(cut.shortcut) or cut.branch or main}"

    return f"{intervention} cuts {' and '.join(dict.fromkeys(map(path, cuts)))}."


def _laid_out(
    branches: Sequence[_Branch], confounded: Mapping[str, Sequence[str]], fusion: str | None
) -> tuple[list[_Box], list[_Arrow]]:
    """Place the confounders at the top left, and under them a column for each later step."""
    fields = list(dict.fromkeys(field for branch in branches for field in branch.inputs))
    branches = sorted(branches, key=lambda branch: fmean(map(fields.index, branch.inputs)))
    top = _MARGIN + _HEIGHT / 2
    middle = top + _ROW * (0.8 * len(confounded) + (max(len(fields), len(branches)) - 1) / 2)
    left: float = _MARGIN

    def column(texts: Sequence[tuple[str, str]], first: float | None = None) -> list[_Box]:
        nonlocal left
        if not texts:
            return []
        width = max(_NARROWEST, 22 + _CHARACTER * max(len(text) for two in texts for text in two))
        x, left = left, left + width + (_GAP if first is None else 0)
        step = _ROW if first is None else 0.8 * _ROW
        start = middle - _ROW * (len(texts) - 1) / 2 if first is None else first
        return [_Box(*two, x, start + step * n, width) for n, two in enumerate(texts)]

    causes = column([(name, "confounder") for name in confounded], top)
    inputs = dict(zip(fields, column([(field, "input") for field in fields]), strict=True))
    encoders = column([(branch.title, branch.note) for branch in branches])
    fused = column([(fusion, "fusion")] if fusion else [])
    (label,) = column([("label", "")])

    def arrows() -> Iterator[_Arrow]:
        for cause, reached in zip(causes, confounded.values(), strict=True):
            yield _downwards(cause, label)
            yield from (_from_below(cause, inputs[field]) for field in dict.fromkeys(reached))
        for branch, box in zip(branches, encoders, strict=True):
            yield from (_across(inputs[field], box, "kept") for field in branch.inputs)
            target = fused[0] if fused and branch.is_fused else label
            yield _across(box, target, "cut" if branch.is_cut else "kept")
        yield from (_across(box, label, "kept") for box in fused)

    return [*causes, *inputs.values(), *encoders, *fused, label], list(arrows())


def _across(source: _Box, target: _Box, kind: str) -> _Arrow:
    """Return an arrow from one box's right side to another's left."""

    def side(box: _Box, other: _Box) -> float:
        return box.y + max(-15, min(15, (other.y - box.y) / 4))

    x1, y1, x2, y2 = source.x + source.width, side(source, target), target.x, side(target, source)
    return _Arrow(
        f"M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}",
        kind,
        (0.55 * x1 + 0.45 * x2, 0.55 * y1 + 0.45 * y2),
    )


def _downwards(cause: _Box, label: _Box) -> _Arrow:
    """Return a confounder's arrow over the top of the graph to the label."""
    x, end = label.x + label.width / 2, label.y - _HEIGHT / 2
    path = f"M{cause.x + cause.width:.0f} {cause.y:.0f}H{x - 20:.0f}q20 0 20 20V{end:.0f}"
    return _Arrow(path, "open", (0, 0))


def _from_below(cause: _Box, field: _Box) -> _Arrow:
    """Return a confounder's cut arrow, which goes down and then right to an input."""
    x, start = cause.x + cause.width / 3, cause.y + _HEIGHT / 2
    path = f"M{x:.0f} {start:.0f}V{field.y - 14:.0f}q0 14 14 14H{field.x:.0f}"
    return _Arrow(path, "cut", ((x + field.x) / 2, field.y))
