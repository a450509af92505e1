description: 'DINER''s Table 3: the fused branch and the aspect branch.'
task: aspect_sentiment
data:
  name: restaurant
  tests: {mams: mams}
backbone: {name: transformer, model: FacebookAI/roberta-base, revision: null, max_length: 120, dropout: null,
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
fusion: sum_tanh
interventions:
- name: counterfactual
  remove: [aspect]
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
  precision: fp32
  micro_batch: null
  checkpoint_minutes: 5.0
  log_to: []
  record_test: false
seed: 0
device: auto
