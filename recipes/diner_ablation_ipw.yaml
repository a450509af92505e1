# causalnlp run diner_ablation_ipw
description: "DINER's Table 3: the fused branch, and the review branch with the ipw head."
extends: diner_roberta
task: aspect_sentiment
branches: {aspect: null}
interventions:
  - {name: ipw, branch: review}
  - {name: counterfactual, remove: [review]}
