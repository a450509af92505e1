description: BERT trained for its worst group. The groups are the labels, split by data.slices.
task: text_classification
data: amazon_shift
backbone: {name: transformer, model: sentence-transformers/all-MiniLM-L6-v2, revision: null, max_length: null,
  dropout: null, lora: null, freeze: false, pooling: first, unpad: true}
branches:
  fused:
    inputs: [text]
    loss_weight: 0.0
    dropout: 0.1
fusion: sum_tanh
interventions:
- {name: group_dro, column: label, slices: true, eta: 0.01}
train:
  epochs: 4
  min_steps: 0
  batch_size: 32
  lr: 0.0001
  weight_decay: 0.01
  optimizer: adamw
  warmup: 0.2
  schedule: linear
  clip: 1.0
  clip_each: false
  select: last
  patience: null
  precision: bf16
  micro_batch: null
  checkpoint_minutes: 5.0
  log_to: []
  record_test: false
seed: 0
device: auto
