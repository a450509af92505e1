description: BERT that finds a review's aspects and judges them, in one pass.
task: aspect_sentiment
data: {train: train.jsonl, dev: dev.jsonl, test: test.jsonl}
backbone: {name: transformer, model: encoder, revision: null, pooling: first, max_length: 120, dropout: null,
  lora: 2, freeze: false, unpad: true}
branches:
  review:
    inputs: [text]
    loss_weight: 0.0
    dropout: 0.1
fusion: sum_tanh
interventions:
- {name: aspect_tagger, branch: null, tag_weight: 0.5, dropout: 0.1, complete: null}
- {name: opinion_reversal, positive: null, negative: null, absent: null, probability: 0.5, others: 0.5,
  rules: plain}
- {name: context_resampling, absent: null, probability: 0.3, sentences: 1, max_words: 14, excerpts: false,
  categories: false}
train:
  epochs: 2
  min_steps: 0
  batch_size: 8
  lr: 0.003
  weight_decay: 0.01
  optimizer: adamw
  warmup: 0.1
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
