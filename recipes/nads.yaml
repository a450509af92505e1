# causalnlp run nads
description: NADS (Cao et al. 2022) on BERT.
extends: bert
task: aspect_sentiment
interventions: [nads]
train: {lr: 2.0e-5, epochs: 15, batch_size: 16}
