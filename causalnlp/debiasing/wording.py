"""The sentences and tables in which `debias` tells its result, on a terminal and on its page."""

from causalnlp.comparison.table_formats import Cells
from causalnlp.debiasing.choice import ENOUGH_ROWS, PLAIN
from causalnlp.debiasing.figures import Figure, Figures

_TITLES = {"worst_slice": "worst slice", "mean_slice": "mean of slices", "accuracy": "accuracy"}


def headline(figures: Figures) -> str:
    """Say the outcome in one sentence."""
    if figures["chosen"] == PLAIN:
        return "No method beat the plain model, so this is the plain model."
    worst, accuracy = (figures["scores"][name] for name in ("worst_slice", "accuracy"))
    return (
        f"With {figures['chosen']}, the worst slice went {_from_to(worst)}, and accuracy "
        f"{_from_to(accuracy)}."
    )


def found(figures: Figures) -> list[str]:
    """Say what the shortcut is, and how strongly it goes with the label."""
    shortcut = figures["shortcut"]
    source = ", which the audit proposed" if shortcut["proposed"] else ""
    said = [f"The shortcut is {shortcut['description']}{source}."]
    if not shortcut["strongest_link"]:
        return [*said, "In the training rows it goes with the label no more than chance allows."]
    link = shortcut["strongest_link"]
    said.append(
        f"Of the training rows with {_slice_name(link)}, {link['share']:.0f}% have the label "
        f"'{link['label']}', against {link['overall']:.0f}% of all."
    )
    if shortcut["proposed"] or shortcut["words"]:
        said.append(
            "No count can tell a shortcut from a true cue. If it does decide the label, keep the "
            "plain model."
        )
    return said


def done(figures: Figures) -> list[str]:
    """Say which model was chosen, and why."""
    name, fewest = figures["chosen"], figures["fewest_rows"]["dev"]
    why = {
        "best": f"{name} was chosen, since its worst slice is the best on the dev rows.",
        "default": f"The smallest slice has {_rows(fewest, 'dev')}, too few to choose by. So the "
        f"default method, {name}, was chosen.",
        "nothing better": "No method is clearly better than the plain model on the worst slice of "
        "the dev rows, so the plain model was chosen.",
    }[figures["reason"]]
    (chosen,) = (each for each in figures["candidates"] if each["name"] == name)
    left_out = (f"{name} was left out: {why}" for name, why in figures["left_out"].items())
    return [f"{why} {chosen['description']}".strip(), *left_out]


def result(figures: Figures) -> list[str]:
    """Say what the chosen model gained and what it cost, and how sure that is."""
    scores, seeds = figures["scores"], len(figures["candidates"][0]["runs"])
    said = []
    if figures["chosen"] != PLAIN:
        said += [
            _change("The worst slice", scores["worst_slice"]["change"]),
            _change("Accuracy", scores["accuracy"]["change"]),
        ]
        if figures["test_held_out"] and scores["accuracy"]["change"]["mean"] < 0:
            said[-1] += " The shortcut works on these rows too, which favours the plain model."
    said.append(
        f"The {_rows(figures['rows']['test'], 'test')} played no part in training or in the choice."
    )
    if (fewest := figures["fewest_rows"]["test"]) < ENOUGH_ROWS:
        said.append(
            f"The smallest slice has {_rows(fewest, 'test')}, so the worst slice is less sure than "
            "its interval says. Label more rows that go against the shortcut."
        )
    if seeds == 1:
        return [*said, "There is one seed, so the 95% intervals leave out the luck of training."]
    return [
        *said,
        f"Scores are means over {seeds} seeds, each with its own worst slice. The model is that of "
        "the first seed.",
    ]


def counts_table(figures: Figures) -> Cells:
    """Return the number of training rows with each value and label."""
    labels = list(figures["counts"][0]["labels"])
    lines = [
        [_slice_name(line), *(str(line["labels"][label]) for label in labels)]
        for line in figures["counts"]
    ]
    return [["training rows", *labels], *lines]


def candidates_table(figures: Figures) -> Cells:
    """Return each model's scores on dev."""
    lines = [
        [each["name"], f"{each['worst_slice']:.1f}", f"{each['accuracy']:.1f}"]
        for each in figures["candidates"]
    ]
    return [["on dev", "worst slice", "accuracy"], *lines]


def scores_table(figures: Figures) -> Cells:
    """Return the test scores before and after, or only once if the plain model was chosen."""
    lines = [
        [
            _TITLES[name],
            _estimate(own["before"]),
            _estimate(own["after"]),
            _estimate(own["change"], "+"),
        ]
        for name, own in figures["scores"].items()
    ]
    cells = [["on test", PLAIN, figures["chosen"], "change"], *lines]
    return [line[:2] for line in cells] if figures["chosen"] == PLAIN else cells


def slices_table(figures: Figures) -> Cells:
    """Return the test accuracy of each slice, before and after."""
    lines = [
        [
            f"{_slice_name(own)}, label: {own['label']}",
            str(own["examples"]),
            *(_estimate(own[when]) for when in ("before", "after")),
        ]
        for own in figures["slices"]
    ]
    cells = [["slice", "rows", PLAIN, figures["chosen"]], *lines]
    return [line[:3] for line in cells] if figures["chosen"] == PLAIN else cells


def _change(subject: str, change: Figure) -> str:
    (low, high), points = change["interval"], round(change["mean"], 1)
    if not points:
        return f"{subject} is unchanged."
    doubt = ", which may be noise" if low <= 0 <= high else ""
    return f"{subject} {'rose' if points > 0 else 'fell'} by {abs(points):.1f} points{doubt}."


def _from_to(score: Figure) -> str:
    return f"from {score['before']['mean']:.1f}% to {score['after']['mean']:.1f}%"


def _estimate(figure: Figure, sign: str = "") -> str:
    mean, low, high = (f"{value:{sign}.1f}" for value in (figure["mean"], *figure["interval"]))
    return f"{mean} ({low} to {high})"


def _slice_name(line: Figure) -> str:
    return f"{line['column']}: {line['value']}"


def _rows(count: int, kind: str) -> str:
    return f"{count} {kind} {'row' if count == 1 else 'rows'}"
