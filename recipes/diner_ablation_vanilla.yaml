# causalnlp run diner_ablation_vanilla
description: "DINER's Table 3: the fused branch alone."
extends: diner_roberta
task: aspect_sentiment
branches: {aspect: null, review: null}
interventions: []
