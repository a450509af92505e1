"""The keys of a recipe. Components' own options are checked in `resolving`."""

from typing import Annotated, Any, Literal

from pydantic import (
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from causalnlp.data.data_options import Data
from causalnlp.data.tasks import DEFAULT_TASK, CheckedSpec, task_parts
from causalnlp.registration.components import Options

SELECTIONS = ("last", "accuracy", "macro_f1", "ars", "worst_slice", "loss")
"""The values of `train.select`, beside the names of plugins' metrics."""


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


class Branch(Options):
    """One branch's input fields, the weight of its own loss, and the dropout on its feature."""

    inputs: Annotated[list[str], Field(min_length=1)]
    loss_weight: NonNegativeFloat = 0.0
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1


class Train(Options):
    """The settings of training."""

    epochs: NonNegativeInt = 20
    min_steps: NonNegativeInt = 0  # epochs repeat the rows until there are this many in all
    batch_size: PositiveInt = 256
    lr: PositiveFloat = 5e-5
    weight_decay: NonNegativeFloat = 0.01
    optimizer: Literal["adamw", "adam", "bert_adam", "adagrad", "sgd"] = "adamw"
    warmup: Annotated[float, Field(ge=0, le=1)] = 0.2
    schedule: Literal["linear", "quadratic", "linear_twice", "constant"] = "linear"
    clip: PositiveFloat | None = 1.0
    clip_each: bool = False  # whether `clip` bounds each tensor's gradient, and not their whole
    select: str = "last"  # the epoch to keep: the last, or the best by this dev score
    patience: PositiveInt | None = None
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    micro_batch: PositiveInt | None = None
    checkpoint_minutes: NonNegativeFloat = 5.0
    log_to: list[str] = Field(default_factory=list)
    record_test: bool = False  # whether to score each epoch on the test set too, which selects none

    @field_validator("log_to", mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value or []


class Architecture(Options):
    """The recipe keys that define the network, which a saved model keeps."""

    task: CheckedSpec = DEFAULT_TASK
    backbone: Part
    branches: Annotated[dict[str, Branch], Field(min_length=1)]
    fusion: Part = Part(name="sum_tanh")
    interventions: list[Part] = Field(default_factory=list)

    def field_if_read(self, field: str) -> str | None:
        """Return the field if some branch reads it, so that folds must keep its texts apart."""
        return field if any(field in each.inputs for each in self.branches.values()) else None

    def parts(self) -> list[tuple[str, str]]:
        """Return the kind and the name of each registered part that the network needs."""
        named = [
            *task_parts(self.task),
            ("backbone", self.backbone.name),
            ("fusion", self.fusion.name),
        ]
        return named + [("intervention", part.name) for part in self.interventions]


class Recipe(Architecture):
    """A whole recipe: the network, the data and the settings of training."""

    description: str = ""
    data: Data
    init: str | None = None  # a trained model to start from
    train: Train = Train()
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    device: Annotated[str, Field(pattern=r"^(auto|cpu|cuda(:\d+)?)$")] = "auto"

    def to_dict(self) -> dict[str, Any]:
        """Return the recipe as plain values, which validate to the same recipe."""
        values = dict.fromkeys(("description", "task", "data")) | self.model_dump(mode="json")
        if self.init is None:
            del values["init"]
        if not self.fusion.options:
            values["fusion"] = self.fusion.name
        return values
