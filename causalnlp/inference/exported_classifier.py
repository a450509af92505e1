"""A classifier on an exported folder: onnxruntime and tokenizers, without torch."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from causalnlp.backbones import tokenising
from causalnlp.data.example import Example
from causalnlp.data.tasks import CheckedSpec, get_task
from causalnlp.errors import UserError, needing_extra, parsing, prefixing_errors
from causalnlp.evaluation.mention_decoding import Tagged, by_text
from causalnlp.evaluation.predictions import Logits
from causalnlp.inference.pickling import StoredClassifier
from causalnlp.migrations import FORMAT_VERSION, read_stored
from causalnlp.output.model_files import GRAPH, MANIFEST, graph_checksums
from causalnlp.output.progress import Progress
from causalnlp.registration.components import Options, validate
from causalnlp.registration.registry import Registry

COLUMNS = {
    "input_ids": tokenising.ID,
    "token_type_ids": tokenising.TYPE,
    "segment": tokenising.SEGMENT,
    "start": tokenising.START,
    "end": tokenising.END,
    "span": tokenising.SPAN,
}
"""The graph's inputs, beside `attention_mask`. All are int64, (examples, tokens)."""

TAGS = ("tag_places", "tag_labels", "tag_unnamed")
"""The graph's further outputs, for a model that finds mentions. See `Tags`."""
STATEMENT_TAGS = ("statement_starts", "statement_flags", "statement_vectors")
"""Those after them, for a model that reads statements. See `StatementTags`."""

_TOKENS_AT_ONCE = 256
_CPU = ["CPUExecutionProvider"]
_PRODUCT = """
<ir_version: 8, opset_import: ["" : 17]>
product (uint8[M, K] x, int8[K, N] w) => (int32[M, N] y) { y = MatMulInteger(x, w) }
"""


class Encoder(Options):
    """What one of the graph's encoders reads."""

    fields: list[str]
    suffix: str
    """Appended to the names of its inputs and its tokenizer's file. Empty for the first one."""
    max_length: PositiveInt
    pad_id: int
    typed: bool
    """Whether the tokenizer's type ids are used."""
    spaces_emoji: bool
    cut_side: tokenising.Side | None
    """This and `spaces_emoji` are arguments of `tokenise`."""

    @property
    def tokenizer(self) -> str:
        return f"tokenizer{self.suffix}.json"

    def tokenise(
        self, tokenizer: Any, examples: Sequence[Example], cut: set[int]
    ) -> list[tokenising.Pieces]:
        return tokenising.tokenise(
            tokenizer, examples, self.fields, self.typed, self.max_length, cut,
            spaces_emoji=self.spaces_emoji, cut_side=self.cut_side,
        )  # fmt: skip


class Manifest(Options):
    format_version: int = FORMAT_VERSION
    task: CheckedSpec
    labels: list[str]
    temperature: PositiveFloat
    weights: str
    encoders: list[Encoder]
    imitates: list[str]
    needs: list[dict[str, str | None]]
    """The task's provider. No other plugin is needed."""
    finds_mentions: bool
    """Whether the graph has the outputs `TAGS`."""
    statement_flags: list[str] | None
    """The names of the statements' flags, if the graph has the outputs `STATEMENT_TAGS`."""
    categories: list[str]
    language: str | None
    checksums: dict[str, str]
    """The checksums of the graph's files, by name. Earlier releases recorded none."""


class ExportedClassifier(StoredClassifier):
    def __init__(self, folder: Path, device: str, registry: Registry) -> None:
        from tokenizers import Tokenizer

        if device not in ("auto", "cpu"):
            raise UserError(f"device={device}: an exported model is run on the CPU.")
        self._remember(folder, device)
        values = read_stored("export", folder / MANIFEST, registry)
        with prefixing_errors(f"{folder / MANIFEST} is damaged"):
            about = validate(Manifest, values)
        registry.require(about.needs)
        task = get_task(about.task, registry)
        super().__init__(
            task,
            tuple(about.labels),
            about.temperature,
            about.imitates,
            registry,
            about.finds_mentions,
            about.categories,
            about.language,
            [set()],
            statement_flags=about.statement_flags,
        )
        self._encoders = []
        for encoder in about.encoders:
            with parsing(folder / encoder.tokenizer, "a tokenizer"):
                tokenizer = Tokenizer.from_file(str(folder / encoder.tokenizer))
            self._encoders.append((encoder, tokenizer))
        if about.checksums and about.checksums != graph_checksums(folder):
            raise UserError(
                f"{folder / GRAPH} is missing, damaged or changed: its checksum is not the one in "
                f"{MANIFEST}. Copy or export the model again."
            )
        self._session = open_session(folder / GRAPH, int8=about.weights == "int8")

    def explain(self, **fields: str | int) -> dict[str, Any]:
        raise UserError("an export has only what prediction needs. Explain the run it came from.")

    def logits(self, examples: Sequence[Example], progress: Progress | None = None) -> Logits:
        progress = progress or Progress(shown=False)
        logits = np.empty((len(examples), len(self.labels)), np.float32)
        with progress.bar("predicting", len(examples)) as advance:
            for rows, _, (values,) in self._run(examples, ["logits"], self._cuts[0]):
                logits[rows] = values
                advance(len(rows))
        return logits

    def _tag(self, texts: list[str]) -> list[Tagged]:
        empty, tagged = dict.fromkeys(self.task.fields, ""), dict[int, Tagged]()
        examples = [Example(fields=empty | {self.task.document: text}) for text in texts]
        suffix = next(e.suffix for e, _ in self._encoders if e.fields == [self.task.document])
        names = TAGS if self.statement_flags is None else TAGS + STATEMENT_TAGS
        for rows, inputs, outputs in self._run(examples, names, set()):
            offsets = np.stack([inputs[f"start{suffix}"], inputs[f"end{suffix}"]], axis=-1)
            own = by_text(inputs[f"segment{suffix}"] >= 0, offsets, *outputs)
            tagged.update(zip(rows, own, strict=True))
        return [tagged[row] for row in range(len(texts))]

    def _run(
        self, examples: Sequence[Example], outputs: Sequence[str], cut: set[int]
    ) -> Iterator[tuple[list[int], dict[str, Any], list[Any]]]:
        """Yield the positions, inputs and outputs of each run of examples of similar length."""
        read = [e.tokenise(tokenizer, examples, cut) for e, tokenizer in self._encoders]
        names = [each.name for each in self._session.get_inputs()]

        def run(rows: list[int]) -> tuple[list[int], dict[str, Any], list[Any]]:
            inputs: dict[str, Any] = {}
            for (encoder, _), sequences in zip(self._encoders, read, strict=True):
                inputs |= graph_inputs(encoder, [sequences[row] for row in rows])
            fed = {name: inputs[name] for name in names}
            return rows, inputs, self._session.run(list(outputs), fed)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            yield from pool.map(run, _batches_by_length([len(sequence) for sequence in read[0]]))


def graph_inputs(encoder: Encoder, sequences: Sequence[tokenising.Pieces]) -> dict[str, Any]:
    table, mask = tokenising.padded(sequences, encoder.pad_id)
    inputs = {name: table[..., column] for name, column in COLUMNS.items()}
    inputs["attention_mask"] = mask
    return {name + encoder.suffix: np.array(value, np.int64) for name, value in inputs.items()}


def _batches_by_length(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Yield the positions in batches of nearly one length, so that little work is padding."""
    rows = sorted(range(len(lengths)), key=lambda row: -lengths[row])
    start = 0
    while start < len(rows):
        size = max(_TOKENS_AT_ONCE // lengths[rows[start]], 1)
        yield rows[start : start + size]
        start += size


def open_session(graph: Path, *, int8: bool) -> Any:
    """Open an onnxruntime session, with the fastest settings that give the right answer."""
    with needing_extra("onnx"):
        import onnxruntime

    # Importing causalnlp turns telemetry off, unless the caller had imported onnxruntime before.
    onnxruntime.disable_telemetry_events()
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1  # a run of rows for each core is faster than sharing one
    if int8 and _int8_overflows():  # the safe product takes three times as long
        settings.add_session_config_entry("session.x64quantprecision", "1")
    with parsing(graph, "an ONNX model"):
        return onnxruntime.InferenceSession(
            graph,
            settings,
            providers=_CPU,
            disabled_optimizers=["SkipLayerNormFusion"],  # slower than its parts on a CPU
        )


@cache
def _int8_overflows() -> bool:
    """Return whether int8 products overflow here, as on x86 processors without VNNI."""
    with needing_extra("onnx"):
        import onnx.parser
        import onnxruntime

    graph = onnx.parser.parse_model(_PRODUCT).SerializeToString()
    largest = {"x": np.full((32, 32), 255, np.uint8), "w": np.full((32, 32), 127, np.int8)}
    (sums,) = onnxruntime.InferenceSession(graph, providers=_CPU).run(None, largest)
    return bool((sums != 32 * 255 * 127).any())
