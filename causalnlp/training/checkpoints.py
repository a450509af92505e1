"""A checkpoint is one safetensors file, with the position in its header, replaced atomically."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from torch import nn

from causalnlp.model import tensors
from causalnlp.training.optimiser import Optimiser

_OPTIMISER = "optimiser/"


@dataclass
class Position:
    """How far training has come."""

    epoch: int = 0
    """The number of finished epochs."""
    step: int = 0
    """The number of finished steps in the current epoch."""
    loss: float = 0.0
    """The sum of the losses of those steps' examples."""
    seconds: float = 0.0
    history: list[dict[str, Any]] = field(default_factory=list)
    best: int | None = None
    """The best epoch so far, counted from 1, if one is being chosen."""
    terms: dict[str, list[float]] = field(default_factory=dict)
    """For each term that a loss has logged in this epoch, its sum and its number of examples."""
    switched: list[str] = field(default_factory=list)
    """The parameters that have been frozen or unfrozen since training began."""


class Checkpoints:
    """Saves and restores the latest state of training, and the weights of the best epoch."""

    def __init__(self, folder: Path, model: nn.Module) -> None:
        self._folder, self._model = folder, model
        self._latest = folder / "latest.safetensors"

    def save(self, position: Position, optimiser: Optimiser | None) -> None:
        state = optimiser.state() if optimiser else {}
        position.switched = optimiser.switched() if optimiser else []
        content = tensors.weights(self._model) | {_OPTIMISER + k: v for k, v in state.items()}
        tensors.write(self._latest, content, {"position": json.dumps(asdict(position))})
        # An earlier best epoch is deleted only now, since the previous checkpoint still named it.
        for path in self._folder.glob("epoch-*.safetensors"):
            if path != self._epoch_path(position.best):
                path.unlink()

    def resume(self, optimiser: Optimiser) -> Position:
        """Restore the latest checkpoint, if there is one."""
        if not self._latest.exists():
            return Position()
        tensors.restore(tensors.weights(self._model), self._latest)
        with tensors.opened(self._latest) as file:
            position = Position(**json.loads(file.metadata()["position"]))
            names = [name for name in list(file.keys()) if name.startswith(_OPTIMISER)]
            state = tensors.checked(file, self._latest, names)
            optimiser.restore({name.removeprefix(_OPTIMISER): t.clone() for name, t in state})
        optimiser.switch(position.switched)
        return position

    def keep_epoch(self, number: int) -> None:
        tensors.write(self._epoch_path(number), tensors.weights(self._model))

    def restore_epoch(self, number: int) -> None:
        tensors.restore(tensors.weights(self._model), self._epoch_path(number))

    def _epoch_path(self, number: int | None) -> Path:
        return self._folder / f"epoch-{number}.safetensors"
