"""Parquet files and Hugging Face datasets."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from causalnlp.data.readers.objects import numbered, object_rows
from causalnlp.data.readers.reader import Reader, Request, Row
from causalnlp.errors import UserError, parsing
from causalnlp.registration.components import Options

_SECONDS_TO_ANSWER = 10
_SPLIT_NAMES = {"dev": ("validation", "dev", "valid", "val")}


class ParquetReader(Reader):
    """A Parquet file. Class numbers that Hugging Face's `datasets` wrote get their names."""

    suffixes = (".parquet",)

    def read(self, path: Path, request: Request) -> Iterator[Row]:
        from pyarrow import parquet

        with path.open("rb") as stream, parsing(path, "a Parquet file"):
            file = parquet.ParquetFile(stream)
            about = json.loads((file.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
            features = about.get("info", {}).get("features", {})
            classes = {
                column: kind["names"]
                for column, kind in features.items()
                if isinstance(kind, dict) and kind.get("_type") == "ClassLabel"
            }
            batches = file.iter_batches(1024, use_threads=False)
            yield from numbered((row for batch in batches for row in batch.to_pylist()), classes)


class HubDatasetReader(Reader):
    """A Hugging Face dataset: a folder, or `owner/name` on the Hub."""

    class Options(Options):
        subset: str | None = None
        """The dataset's configuration, if it has several."""
        split: str | None = None
        """If left out, the one that fits its use, or the only one."""

    def claims(self, path: Path) -> bool:
        if path.exists() or path.parent.exists():
            return path.is_dir()
        is_file_name = re.fullmatch(r"\.[a-zA-Z]+", path.suffix)
        return bool(re.fullmatch(r"\w[\w.-]*/[\w.-]+", path.as_posix())) and not is_file_name

    def read(self, path: Path, request: Request) -> Iterator[Row]:
        import datasets
        from huggingface_hub import HfApi, constants

        with parsing(path, "a Hugging Face dataset, in a folder or on the Hub"):
            if any((path / name).is_file() for name in ("dataset_dict.json", "state.json")):
                found = datasets.load_from_disk(str(path))
            else:
                if not (
                    path.exists() or constants.HF_HUB_OFFLINE or datasets.config.HF_HUB_OFFLINE
                ):
                    # If the Hub failed, datasets would go on with an older copy from its cache.
                    HfApi().dataset_info(path.as_posix(), timeout=_SECONDS_TO_ANSWER)
                found = datasets.load_dataset(path.as_posix(), self.options.subset)
            if isinstance(found, Mapping):
                found = self._split(path, found, request.split)
            yield from object_rows(found)

    def _split(self, path: Path, splits: Mapping[str, Any], use: str | None) -> Any:
        named = self.options.split
        for name in [named] if named else _SPLIT_NAMES.get(str(use), [str(use)]):
            if name in splits:
                return splits[name]
        if len(splits) == 1 and not named:
            return next(iter(splits.values()))
        raise UserError(f"{path} has the splits {', '.join(splits)}. Choose with data.split=NAME.")
