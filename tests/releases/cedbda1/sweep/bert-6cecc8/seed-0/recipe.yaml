description: Plain BERT on the review and the aspect as a pair.
task: aspect_sentiment
data: {train: train.jsonl, dev: dev.jsonl, test: test.jsonl}
backbone: {name: transformer, model: encoder, revision: null, pooling: first, max_length: 120, dropout: null,
  lora: null, freeze: false, unpad: true}
branches:
  fused:
    inputs: [text, aspect]
    loss_weight: 0.0
    dropout: 0.1
fusion: sum_tanh
interventions: []
train:
  epochs: 1
  min_steps: 0
  batch_size: 8
  lr: 0.01
  weight_decay: 0.01
  optimizer: adamw
  warmup: 0.2
  schedule: linear
  clip: 1.0
  select: last
  patience: null
  precision: fp32
  micro_batch: null
  checkpoint_minutes: 5.0
  log_to: []
seed: 0
device: cpu
