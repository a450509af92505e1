# causalnlp run diner_ablation_tde
description: "DINER's Table 3: the fused branch, and the review branch with the context_tde head."
extends: diner_roberta
task: aspect_sentiment
branches: {aspect: null}
interventions:
  - {name: context_tde, branch: review}
  - {name: counterfactual, remove: [review]}
