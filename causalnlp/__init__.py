"""Train text classifiers not to lean on shortcuts, and measure whether that worked.

The public names are listed in `__init__.pyi`. Each is imported on first use, so importing the
package does not import torch. Plugins add functions, such as `analyse`, with `register_functions`.
"""

import os
from importlib.util import find_spec
from typing import Any

import lazy_loader

# onnxruntime reports to Microsoft unless this is set before its import. Other libraries import it
# too, and workers inherit the setting.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

_own, _, _OWN_NAMES = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return __dir__()
    if name in _OWN_NAMES or name.startswith("_") or find_spec(f"{__name__}.{name}"):
        return _own(name)
    registry = _own("Registry")()
    if name not in registry.names("function"):
        failed = "".join(f" The plugin {p} failed ({why})." for p, why in registry.failures.items())
        raise AttributeError(f"causalnlp has no attribute '{name}'.{failed}")
    return globals().setdefault(name, registry.get("function", name))


def __dir__() -> list[str]:
    return sorted({*_OWN_NAMES, *_own("Registry")().names("function")})
