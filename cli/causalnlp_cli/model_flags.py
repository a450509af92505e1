"""The flags that describe a transformers classifier to the commands that use one."""

from typing import Annotated

import typer

ModelFields = Annotated[
    str | None,
    typer.Option(
        "--fields",
        metavar="A,B",
        help="For a transformers classifier: the text or the pair that it reads, in order.",
    ),
]
ModelLabels = Annotated[
    str | None,
    typer.Option(
        "--labels",
        metavar="A,B",
        help="For a transformers classifier: your names for its labels, in its order.",
    ),
]
