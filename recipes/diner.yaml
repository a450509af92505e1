# causalnlp run diner
description: DINER (Wu et al. 2024) on BERT, with a branch for each field.
extends: bert
branches:
  fused: {}
  $other: {inputs: [$other], loss_weight: 0.8}  # the aspect, a claim or a hypothesis
  $document: {inputs: [$document], loss_weight: 1.0}  # the review, the evidence or a premise
fusion: sum_tanh
interventions:
  - {name: context_tde, branch: $document, field: $other, layers: 3}
  - {name: counterfactual, remove: [$other, $document]}
per_task:
  aspect_sentiment:  # the same graph, with the paper's name for the text's branch
    branches:
      text: null
      review: {inputs: [text], loss_weight: 1.0}
    interventions:
      context_tde: {branch: review, field: null}
      counterfactual: {remove: [aspect, review]}
