"""Train text classifiers not to lean on shortcuts, and measure whether that worked.

The public names are listed in `__init__.pyi`. Each is imported on first use, so importing the
package does not import torch.
"""

import os

import lazy_loader

# onnxruntime reports to Microsoft unless this is set before its import. Other libraries import it
# too, and workers inherit the setting.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
