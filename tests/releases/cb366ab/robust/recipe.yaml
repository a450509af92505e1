description: BERT read at the aspect, and trained on reviews with redrawn contexts and opinions.
task: aspect_sentiment
data: {train: train.jsonl, dev: dev.jsonl, test: test.jsonl}
backbone: {name: transformer, model: encoder, max_length: 120, dropout: null, unpad: true}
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
train: {epochs: 2, batch_size: 8, lr: 0.003, weight_decay: 0.01, optimizer: adamw, warmup: 0.2, schedule: linear,
  clip: 1.0, select: last, patience: null, precision: auto, micro_batch: null, checkpoint_minutes: 5.0}
seed: 0
device: cpu
