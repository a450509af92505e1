description: A product of experts with a model of the hypothesis alone.
task: nli
data: cad_snli
backbone: {name: transformer, model: sentence-transformers/all-MiniLM-L6-v2, revision: null, pooling: first,
  max_length: 120, dropout: null, unpad: true}
branches:
  fused:
    inputs: [premise, hypothesis]
    loss_weight: 0.0
    dropout: 0.1
fusion: sum_tanh
interventions:
- name: product_of_experts
  inputs: [hypothesis]
  folds: 3
  strength: 0.5
train: {epochs: 4, batch_size: 32, lr: 0.0001, weight_decay: 0.01, optimizer: adamw, warmup: 0.2, schedule: linear,
  clip: 1.0, select: last, patience: null, precision: fp32, micro_batch: null, checkpoint_minutes: 5.0}
seed: 0
device: auto
