description: DINER (Wu et al. 2024) on BERT.
task: aspect_sentiment
data: {train: train.jsonl, dev: dev.jsonl, test: test.jsonl}
backbone: {name: transformer, model: encoder, max_length: 120, dropout: 0.0, unpad: true}
branches:
  review:
    inputs: [text]
    loss_weight: 0.0
    dropout: 0.1
fusion: sum_tanh
interventions:
- {name: ipw, branch: review, slices: 4, tau: 32.0, epsilon: 0.03125}
train: {epochs: 1, batch_size: 8, lr: 0.003, weight_decay: 0.01, optimizer: adamw, warmup: 0.2, schedule: linear,
  clip: 1.0, select: last, patience: null, precision: auto, micro_batch: null, checkpoint_minutes: 0.0}
seed: 0
device: cpu
