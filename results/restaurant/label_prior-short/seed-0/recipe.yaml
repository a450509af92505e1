description: Plain BERT that predicts as if every label had been equally common in training.
task: aspect_sentiment
data:
  name: restaurant
  tests: {mams: mams}
backbone: {name: transformer, model: google-bert/bert-base-uncased, revision: null, pooling: first, max_length: 120,
  dropout: null, lora: null, freeze: false, unpad: true}
branches:
  fused:
    inputs: [text, aspect]
    loss_weight: 0.0
    dropout: 0.1
fusion: sum_tanh
interventions:
- {name: label_prior, strength: 1.0}
train:
  epochs: 3
  min_steps: 0
  batch_size: 32
  lr: 4.0e-05
  weight_decay: 0.01
  optimizer: adamw
  warmup: 0.2
  schedule: linear
  clip: 1.0
  select: last
  patience: null
  precision: bf16
  micro_batch: null
  checkpoint_minutes: 5.0
  log_to: []
seed: 0
device: auto
