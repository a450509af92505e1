description: Plain BERT as Xu et al. 2019 trained it, which is the BERT that ARTS quotes.
task: aspect_sentiment
data: laptop
backbone: {name: transformer, model: google-bert/bert-base-uncased, revision: null, max_length: 100, dropout: null,
  lora: null, freeze: false, pooling: frozen_pooler, unpad: true}
branches:
  fused:
    inputs: [aspect, text]
    loss_weight: 0.0
    dropout: 0.1
fusion: sum_tanh
interventions: []
train:
  epochs: 4
  min_steps: 0
  batch_size: 32
  lr: 3.0e-05
  weight_decay: 0.01
  optimizer: bert_adam
  warmup: 0.1
  schedule: linear_twice
  clip: 1.0
  clip_each: true
  select: loss
  patience: null
  precision: fp32
  micro_batch: null
  checkpoint_minutes: 5.0
  log_to: []
  record_test: true
seed: 2
device: auto
