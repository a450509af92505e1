"""Train text classifiers not to lean on shortcuts, and measure whether that worked.

The public names are listed in `__init__.pyi`. Each is imported on first use, so importing the
package does not import torch.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
