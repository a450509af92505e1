"""Tracing `Model.predict` to an ONNX graph. The trace covers any method, so none is named here."""

import io
import logging
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

import torch
from torch import Tensor, nn

from causalnlp.backbones.backbone import Backbone, Encoded, Tokens
from causalnlp.backbones.pretrained_backbone import PretrainedBackbone
from causalnlp.data.example import Example
from causalnlp.errors import UserError
from causalnlp.inference.exported_classifier import STATEMENT_TAGS, TAGS, Encoder, graph_inputs
from causalnlp.model.network import Model

Encoders = Sequence[tuple[Encoder, PretrainedBackbone]]


@torch.no_grad()
def needed_encoders(model: Model, examples: Sequence[Example]) -> Encoders:
    """Return the backbones that a prediction calls, also in models that interventions hold."""
    _refuse_reading_texts(model, examples)
    called: dict[nn.Module, None] = {}
    with ExitStack() as hooks:
        for each in (module for module in model.modules() if isinstance(module, Backbone)):
            hooks.enter_context(each.register_forward_pre_hook(lambda m, _: called.setdefault(m)))
        model.predict(examples)
    found = []
    for number, backbone in enumerate(called, 1):
        if not isinstance(backbone, PretrainedBackbone):
            raise UserError(
                "only a model with the backbone 'transformer' or 'classifier' can be exported."
            )
        encoder = Encoder(
            fields=list(backbone.fields),
            suffix=f"_{number}" if number > 1 else "",
            max_length=backbone.max_length,
            pad_id=backbone.pad_id,
            typed=backbone.typed,
            spaces_emoji=backbone.spaces_emoji,
            cut_side=backbone.cut_side,
        )
        found.append((encoder, backbone))
    return found


def _refuse_reading_texts(model: Model, examples: Sequence[Example]) -> None:
    """Refuse a model whose `prediction` needs the texts, since a graph gets only their tokens."""

    def refuse(*_: object) -> NoReturn:
        raise UserError(
            f"this model cannot be exported: '{name}' reads or rewrites each text when it "
            "predicts, and an ONNX graph gets only the tokens. `predict` and `serve` take the "
            "model as it is."
        )

    unreadable = type("Unreadable", (Sequence,), {"__getitem__": refuse, "__len__": refuse})()
    outputs = replace(model(examples), examples=unreadable, run=refuse)
    for number, intervention in enumerate(model.get_interventions()):
        name = model.architecture.interventions[number].name
        intervention.prediction(outputs.fused, outputs)


def trace(model: Model, encoders: Encoders, examples: Sequence[Example]) -> Any:
    """Trace the model to an `onnx_ir.Model` with the outputs `logits` and `probabilities`."""
    from onnx_ir.passes.common import ClearMetadataAndDocStringPass

    inputs, shapes = {}, {}
    for encoder, backbone in encoders:
        read = encoder.tokenise(backbone.tokenizer.backend_tokenizer, examples, set())
        for name, value in graph_inputs(encoder, read).items():
            inputs[name] = torch.from_numpy(value)
            shapes[name] = {0: "examples", 1: f"tokens{encoder.suffix}"}
    predictor, tags = _Predictor(model).eval(), tuple[str, ...]()
    if model.finder:
        tags = TAGS if model.finder.statement_flags is None else TAGS + STATEMENT_TAGS
    try:
        with predictor.reading_graph_inputs(encoders), _quiet():
            program = torch.onnx.export(
                predictor,
                kwargs={"inputs": inputs},
                input_names=list(inputs),
                output_names=["logits", "probabilities", *tags],
                dynamic_shapes={"inputs": shapes},
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        reason = str(error.__cause__ or error).strip().partition("\n")[0]
        raise UserError(f"torch cannot write this model as ONNX: {reason}") from None
    assert program is not None
    graph = program.model.graph
    for unused in [value for value in graph.inputs if not value.uses()]:
        graph.inputs.remove(unused)
    # The metadata is cleared because it holds the paths of source files.
    return ClearMetadataAndDocStringPass()(program.model).model


class _Predictor(nn.Module):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model = model

    @contextmanager
    def reading_graph_inputs(self, encoders: Encoders) -> Iterator[None]:
        """Patch the backbones to encode the graph's input tensors in place of their examples."""
        given: dict[str, Tensor] = {}
        self._set_inputs = given.update
        with ExitStack() as stack:
            for encoder, backbone in encoders:
                vars(backbone)["forward"] = partial(_encode, backbone, given, encoder.suffix)
                stack.callback(vars(backbone).pop, "forward")
            yield

    def forward(self, inputs: dict[str, Tensor]) -> tuple[Tensor, ...]:
        self._set_inputs(inputs)
        model, tags = self.model, tuple[Tensor, ...]()
        if finder := model.finder:
            encoded = model.encode([])  # once, for both the logits and the tags
            logits = model.final_logits(model.classify(encoded, []))
            own = encoded[finder.branch]
            tags = (*finder.tags(own), *(finder.statement_tags(own) or ()))
        else:
            logits = model.predict([])
        scaled = logits / model.temperature
        return (
            logits,
            scaled.sigmoid() if model.graph.task.multi_label else scaled.softmax(-1),
            *tags,
        )


def _encode(
    backbone: PretrainedBackbone,
    given: Mapping[str, Tensor],
    suffix: str,
    examples: Sequence[Example],
    *,
    tokens: bool = False,
    layers: int | None = None,
) -> Encoded:
    names = ("input_ids", "token_type_ids", "attention_mask", "segment", "start", "end", "span")
    ids, types, mask, segment, start, end, span = (given[name + suffix] for name in names)
    feature, states = backbone.padded_pass(ids, types, mask > 0, layers or backbone.depth)
    offsets = torch.stack([start, end], dim=-1)
    output = Tokens(states=states, mask=mask > 0, segment=segment, offsets=offsets, span=span > 0)
    return Encoded(feature, output if tokens else None)


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide the exporter's messages, which are for its developers. Real rows check its result."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(before)
