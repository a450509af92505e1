# causalnlp run diner_ablation_aspect
description: "DINER's Table 3: the fused branch and the aspect branch."
extends: diner_roberta
task: aspect_sentiment
branches: {review: null}
interventions:
  - {name: counterfactual, remove: [aspect]}
