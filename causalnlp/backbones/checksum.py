"""A fast checksum of a tensor's values."""

import torch
import xxhash
from torch import Tensor


def checksum(tensor: Tensor) -> str:
    """Return a checksum that is the same for the same values, on any device."""
    flat = tensor.detach().cpu().contiguous().reshape(-1)
    return xxhash.xxh3_64_hexdigest(flat.view(torch.uint8).numpy().data if len(flat) else b"")
