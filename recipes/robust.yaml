# causalnlp run robust
description: BERT read at the aspect, and trained on reviews with redrawn contexts and opinions.
extends: bert
task: aspect_sentiment
backbone: {max_length: null}  # as much as the encoder takes
per_data:  # the benchmarks are read as by the recipes that it is compared with
  laptop, restaurant, cebab: {backbone: {max_length: 120}}
interventions:
  - {name: aspect_anchoring}
  - {name: opinion_reversal, probability: 0.5, others: 0.5}
  - {name: context_resampling, probability: 0.5, sentences: 2}
