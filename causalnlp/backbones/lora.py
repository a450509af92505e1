"""Low-rank adapters (Hu et al. 2021) on an encoder's linear layers, through peft."""

from typing import Any

from torch import nn


def add_adapter(encoder: Any, rank: int) -> None:
    """Freeze the encoder, and give each linear layer W a trainable W + 2 B A of that rank."""
    from peft import LoraConfig, inject_adapter_in_model
    from transformers.pytorch_utils import Conv1D  # GPT-2's linear layer, stored transposed

    layers = {n: m for n, m in encoder.named_modules() if isinstance(m, nn.Linear | Conv1D)}
    transposed = any(isinstance(layer, Conv1D) for layer in layers.values())
    config = LoraConfig(
        r=rank, lora_alpha=2 * rank, target_modules=list(layers), fan_in_fan_out=transposed
    )
    inject_adapter_in_model(config, encoder)


def merge_adapter(encoder: Any) -> None:
    """Add the adapter to the weights and remove it, so that it costs a prediction nothing."""
    from peft.tuners.lora import LoraLayer

    for name, module in list(encoder.named_modules()):
        if isinstance(module, LoraLayer):
            module.merge()
            encoder.set_submodule(name, module.get_base_layer())
