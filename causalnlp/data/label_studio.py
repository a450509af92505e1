"""A task of Label Studio's full JSON export, as a row with a list of spans."""

from collections.abc import Mapping
from typing import Any

from causalnlp.data.opinion_lists import merge_opinions
from causalnlp.data.readers.reader import Row


def is_task(row: Row) -> bool:
    """Return whether a row has the layout of an exported task."""
    data, annotations = row.values.get("data"), row.values.get("annotations")
    return isinstance(data, Mapping) and isinstance(annotations, list)


def task_row(row: Row) -> Row:
    """Return a task's data, with the spans of all its annotations that were not cancelled."""
    try:
        kept = [each for each in row.values["annotations"] if not each.get("was_cancelled")]
        spans = [span for annotation in kept for span in _spans(annotation.get("result") or [])]
        merged = merge_opinions(spans, ("start", "end"))
    except (AttributeError, KeyError, TypeError):
        return row._replace(problem="its annotations are not in Label Studio's layout.")
    own_id = {"id": row.values["id"]} if "id" in row.values else {}
    data = {("data_aspect" if k == "aspect" else k): v for k, v in row.values["data"].items()}
    return Row(row.where, own_id | data | {"aspect": merged})


def _spans(results: list[Any]) -> list[dict[str, Any]]:
    """Return one annotation's spans. A choice made for a span is its label, before any other."""
    regions: dict[tuple[int, int], dict[str, Any]] = {}
    for result in results:
        if "start" in (value := result.get("value", {})):
            region = regions.setdefault((value["start"], value["end"]), {})
            region |= value | {"labels": region.get("labels", []) + value.get("labels", [])}
    spans = []
    for (start, end), region in regions.items():
        span = {"aspect": region.get("text"), "start": start, "end": end}
        if region.get("choices") and region["labels"]:
            span["category"] = "; ".join(region["labels"])
        labels = region.get("choices") or region["labels"]
        spans += [span | {"label": label} for label in labels] or [span]
    return spans
