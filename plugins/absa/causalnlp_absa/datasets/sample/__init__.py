"""The sample that ships with the package."""

from pathlib import Path

from causalnlp import Dataset


class Sample(Dataset):
    description = "A few hundred model-written rows for trying things out. Not a benchmark."
    task = "aspect_sentiment"

    def split(self, name: str) -> Path:
        return Path(__file__).parent / f"{name}.jsonl"
