"""The YAML file in which a plugin declares a paper's tables."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Self

from pydantic import ConfigDict, Field, model_validator

from causalnlp.errors import prefixing_errors
from causalnlp.recipes import yaml_text
from causalnlp.registration.components import Options, validate
from causalnlp.registration.registry import Registry


class Column(Options):
    """One score on a test set."""

    title: str
    score: str
    """A score such as `accuracy` or `ars`, or a variant such as `original`, for its accuracy."""
    less: str | None = None
    """A second score, which is subtracted."""
    data: str | None = None
    """The dataset, unless the rows name it."""


class Row(Options):
    """One model, and its published figure in each column."""

    name: str
    published: list[float | None]
    recipe: str | None = None
    """The recipe that reproduces it, if there is one."""
    also: list[str] = Field(default_factory=list)
    """Other recipes beside which a report shows these figures."""
    data: str | None = None
    """The dataset, unless the columns name it."""
    source: str | None = None
    """Whose figures these are, if the paper only quotes them."""
    note: str | None = None
    """How our recipe differs from the paper's model."""


class PaperTable(Options):
    """One table of a paper."""

    title: str
    columns: Annotated[list[Column], Field(min_length=1)]
    rows: Annotated[list[Row], Field(min_length=1)]

    @model_validator(mode="after")
    def _check_rows(self) -> Self:
        for row in self.rows:
            if len(row.published) != len(self.columns):
                raise ValueError(f"the row '{row.name}' needs a figure, or null, for each column")
            if not all(row.data or column.data for column in self.columns):
                raise ValueError(f"the row '{row.name}' or its columns must name the data")
        return self

    def cells(self, row: Row) -> Iterator[tuple[Column, str, float | None]]:
        """Yield the column, the dataset and the published figure of each cell of a row."""
        for column, figure in zip(self.columns, row.published, strict=True):
            yield column, str(row.data or column.data), figure


class Paper(Options):
    """A paper's tables, by their numbers."""

    model_config = ConfigDict(coerce_numbers_to_str=True)
    description: str
    source: str
    """How the paper is cited, such as `Wu et al. 2024`."""
    tables: Annotated[dict[str, PaperTable], Field(min_length=1)]


def read_paper(name: str, registry: Registry) -> Paper:
    """Read the paper that is registered under a name."""
    path = Path(registry.get("paper", name))
    content = yaml_text.read(path)
    with prefixing_errors(str(path)):
        return validate(Paper, content)
