description: DINER (Wu et al. 2024) on BERT, with a branch for each field.
task: aspect_sentiment
data:
  name: restaurant
  tests: {mams: mams}
backbone: {name: transformer, model: google-bert/bert-base-uncased, revision: null, max_length: 120, dropout: null,
  lora: null, freeze: false, pooling: first, unpad: true}
branches:
  fused:
    inputs: [text, aspect]
    loss_weight: 0.0
    dropout: 0.1
  aspect:
    inputs: [aspect]
    loss_weight: 0.8
    dropout: 0.1
  review:
    inputs: [text]
    loss_weight: 1.0
    dropout: 0.1
fusion: sum_tanh
interventions:
- {name: context_tde, branch: review, slices: 4, tau: 32.0, epsilon: 0.03125, field: null, column: null,
  layers: 3, warmup_epochs: 1, max_entries: 4096}
- name: counterfactual
  remove: [aspect, review]
  void: 0.0
train:
  epochs: 20
  min_steps: 0
  batch_size: 256
  lr: 5.0e-05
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
