description: The robust recipe on RoBERTa.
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
fusion: sum_tanh
interventions:
- {name: aspect_anchoring, branch: null}
- {name: opinion_reversal, positive: null, negative: null, absent: null, probability: 0.5, others: 0.5}
- {name: context_resampling, absent: null, probability: 0.5, sentences: 2, max_words: 14, excerpts: false}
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
  clip_each: false
  select: last
  patience: null
  precision: fp32
  micro_batch: null
  checkpoint_minutes: 5.0
  log_to: []
  record_test: false
seed: 2
device: auto
