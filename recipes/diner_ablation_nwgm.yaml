# causalnlp run diner_ablation_nwgm
description: "DINER's Table 3: the fused branch, and the review branch with the nwgm head."
extends: diner_roberta
task: aspect_sentiment
branches: {aspect: null}
interventions:
  - {name: nwgm, branch: review}
  - {name: counterfactual, remove: [review]}
