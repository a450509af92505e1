# causalnlp run robust2
description: The parts of `robust`, with neutral bystanders and contexts cut out of long reviews.
extends: bert
interventions:
  - {name: bystanders, share: 0.2}
  - {name: aspect_anchoring}
  - {name: opinion_reversal, probability: 0.5, others: 0.5}
  - {name: context_resampling, probability: 0.5, sentences: 2, excerpts: true}
train: {epochs: 8, batch_size: 32, lr: 4.0e-5}
