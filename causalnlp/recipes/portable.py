"""Taking the user's paths out of a recipe or an architecture that is stored with a model.

A path tells of its owner and their projects, and a saved model needs none of the files that it was
made from. So each path is cut to its last part, the file's or the folder's name.
"""

import os
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

from causalnlp.data.data_options import SPLITS
from causalnlp.registration.registry import Registry

_CLEARLY_A_PATH = re.compile(r"(~[\w.-]*|\.{0,2}|[A-Za-z]:)[/\\]+[\w.].*|.*\.ya?ml")


def portable(values: Mapping[str, Any], registry: Registry) -> dict[str, Any]:
    """Return a copy of a recipe's or an architecture's plain values, without any path.

    The files need not exist any more. A name on the Hub stays.
    """
    copy = dict(values)
    if "init" in copy:
        copy["init"] = _map_texts(last_part, copy["init"])
    if isinstance(data := copy.get("data"), dict):
        sources = {key: data[key] for key in (*SPLITS, "tests") if key in data}
        texts = {key: data[key] for key in ("columns", "labels", "aspects") if key in data}
        copy["data"] = _map_texts(_unless_text, data) | texts | _map_texts(last_part, sources)
    for kind in ("backbone", "fusion"):
        if kind in copy:
            copy[kind] = _part(kind, copy[kind], registry)
    if "interventions" in copy:
        copy["interventions"] = [_part("intervention", p, registry) for p in copy["interventions"]]
    return copy


def last_part(path: str) -> str:
    """Return the name of the file or the folder at the end of a POSIX or Windows path."""
    return PureWindowsPath(path).name or path


def _part(kind: str, part: Any, registry: Registry) -> Any:
    """Cut the options that the part declares as paths, and any other that is clearly one."""
    if not isinstance(part, dict):
        return part
    declared: Collection[str] = ()
    if part["name"] in registry.names(kind):  # an export is used without its plugins
        declared = registry.get(kind, part["name"]).path_options
    if part.get("revision"):  # which only a model on the Hub has
        declared = ()
    return {
        key: _map_texts(_unless_on_the_hub if key in declared else _unless_text, value)
        for key, value in part.items()
    }


def _unless_text(value: str) -> str:
    """Cut a path, but not a text that has a slash, such as the label `n/a` or a template."""
    is_path = _CLEARLY_A_PATH.fullmatch(value) or os.path.exists(value)  # noqa: PTH110
    return last_part(value) if is_path and "{" not in value else value


def _unless_on_the_hub(value: str) -> str:
    """Cut a path. `a/b` may also be a model on the Hub, which is then in the Hub's cache."""
    from huggingface_hub import constants

    cached = Path(constants.HF_HUB_CACHE, f"models--{value.replace('/', '--')}")
    return value if cached.is_dir() else last_part(value)


def _map_texts(change: Callable[[str], str], value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _map_texts(change, inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_map_texts(change, inner) for inner in value]
    return change(value) if isinstance(value, str) else value
