description: SENTA (Bi et al. 2021) on BERT, with the shared schedule.
task: aspect_sentiment
data: restaurant
backbone: {name: transformer, model: google-bert/bert-base-uncased, max_length: 120, dropout: null, unpad: true}
branches:
  fused:
    inputs: [text, aspect]
    loss_weight: 0.0
    dropout: 0.1
fusion: sum_tanh
interventions:
- {name: senta, branch: null, confounder: bert, alpha: head, prototypes: gold}
train: {epochs: 3, batch_size: 32, lr: 4.0e-05, weight_decay: 0.01, optimizer: adamw, warmup: 0.2, schedule: linear,
  clip: 1.0, select: last, patience: null, precision: bf16, micro_batch: null, checkpoint_minutes: 5.0}
seed: 0
device: auto
