description: DINER (Wu et al. 2024) on BERT.
task: aspect_sentiment
data: {train: train.jsonl, dev: dev.jsonl, test: test.jsonl}
backbone: {name: transformer, model: encoder, max_length: 120, dropout: 0.0, unpad: true}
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
- {name: context_tde, branch: review, slices: 4, tau: 32.0, epsilon: 0.03125, field: null, layers: 3,
  warmup_epochs: 1, max_entries: 4096}
- name: counterfactual
  remove: [aspect, review]
  void: 0.0
train: {epochs: 2, batch_size: 8, lr: 0.003, weight_decay: 0.01, optimizer: adamw, warmup: 0.2, schedule: linear,
  clip: 1.0, select: last, patience: null, precision: auto, micro_batch: null, checkpoint_minutes: 5.0}
seed: 0
device: cpu
