description: BERT that hides an attribute from an adversary.
task: aspect_sentiment
data: cebab_shortcut
backbone: {name: transformer, model: sentence-transformers/all-MiniLM-L6-v2, revision: null, pooling: first,
  max_length: 120, dropout: null, lora: null, freeze: false, unpad: true}
branches:
  fused:
    inputs: [text, aspect]
    loss_weight: 0.0
    dropout: 0.1
fusion: sum_tanh
interventions:
- {name: adversarial, column: null, branch: null, weight: 1.0, hidden: 256}
train:
  epochs: 2
  min_steps: 0
  batch_size: 32
  lr: 0.0001
  weight_decay: 0.01
  optimizer: adamw
  warmup: 0.2
  schedule: linear
  clip: 1.0
  select: worst_slice
  patience: null
  precision: bf16
  micro_batch: null
  checkpoint_minutes: 5.0
  log_to: []
seed: 0
device: auto
