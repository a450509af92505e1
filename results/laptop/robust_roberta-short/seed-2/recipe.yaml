description: The robust recipe on RoBERTa.
task: aspect_sentiment
data: laptop
backbone: {name: transformer, model: FacebookAI/roberta-base, max_length: 120, dropout: null, unpad: true}
branches:
  fused:
    inputs: [text, aspect]
    loss_weight: 0.0
    dropout: 0.1
fusion: sum_tanh
interventions:
- {name: aspect_anchoring, branch: null}
- {name: opinion_reversal, positive: null, negative: null, probability: 0.5, others: 0.5}
- {name: context_resampling, probability: 0.5, sentences: 2, max_words: 14}
train: {epochs: 3, batch_size: 32, lr: 4.0e-05, weight_decay: 0.01, optimizer: adamw, warmup: 0.2, schedule: linear,
  clip: 1.0, select: last, patience: null, precision: auto, micro_batch: null, checkpoint_minutes: 5.0}
seed: 2
device: auto
