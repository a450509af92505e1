"""Importing a Python file that the user names as a plugin. No recipe or model can name one."""

import sys
import traceback
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from causalnlp.errors import UserError


def import_file(path: Path) -> ModuleType:
    spec = spec_from_file_location(f"causalnlp_plugin_{path.stem}", path)
    if spec is None or spec.loader is None or not path.is_file():
        raise UserError(f"{path}: no such Python file.")
    sys.modules[spec.name] = module = module_from_spec(spec)  # pydantic looks names up there
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [f", line {frame.lineno}" for frame in frames if frame.filename == spec.origin]
        raise UserError(f"{path}{''.join(own[-1:])}: {type(error).__name__}: {error}") from error
    return module
