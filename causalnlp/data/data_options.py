"""The recipe key `data`: which rows to train, choose and test on."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_serializer, model_validator

from causalnlp.data.slice_columns import slice_columns
from causalnlp.data.sources import Reading

SPLITS = ("train", "dev", "test")
_AUTO_FOLDS, _SMALL = 5, 1000  # from this many rows on, a tenth is enough to score on


class Scoring(Reading):
    """The keys under `data` that can apply to a finished run too."""

    test: str | None = None
    tests: dict[str, str] = Field(default_factory=dict)
    """Further test sets by name. Each is a file, `DATASET` or `DATASET:SPLIT`."""
    slices: list[str] = Field(default_factory=list)
    """The columns by which scores are broken down."""

    @field_validator("slices", mode="before")
    @classmethod
    def _as_columns(cls, value: Any) -> Any:
        return slice_columns(value) if isinstance(value, str | list | tuple | None) else value

    @field_validator("tests", mode="before")
    @classmethod
    def _with_plain_names(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value or {}
        for name in map(str, value):
            if name in SPLITS or not re.fullmatch(r"[\w-]{1,64}", name):
                raise ValueError(
                    "a name is made of letters, digits, _ and -, and is not train, dev or test"
                )
        return {name: source for name, source in value.items() if source is not None}


class Data(Scoring):
    """A registered dataset, files, or both. A split set to null differs from one left out."""

    name: str | None = None
    train: str | None = None
    dev: str | None = None
    hold_out: Annotated[float, Field(ge=0, le=0.4)] = 0.1
    hold_out_seed: int = 0
    pool: dict[str, Annotated[float, Field(gt=0, le=1)]] = Field(default_factory=dict)
    """Further datasets to train on, each with the share of its training texts to take."""
    folds: Annotated[int, Field(ge=2, le=20)] | Literal["auto"] | None = None
    """Score by cross-validation, and hold nothing out. `auto` does so for a small file alone."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str | None) else value

    @model_validator(mode="after")
    def _has_training_data(self) -> Self:
        if self.train is None and not self.inherits("train"):
            raise ValueError("name a dataset, or give a file as data.train")
        return self

    @model_serializer
    def _as_written(self) -> Any:
        given = {key: value for key, value in self if key in self.model_fields_set}
        given = {key: given[key] for key in ("name", *SPLITS) if key in given} | given
        return self.name if list(given) == ["name"] else given

    def held_out(self) -> list[str]:
        """Return the splits to take from the training rows, when those are the only source."""
        alone = self.name is None and self.dev is None and self.test is None and self.hold_out
        return [split for split in ("dev", "test") if alone and split not in self.model_fields_set]

    def inherits(self, split: str) -> bool:
        """Return whether a split comes from the named dataset."""
        return self.name is not None and split not in self.model_fields_set

    def fold_count(self, rows: int) -> int:
        """Return the number of folds for a training set of so many rows, or 0 for none."""
        if self.folds == "auto":
            return _AUTO_FOLDS if self.held_out() and _AUTO_FOLDS <= rows < _SMALL else 0
        return self.folds or 0
