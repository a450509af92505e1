"""The conformance kit for plugin authors."""

from causalnlp.testing.conformance import Nonconforming, check
from causalnlp.testing.device import simulated_gpu
from causalnlp.testing.encoder import write_encoder
from causalnlp.testing.whole_plugin import check_plugin

__all__ = ["Nonconforming", "check", "check_plugin", "simulated_gpu", "write_encoder"]
