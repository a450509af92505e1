"""Importing a Python file that the user names as a plugin. No recipe or model can name one."""

import sys
import traceback
from dataclasses import dataclass
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Self

from causalnlp.errors import UserError, reading


@dataclass(frozen=True)
class PluginFile:
    """A plugin's file with its code, so that a process without the file can import it too."""

    path: Path
    code: bytes

    @classmethod
    def read(cls, path: Path) -> Self:
        if path.suffix != ".py" or not path.is_file():
            raise UserError(f"{path}: no such Python file.")
        with reading(path):
            return cls(path, path.read_bytes())

    def load(self) -> ModuleType:
        """Run the code, and return its module."""
        spec = spec_from_file_location(f"causalnlp_plugin_{self.path.stem}", self.path)
        assert spec and spec.origin
        sys.modules[spec.name] = module = module_from_spec(spec)  # pydantic looks names up there
        try:
            exec(compile(self.code, spec.origin, "exec"), vars(module))
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [f", line {frame.lineno}" for frame in frames if frame.filename == spec.origin]
            place = f"{self.path}{''.join(own[-1:])}"
            raise UserError(f"{place}: {type(error).__name__}: {error}") from error
        return module
