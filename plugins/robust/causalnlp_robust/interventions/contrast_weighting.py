"""Contrast weighting: more weight on the texts whose aspects disagree."""

from typing import Annotated

from pydantic import Field
from torch import Tensor

from causalnlp import Graph, Intervention, Preparation, Step
from causalnlp_robust.english.text_edits import require_aspects
from causalnlp_robust.label_roles import Absence


class ContrastWeighting(Intervention):
    """Multiplies the loss of each row whose text has aspects with different labels.

    These are the few rows in which the overall mood is not the answer. A row keeps its weight when
    it is rewritten, and a category that the text does not speak of counts for nothing.
    """

    class Options(Absence):
        weight: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 3.0

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        require_aspects(graph.task)
        self.absent = options.absent_among(graph.labels)
        self.contrasting: set[tuple[str, str]] = set()  # ids and aspects

    def prepare(self, preparation: Preparation) -> None:
        judged = [row for row in preparation.examples if row.label not in (None, self.absent)]
        labels: dict[str, set[str | None]] = {}
        for row in judged:
            labels.setdefault(row.fields["text"], set()).add(row.label)
        self.contrasting = {
            (row.id, row.fields["aspect"]) for row in judged if len(labels[row.fields["text"]]) > 1
        }

    def loss(self, losses: Tensor, step: Step) -> Tensor:
        chosen = ((row.id, row.fields["aspect"]) in self.contrasting for row in step.examples)
        return losses * losses.new_tensor([self.options.weight if each else 1 for each in chosen])
