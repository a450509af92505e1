"""The conformance kit for plugin authors."""

from causalnlp.testing.conformance import Nonconforming, check
from causalnlp.testing.device import simulated_gpu
from causalnlp.testing.encoder import write_encoder

__all__ = ["Nonconforming", "check", "simulated_gpu", "write_encoder"]
