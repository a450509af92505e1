"""The recipe key `data`: which rows to train, choose and test on."""

from typing import Annotated, Any, Self

from pydantic import Field, model_serializer, model_validator

from causalnlp.data.sources import Reading

SPLITS = ("train", "dev", "test")


class Data(Reading):
    """A registered dataset, files, or both. A split set to null differs from one left out."""

    name: str | None = None
    train: str | None = None
    dev: str | None = None
    test: str | None = None
    hold_out: Annotated[float, Field(ge=0, le=0.4)] = 0.1
    hold_out_seed: int = 0
    pool: dict[str, Annotated[float, Field(gt=0, le=1)]] = Field(default_factory=dict)
    """Further datasets to train on, each with the share of its training texts to take."""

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
