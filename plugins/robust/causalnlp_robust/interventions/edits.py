"""Training on counterfactual edits that people or a model wrote."""

import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Annotated, Any

from pydantic import Field, model_validator

from causalnlp import Example, Graph, Intervention, Options, Preparation, UserError
from causalnlp_robust.edit_files import edited_rows, edits_path

log = logging.getLogger("causalnlp.robust")


class Edits(Intervention):
    """Replaces training rows by edits of them, drawn afresh in each epoch.

    An epoch keeps its number of steps. A row that is held out takes its edits with it.
    """

    class Options(Options):
        file: str | None = None
        """A file of edits, or `laptop` or `restaurant` for the shipped ones."""
        probability: Annotated[float, Field(ge=0, le=1)] = 0.5
        """Of taking an edit that changes the label, where the row has one."""
        others: Annotated[float, Field(ge=0, le=1)] = 0.5
        """In the remaining rows, of taking an edit that keeps the label."""
        checksum: str | None = None
        """The file's hash. It is filled in, so that a run on other edits counts as another run."""

        @model_validator(mode="before")
        @classmethod
        def _with_checksum(cls, values: Any) -> Any:
            if isinstance(file := values.get("file"), str) and not values.get("checksum"):
                return values | {"checksum": _checksum(edits_path(file))}
            return values

    path_options = ("file",)
    imitates = ("revtgt", "revnon")

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        self.edited: dict[str, tuple[Example, list[Example]]] = {}
        """Each training row that has edits, and those, by its id."""

    def check(self, examples: Sequence[Example]) -> None:
        if not self.options.file:
            raise UserError("name the file of edits, as in interventions.edits.file=edits.csv.")
        path = edits_path(self.options.file)
        if any(example.marks for example in examples):
            raise UserError("an edit gives one label, so it cannot train a model to find mentions.")
        self.edited = edited_rows(path, examples, self.graph.task, self.graph.labels)
        if _checksum(path) != self.options.checksum:
            raise UserError(f"{path} has changed. To train on it, leave out the option checksum.")

    def prepare(self, preparation: Preparation) -> None:
        self.check(preparation.examples)
        log.info("%d of %d training rows have edits.", len(self.edited), len(preparation.examples))

    def examples(self, examples: Sequence[Example], random: Random) -> Sequence[Example]:
        def drawn(example: Example) -> Example:
            original, edits = self.edited.get(example.id, (None, ()))
            if example != original:  # it has no edits, or an earlier intervention rewrote it
                return example
            for changes, chance in ((True, self.options.probability), (False, self.options.others)):
                own = [edit for edit in edits if (edit.label != example.label) == changes]
                if own and random.random() < chance:
                    return random.choice(own)
            return example

        return list(map(drawn, examples))


def _checksum(path: Path) -> str | None:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16] if path.is_file() else None
