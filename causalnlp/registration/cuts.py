"""How an intervention says which path of the causal graph it cuts. Nothing here needs torch."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Cut:
    """A path to the label that an intervention cuts, for drawing a recipe's causal graph.

    A function that `register_cuts` registers takes an intervention's options and the whole recipe,
    both as dicts, and yields these. With neither `confounder` nor `shortcut`, the cut path is the
    one from `branch` to the fusion.

    Attributes:
        branch: The branch that is acted on. The default is the main one.
        confounder: The name of a common cause of that branch's inputs and of the label.
        shortcut: The fields of a direct path to the label that is no branch, as a bias model's is.
    """

    branch: str | None = None
    confounder: str | None = None
    shortcut: Sequence[str] = ()
