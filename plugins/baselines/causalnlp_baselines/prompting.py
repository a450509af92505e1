"""Few-shot prompts: what the backbones that ask a language model have in common."""

import json
import re
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import torch
from pydantic import Field, NonNegativeInt, PositiveInt
from torch import Tensor

from causalnlp import Backbone, Encoded, Example, Options, UserError, space_emoji

_PROMPT = "prompt.json"
_SLOT = re.compile(r"\{(\w+)\}")


class PromptOptions(Options):
    model: Annotated[str, Field(min_length=1)]
    """The language model."""
    template: str | None = None
    """The text of one question, with {FIELD} and {labels} in it. If null, it lists the fields."""
    shots: NonNegativeInt = 1
    """How many training examples of each label come before the question. The seed draws them."""
    max_characters: PositiveInt | None = None
    """The most characters to read of each field, around its span. If null, all of them."""


class Prompted(Backbone):
    """A backbone whose logits are a language model's answer to a prompt. Nothing is trained."""

    Options = PromptOptions
    depth, gives_logits = 1, True
    device_marker: Tensor

    def __init__(
        self, options: PromptOptions, fields: Sequence[str], folder: Path | None = None
    ) -> None:
        super().__init__(options, fields, folder)
        listed = "".join(f"{field}: {{{field}}}\n" for field in fields)
        self._template = options.template or listed + "Label ({labels}):"
        if mismatched := set(_SLOT.findall(self._template)) - {"labels"} ^ set(fields):
            slots = ", ".join(f"{{{field}}}" for field in fields)
            raise UserError(
                f"the template must have {slots}, and may have {{labels}}. "
                f"It differs in {{{min(mismatched)}}}."
            )
        self.labels: list[str] = []
        self._shots = ""
        if folder is not None:
            try:
                saved = json.loads((folder / _PROMPT).read_text("utf-8"))
            except (OSError, ValueError):
                raise UserError(f"{folder / _PROMPT} is missing or damaged.") from None
            self.labels, self._shots = saved["labels"], saved["shots"]
        self.register_buffer("device_marker", torch.empty(0), persistent=False)

    @classmethod
    def holds_text(cls, options: PromptOptions) -> bool:
        return options.shots > 0

    def prepare(self, examples: Sequence[Example], labels: Sequence[str]) -> None:
        self.labels = list(labels)
        drawn = [examples[row] for row in torch.randperm(len(examples)).tolist()]
        shots = [
            shot
            for label in labels
            for shot in [e for e in drawn if e.label == label][: self.options.shots]
        ]
        shots = [shots[row] for row in torch.randperm(len(shots)).tolist()]
        self._shots = "".join(f"{self._question(shot)} {shot.label}\n\n" for shot in shots)

    def save(self, folder: Path) -> None:
        saved = {"labels": self.labels, "shots": self._shots}
        (folder / _PROMPT).write_text(json.dumps(saved), "utf-8")

    def forward(
        self, examples: Sequence[Example], *, tokens: bool = False, layers: int | None = None
    ) -> Encoded:
        if tokens:
            raise UserError("a prompted model has no token states for an intervention to read.")
        prompts = [space_emoji(self._shots + self._question(example)) for example in examples]
        rows = {prompt: row for row, prompt in enumerate(sorted(dict.fromkeys(prompts), key=len))}
        logits = self.answer(list(rows))[[rows[prompt] for prompt in prompts]]
        return Encoded(logits.to(self.device_marker.device))

    @abstractmethod
    def answer(self, prompts: Sequence[str]) -> Tensor:
        """Return the logits (prompts, labels). The prompts are distinct, and sorted by length."""

    def _question(self, example: Example) -> str:
        values = {field: self._window(example, field) for field in self.fields}
        values = {"labels": f"{', '.join(self.labels[:-1])} or {self.labels[-1]}"} | values
        return _SLOT.sub(lambda slot: values[slot[1]], self._template)

    def _window(self, example: Example, field: str) -> str:
        text, span, limit = example.fields[field], example.span, self.options.max_characters
        if limit is None or len(text) <= limit:
            return text
        self.cut.add(hash(tuple(example.fields.values())))
        middle = (span.start + span.end) // 2 if span and span.field == field else 0
        start = min(max(middle - limit // 2, 0), len(text) - limit)
        return text[start : start + limit]
