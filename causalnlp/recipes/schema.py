"""The keys of a recipe. Components' own options are checked in `loading`."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_serializer,
    model_validator,
)

from causalnlp.components import Options
from causalnlp.data.sources import Reading
from causalnlp.tasks import DEFAULT_TASK

SPLITS = ("train", "dev", "test")


class Part(Options):
    """A registered component's name, with its options beside it."""

    model_config = ConfigDict(extra="allow")
    name: str

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class Data(Reading):
    """A registered dataset, files, or both. A split set to null differs from one left out."""

    name: str | None = None
    train: str | None = None
    dev: str | None = None
    test: str | None = None
    hold_out: Annotated[float, Field(ge=0, le=0.4)] = 0.1
    hold_out_seed: int = 0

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
        """The splits to take from the training rows: those left out, if it is the only source."""
        alone = self.name is None and self.dev is None and self.test is None and self.hold_out
        return [split for split in ("dev", "test") if alone and split not in self.model_fields_set]

    def inherits(self, split: str) -> bool:
        """Whether the split comes from the named dataset."""
        return self.name is not None and split not in self.model_fields_set


class Branch(Options):
    inputs: Annotated[list[str], Field(min_length=1)]
    loss_weight: NonNegativeFloat = 0.0
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1


class Train(Options):
    epochs: NonNegativeInt = 20
    batch_size: PositiveInt = 256
    lr: PositiveFloat = 5e-5
    weight_decay: NonNegativeFloat = 0.01
    optimizer: Literal["adamw", "adam", "adagrad", "sgd"] = "adamw"
    warmup: Annotated[float, Field(ge=0, le=1)] = 0.2
    schedule: Literal["linear", "constant"] = "linear"
    clip: PositiveFloat | None = 1.0
    select: Literal["last", "accuracy", "macro_f1", "ars", "loss"] = "last"
    patience: PositiveInt | None = None
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    micro_batch: PositiveInt | None = None
    checkpoint_minutes: NonNegativeFloat = 5.0


class Architecture(Options):
    """The keys that a saved model keeps."""

    task: str = DEFAULT_TASK
    backbone: Part
    branches: Annotated[dict[str, Branch], Field(min_length=1)]
    fusion: Part = Part(name="sum_tanh")
    interventions: list[Part] = Field(default_factory=list)

    def parts(self) -> list[tuple[str, str]]:
        """The kind and the name of each registered part that it needs."""
        named = [
            ("task", self.task),
            ("backbone", self.backbone.name),
            ("fusion", self.fusion.name),
        ]
        return named + [("intervention", part.name) for part in self.interventions]


class Recipe(Architecture):
    description: str = ""
    data: Data
    train: Train = Train()
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    device: Annotated[str, Field(pattern=r"^(auto|cpu|cuda(:\d+)?)$")] = "auto"

    def to_dict(self) -> dict[str, Any]:
        """Plain values that validate to the same recipe."""
        values = dict.fromkeys(("description", "task", "data")) | self.model_dump(mode="json")
        if not self.fusion.options:
            values["fusion"] = self.fusion.name
        return values
