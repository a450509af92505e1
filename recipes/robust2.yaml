# causalnlp run robust2
description: The parts of `robust`, with neutral bystanders and contexts cut out of long reviews.
extends: bert
task: aspect_sentiment
backbone: {max_length: null}  # as much as the encoder takes
per_data:  # the benchmarks are read as by the recipes that it is compared with
  laptop, restaurant, cebab: {backbone: {max_length: 120}}
interventions:
  - {name: bystanders, share: 0.2}
  - {name: aspect_anchoring}
  - {name: opinion_reversal, probability: 0.5, others: 0.5}
  - {name: context_resampling, probability: 0.5, sentences: 2, excerpts: true}
train: {epochs: 8, batch_size: 32, lr: 4.0e-5}
