"""The entry point `causalnlp.testing.check`."""

import sysconfig
import tempfile
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from causalnlp.errors import UserError, did_you_mean
from causalnlp.recipes.layers import Overrides
from causalnlp.registration.registry import Registry
from causalnlp.testing.checks import CHECKS
from causalnlp.testing.trial import Trial

KINDS = ("backbone", "intervention", "fusion", "task", "recipe")


class Nonconforming(AssertionError):
    """The error that `check` raises when a part fails one or more checks.

    Args:
        subject: The part that was checked, as the message names it.
        faults: A message for each check that failed, by the check's name. It is kept as the
            attribute `faults`.
    """

    def __init__(self, subject: str, faults: Mapping[str, str]) -> None:
        lines = (
            f"- {', '.join(name for name in faults if faults[name] == fault)}: {fault}"
            for fault in dict.fromkeys(faults.values())
        )
        super().__init__("\n".join([f"{subject} fails:", *lines]))
        self.faults = dict(faults)


def check(
    kind: str,
    name: str,
    options: Mapping[str, Any] | None = None,
    *,
    overrides: Overrides | None = None,
    waive: Mapping[str, str] | None = None,
    registry: Registry | None = None,
) -> dict[str, str]:
    """Check that a part behaves as the framework expects, by training it for a few seconds.

    The part is trained on the built-in sample with a tiny encoder. The checks are `options`,
    `training`, `gradients`, `batching`, `saving`, `resuming`, `labels`, `cancelling` and
    `placement`.

    Args:
        kind: One of `backbone`, `intervention`, `fusion`, `task` and `recipe`.
        name: The part's registered name. A recipe may also be given as a path.
        options: The part's options. A task or a recipe has none.
        overrides: Recipe keys for the trial run, such as `task` or `data.train`.
        waive: The checks to skip, each with the reason why it cannot apply.
        registry: The parts to use. Give one if the part's plugin is not installed.

    Returns:
        Either `"passed"` or `"waived: REASON"` for each check, by its name.

    Raises:
        Nonconforming: If any check fails.
        UserError: If the part is unknown, or its options or a waiver are invalid.

    Example:
        ```python
        from causalnlp import testing


        def test_it_conforms():
            testing.check("intervention", "ipw", {"slices": 2})
        ```
    """
    registry, waive = registry or Registry(), waive or {}
    if kind not in KINDS:
        raise UserError(f"the kit cannot check the kind '{kind}'. {did_you_mean(kind, KINDS)}")
    if options and kind in ("task", "recipe"):
        raise UserError(f"a {kind} has no options. Give recipe keys as overrides.")
    check_waivers(waive)
    if kind != "recipe":
        try:
            registry.get(kind, name)
        except UserError as error:
            raise UserError(f"{error} If its plugin is not installed, give registry=.") from None
    faults, cause = {}, None
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(kind, name, options or {}, overrides, registry, Path(folder))
        for title in (title for title in CHECKS if title not in waive):
            try:
                fault = CHECKS[title](trial)
            except Exception as error:
                fault, cause = _describe_error(error), cause or error
            if fault:
                faults[title] = fault
    if faults:
        raise Nonconforming(f"The {kind} '{name}'", faults) from cause
    return {title: f"waived: {waive[title]}" if title in waive else "passed" for title in CHECKS}


def check_waivers(waive: Mapping[str, str]) -> None:
    """Raise `UserError` unless each waiver names a check and gives a reason."""
    for waived, reason in waive.items():
        if waived not in CHECKS:
            raise UserError(f"there is no check '{waived}'. {did_you_mean(waived, CHECKS)}")
        if not reason.strip():
            raise UserError(f"waiving '{waived}' needs a reason.")


def _describe_error(error: Exception) -> str:
    """Describe an error and where it was raised.

    The place is the innermost frame outside this package and the libraries, or else the innermost.
    """
    frames = traceback.extract_tb(error.__traceback__)
    known = [str(Path(__file__).parents[1]), *map(sysconfig.get_path, ("purelib", "stdlib"))]
    own = [f for f in frames if not any(map(Path(f.filename).is_relative_to, known))]
    frame = (own or frames)[-1]
    return f"{Path(frame.filename).name}:{frame.lineno} raised {type(error).__name__}: {error}"
