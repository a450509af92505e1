description: Distill (Bi et al. 2021) on BERT, with SENTA's schedule.
task: aspect_sentiment
data: laptop
backbone: {name: transformer, model: google-bert/bert-base-uncased, revision: null, pooling: first, max_length: 64,
  dropout: null, lora: null, freeze: false, unpad: true}
branches:
  fused:
    inputs: [aspect, text]
    loss_weight: 0.0
    dropout: 0.1
fusion: sum_tanh
interventions:
- {name: distill, teacher: null, temperature: 2.0, weight: 0.5}
train:
  epochs: 20
  min_steps: 0
  batch_size: 128
  lr: 1.0e-05
  weight_decay: 0.0
  optimizer: adamw
  warmup: 0.0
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
