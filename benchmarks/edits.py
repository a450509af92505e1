"""Whether written edits beat the reversal rules, at equal steps and with no test set.

The small encoder trains on four fifths of the training sentences. It is scored on the other fifth,
where a group is a row with all its edits.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any

import causalnlp
from benchmarks import records, tables
from causalnlp import Example, Registry
from causalnlp.data.parser import read_examples
from causalnlp.data.tasks import ASPECT_SENTIMENT
from causalnlp.output.writers import write_rows
from causalnlp_robust.edit_files import edited_rows, edits_path

_FOLDER = Path("runs/edits")


def _row(example: Example, **more: str) -> dict[str, Any]:
    place = {"start": example.span.start, "end": example.span.end} if example.span else {}
    return {"id": example.id, **example.fields, **place, "label": example.label, **more}


def _groups(data: str, held: Sequence[Example]) -> Iterator[dict[str, Any]]:
    labels = sorted({str(example.label) for example in held})
    edited = edited_rows(edits_path(data), held, ASPECT_SENTIMENT, labels)
    for example in held:
        yield _row(example, group=example.id, variant="original")
        for number, edit in enumerate(edited.get(example.id, (None, ()))[1]):
            variant = "other" if edit.label == example.label else "target"
            yield _row(edit, id=f"{example.id}/{number}", group=example.id, variant=variant)


def measure(data: str, seeds: int) -> list[dict[str, Any]]:
    """Return the mean scores of `robust_edits` and `robust`, and their difference in ARS."""
    registry, folder = Registry(), _FOLDER / data
    rows = read_examples(registry.get("dataset", data).split("train"), ASPECT_SENTIMENT, registry)
    texts = sorted({row.fields["text"] for row in rows})
    held = set(Random(0).sample(texts, len(texts) // 5))
    train, test = folder / "train.jsonl", folder / "held_out.jsonl"
    write_rows(train, (_row(row) for row in rows if row.fields["text"] not in held))
    write_rows(test, _groups(data, [row for row in rows if row.fields["text"] in held]))
    files = {"data": {"name": data, "train": str(train), "test": str(test)}}
    found = causalnlp.compare(
        ["robust_edits", "robust"], files, preset="small", seeds=seeds, out=folder
    )
    kept = ("name", "seeds", "ars", "variants", "difference")
    return [{key: row[key] for key in kept} for row in found.rows]


def main() -> None:
    parser = records.argument_parser(__doc__)
    parser.add_argument("data", nargs="*", default=["laptop", "restaurant"])
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    figures = {"data": {data: measure(data, arguments.seeds) for data in arguments.data}}
    print(tables.edits(records.new_record("edits", figures, saved=arguments.save)))


if __name__ == "__main__":
    main()
