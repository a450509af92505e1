# causalnlp run bert_xu
description: Plain BERT as Xu et al. 2019 trained it, which is the BERT that ARTS quotes.
extends: bert
backbone: {pooling: frozen_pooler}
per_data:
  laptop: {backbone: {max_length: 100}}
  restaurant: {backbone: {max_length: 100}}
branches:
  fused: {inputs: [aspect, text]}
train:
  lr: 3.0e-5
  epochs: 4
  batch_size: 32
  select: loss
  optimizer: bert_adam
  warmup: 0.1
  schedule: linear_twice
  clip_each: true
  precision: fp32
