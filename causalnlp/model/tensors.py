"""Reading and writing safetensors files."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from causalnlp.backbones.checksum import checksum
from causalnlp.errors import UserError, reading
from causalnlp.output.files import atomically


def weights(module: nn.Module) -> dict[str, Tensor]:
    """Return the module's parameters and buffers. A shared tensor comes under its first name."""
    first: dict[int, tuple[str, Tensor]] = {}
    for name, tensor in module.state_dict(keep_vars=True).items():
        first.setdefault(id(tensor), (name, tensor))
    return dict(first.values())


def write(path: Path, tensors: Mapping[str, Tensor], notes: dict[str, str] | None = None) -> None:
    """Write the tensors atomically, with `notes` and their checksums as the file's metadata."""
    content = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    checksums = json.dumps({name: checksum(tensor) for name, tensor in content.items()})
    with atomically(path) as partial:
        partial.touch()
        mode = partial.stat().st_mode
        try:
            save_file(content, partial, {"checksums": checksums, **(notes or {})})
        except SafetensorError as error:
            raise UserError(f"{path} could not be written: {error}") from None
        partial.chmod(mode)  # safetensors makes its files private


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """Open a safetensors file, and raise `UserError` if it is unreadable or damaged."""
    try:
        with reading(path), safe_open(path, "pt") as file:
            yield file
    except SafetensorError as error:
        raise UserError(f"{path} is damaged: {error}") from None


def checked(file: Any, path: Path, names: Iterable[str]) -> Iterator[tuple[str, Tensor]]:
    """Yield tensors of an open file by name, and raise `UserError` at one that has changed.

    A file that another program wrote has no checksums, and is taken as it is.
    """
    try:
        checksums = json.loads((file.metadata() or {}).get("checksums", "{}"))
    except json.JSONDecodeError:
        raise UserError(f"{path} is damaged: its checksums cannot be read.") from None
    for name in names:
        tensor = file.get_tensor(name)
        if checksums and checksums.get(name) != checksum(tensor):
            raise UserError(f"{path} is damaged: {name} is not what was saved.")
        yield name, tensor


@torch.no_grad()
def restore(tensors: Mapping[str, Tensor], path: Path) -> list[str]:
    """Fill the tensors from a file, and return the names of the file's other tensors.

    An empty tensor takes the size that was saved.
    """
    with opened(path) as file:
        if missing := sorted(tensors.keys() - set(file.keys())):
            raise UserError(
                f"{path} has no tensor {missing[0]}. It belongs to another model, or a plugin "
                "replaced a module in `prepare`, which does not run when a model is loaded."
            )
        for name, saved in checked(file, path, tensors):
            tensor = tensors[name]
            if not tensor.numel():
                tensor.data = tensor.new_empty(saved.shape)
            if tensor.shape != saved.shape:
                raise UserError(f"{path} belongs to another model: {name} has another shape.")
            tensor.copy_(saved)
        return sorted(set(file.keys()) - tensors.keys())
