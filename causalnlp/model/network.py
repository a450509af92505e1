"""The model: a backbone and a head for each branch, a fusion, and interventions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from causalnlp.backbones.backbone import Backbone, Encoded
from causalnlp.backbones.tokenising import warn_of_cut
from causalnlp.data.example import Example
from causalnlp.data.labels import label_names
from causalnlp.data.tasks import get_task
from causalnlp.errors import UserError, prefixing_errors
from causalnlp.model.finder import Finder
from causalnlp.model.graph import Fusion, Graph, Node
from causalnlp.model.intervention import Head, Intervention, Outputs, Step
from causalnlp.recipes.schema import Architecture, Part
from causalnlp.registration.components import validate
from causalnlp.registration.registry import Registry

_NO_LABEL = -100  # which cross_entropy ignores


class Model(nn.Module):
    """A classifier with a backbone and a head for each branch, a fusion, and interventions.

    Interventions get one from `Preparation`. To predict with a trained run, use `causalnlp.load`.

    Args:
        architecture: The recipe's task, backbone, branches, fusion and interventions.
        labels: The label names, in the order of the logits.
        registry: Where the parts' names are looked up.
        folder: For a saved model, the folder that holds its backbones' files, or the folder of each
            branch's backbone by the branch's name.

    Raises:
        UserError: If a part is unknown or refuses its options, or if a branch gets two heads.
    """

    def __init__(
        self,
        architecture: Architecture,
        labels: Sequence[str],
        registry: Registry,
        folder: Path | Mapping[str, Path] | None = None,
    ) -> None:
        super().__init__()
        self.architecture = architecture
        self.temperature = 1.0
        """The calibration temperature, which divides the logits for users but not in training."""
        self.categories: list[str] = []
        """The fixed values of the task's mention, if it was trained on such."""
        self.language: str | None = None
        """`en` for a model that is known to read English only."""
        self._frozen = False

        def build(kind: str, key: str, part: Part, *arguments: object) -> nn.Module:
            component = registry.get(kind, part.name)
            options = validate(component.Options, part.options, key)
            with prefixing_errors(key):
                return component(options, *arguments)

        # Modules are kept by position, since a branch's name may be any text.
        self.backbones = nn.ModuleList()
        for number, (name, branch) in enumerate(architecture.branches.items()):
            if isinstance(folder, Mapping):
                place = folder.get(name)
            else:
                place = None if folder is None else backbone_folder(folder, number)
            self.backbones.append(
                build("backbone", "backbone", architecture.backbone, branch.inputs, place)
            )
        direct = [name for name in architecture.branches if self.backbone(name).gives_logits]
        for name in direct:
            self.backbone(name).width = len(labels)
        nodes = {
            name: Node(tuple(branch.inputs), self.backbone(name).width, self.backbone(name).depth)
            for name, branch in architecture.branches.items()
        }
        self.graph = Graph(get_task(architecture.task, registry), tuple(labels), nodes)
        self.linears = nn.ModuleList(
            nn.Identity() if name in direct else nn.Linear(node.width, len(labels))
            for name, node in nodes.items()
        )
        self.fusion = build("fusion", "fusion", architecture.fusion, self.graph)
        self.interventions = nn.ModuleList(
            build("intervention", f"interventions.{part.name}", part, self.graph)
            for part in architecture.interventions
        )
        for part, each in zip(architecture.interventions, self.get_interventions(), strict=True):
            if self.graph.task.multi_label and not each.multi_label:
                raise UserError(
                    f"interventions.{part.name}: it needs one label in each row, and these rows "
                    "have several."
                )
        self._heads: dict[str, Head] = {}
        for head in (each for each in self.get_interventions() if isinstance(each, Head)):
            if self._heads.setdefault(head.branch, head) is not head:
                raise UserError(
                    f"two interventions replace the head of the branch '{head.branch}'."
                )
            self.linears[list(nodes).index(head.branch)] = nn.Identity()
        self.device_marker: Tensor
        self.register_buffer("device_marker", torch.empty(0), persistent=False)

    @property
    def device(self) -> torch.device:
        """The device that the model is on."""
        return self.device_marker.device

    @property
    def finder(self) -> Finder | None:
        """The head that finds mentions, if the model has one."""
        return next((head for head in self._heads.values() if isinstance(head, Finder)), None)

    def backbone(self, branch: str) -> Backbone:
        """Look up a branch's backbone.

        Args:
            branch: The branch's name.

        Returns:
            The backbone that encodes the branch's fields.
        """
        backbone = self.backbones[list(self.architecture.branches).index(branch)]
        assert isinstance(backbone, Backbone)
        return backbone

    def get_interventions(self) -> list[Intervention]:
        """List the model's interventions.

        Returns:
            The interventions, in the recipe's order.
        """
        return [each for each in self.interventions if isinstance(each, Intervention)]

    def imitated_perturbations(self) -> set[str]:
        """Name the perturbations by whose rules the model's training rows were rewritten.

        Returns:
            The union of the interventions' `imitates`.
        """
        return {name for intervention in self.get_interventions() for name in intervention.imitates}

    def freeze(self) -> Self:
        """Turn off gradients and dropout permanently, even inside a model that is training.

        Returns:
            The model itself.
        """
        self._frozen = True
        return self.requires_grad_(False).eval()

    def train(self, mode: bool = True) -> Self:
        """Set training or evaluation mode. A frozen model stays in evaluation mode.

        Args:
            mode: True for training, and false for evaluation.

        Returns:
            The model itself.
        """
        return super().train(mode and not self._frozen)

    def forward(self, examples: Sequence[Example], skip: Collection[str] = ()) -> Outputs:
        """Encode a batch of examples and classify them.

        Args:
            examples: The batch.
            skip: The names of branches not to compute. Their logits are 0.

        Returns:
            Each branch's encoding and logits, and the fused logits (examples, labels).
        """
        return self.classify(self.encode(examples, skip), examples)

    def encode(self, examples: Sequence[Example], skip: Collection[str] = ()) -> dict[str, Encoded]:
        """Run each branch's backbone, which is the first half of `forward`.

        Args:
            examples: The batch. Its labels are hidden from the backbones.
            skip: The names of branches to leave out.

        Returns:
            Each branch's encoding by name, with a feature of shape (examples, width).
        """
        blind = [example.blind for example in examples]
        with_tokens = {name for each in self.get_interventions() for name in each.token_branches}
        encoded = {
            name: self.backbone(name)(blind, tokens=name in with_tokens)
            for name in self.architecture.branches
            if name not in skip
        }
        if any(encoded[name].tokens is None for name in with_tokens & encoded.keys()):
            raise no_tokens(self.architecture.backbone.name)
        return encoded

    def classify(self, encoded: Mapping[str, Encoded], examples: Sequence[Example]) -> Outputs:
        """Apply the interventions' `feature`, the heads and the fusion: the rest of `forward`.

        Args:
            encoded: The result of `encode`. A branch that is missing gets logits of 0.
            examples: The same batch. Its labels are hidden from the heads.

        Returns:
            Each branch's encoding and logits, and the fused logits (examples, labels).
        """
        blind, encoded = [example.blind for example in examples], dict(encoded)
        logits: dict[str, Tensor] = {}
        for (name, branch), linear in zip(
            self.architecture.branches.items(), self.linears, strict=True
        ):
            if name not in encoded:
                continue
            for intervention in self.get_interventions():
                feature = intervention.feature(name, encoded[name])
                encoded[name] = replace(encoded[name], feature=feature)
            feature = functional.dropout(encoded[name].feature, branch.dropout, self.training)
            if head := self._heads.get(name):
                logits[name] = head.head(replace(encoded[name], feature=feature), blind).float()
            else:
                logits[name] = linear(feature).float()
        if len(logits) < len(self.architecture.branches):
            zero = torch.zeros_like(next(iter(logits.values())))
            logits = {name: logits.get(name, zero) for name in self.architecture.branches}
        assert isinstance(self.fusion, Fusion)
        main, *sides = logits.values()
        fused = self.fusion(main, sides)
        return Outputs(
            encoded=encoded,
            logits=logits,
            fused=fused,
            fusion=self.fusion,
            examples=blind,
            run=self._run_others,
        )

    def losses(
        self,
        examples: Sequence[Example],
        progress: float = 0.0,
        terms: dict[str, Tensor] | None = None,
    ) -> Tensor:
        """Compute each example's training loss.

        It starts as the fusion's cross-entropy, plus each branch's times its `loss_weight`. Each
        intervention's `loss` is then applied in turn.

        Args:
            examples: A batch of labelled examples.
            progress: How far training has come, from 0 to 1.
            terms: A dict that receives what the interventions give to `Step.log`.

        Returns:
            The losses, (examples,).
        """
        labels = self._targets(examples).to(self.device, non_blocking=True)
        outputs = self(examples)
        step = Step(
            examples=examples,
            labels=labels,
            outputs=outputs,
            run=self._run_others,
            progress=progress,
            terms={} if terms is None else terms,
        )
        losses = step.cross_entropy
        for name, branch in self.architecture.branches.items():
            if branch.loss_weight:
                losses = losses + branch.loss_weight * step.loss_of(outputs.logits[name])
        for intervention in self.get_interventions():
            losses = intervention.loss(losses, step)
        return losses

    def _targets(self, examples: Sequence[Example]) -> Tensor:
        """Return the true labels in the form of `Step.labels`."""
        names = self.graph.labels
        if self.graph.task.multi_label:
            rows = [[name in label_names(e.label) for name in names] for e in examples]
            return torch.tensor(rows, dtype=torch.float32)
        return torch.tensor(
            [_NO_LABEL if e.label is None else names.index(e.label) for e in examples]
        )

    def _run_others(self, examples: Sequence[Example]) -> Outputs:
        if not examples:
            raise ValueError("`run` needs an example. A part of a batch may have no twins.")
        return self(examples)

    def final_logits(self, outputs: Outputs) -> Tensor:
        """Apply each intervention's `prediction` to the fused logits.

        Args:
            outputs: The result of `forward`.

        Returns:
            The logits to predict from, (examples, labels).
        """
        logits = outputs.fused
        for intervention in self.get_interventions():
            logits = intervention.prediction(logits, outputs)
        return logits

    def predict(self, examples: Sequence[Example]) -> Tensor:
        """Return the logits to predict from. Branches that do not affect them are skipped.

        Args:
            examples: The batch.

        Returns:
            The logits (examples, labels), not yet divided by `temperature`.
        """
        adjusting = [
            i for i in self.get_interventions() if type(i).prediction is not Intervention.prediction
        ]
        assert isinstance(self.fusion, Fusion)
        skip = adjusting[0].cancels(self.fusion) if len(adjusting) == 1 else ()
        return self.final_logits(self(examples, skip))

    def revisions(self) -> dict[str, str]:
        """Collect the Hub commits of the pretrained models that the backbones started from.

        Returns:
            Each commit, by the pretrained model's name.
        """
        backbones = (module for module in self.modules() if isinstance(module, Backbone))
        return {name: commit for each in backbones for name, commit in each.revisions.items()}

    def warn_of_cut_inputs(self) -> None:
        """Log one warning with the number of inputs truncated since the last call, if any were."""
        warn_of_cut(*(module.cut for module in self.modules() if isinstance(module, Backbone)))


def no_tokens(backbone: str) -> UserError:
    """Return the error for a backbone that was asked for token states, and gave none."""
    return UserError(
        f"this recipe's interventions read token states, and the backbone '{backbone}' gives none. "
        "Its `forward` must fill in `Encoded.tokens` when `tokens` is true."
    )


def backbone_folder(folder: Path, number: int) -> Path:
    return folder / f"backbone-{number}"
