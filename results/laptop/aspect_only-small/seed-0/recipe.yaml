description: A probe that sees the aspect and not the review.
task: aspect_sentiment
data: laptop
backbone: {name: transformer, model: sentence-transformers/all-MiniLM-L6-v2, max_length: 120, dropout: null,
  unpad: true}
branches:
  aspect:
    inputs: [aspect]
    loss_weight: 0.0
    dropout: 0.1
fusion: sum_tanh
interventions: []
train: {epochs: 4, batch_size: 32, lr: 0.0001, weight_decay: 0.01, optimizer: adamw, warmup: 0.2, schedule: linear,
  clip: 1.0, select: last, patience: null, precision: auto, micro_batch: null, checkpoint_minutes: 5.0}
seed: 0
device: auto
