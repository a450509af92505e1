description: The extract recipe on RoBERTa.
task: aspect_sentiment
data: restaurant_xml
backbone: {name: transformer, model: FacebookAI/roberta-base, revision: null, pooling: first, max_length: 256,
  dropout: null, lora: null, unpad: true}
branches:
  review:
    inputs: [text]
    loss_weight: 0.0
    dropout: 0.1
fusion: sum_tanh
interventions:
- {name: aspect_tagger, branch: null, tag_weight: 0.5, dropout: 0.1}
- {name: opinion_reversal, positive: null, negative: null, probability: 0.5, others: 0.5}
- {name: context_resampling, probability: 0.3, sentences: 1, max_words: 14}
train: {epochs: 4, batch_size: 16, lr: 4.0e-05, weight_decay: 0.01, optimizer: adamw, warmup: 0.1, schedule: linear,
  clip: 1.0, select: last, patience: null, precision: bf16, micro_batch: null, checkpoint_minutes: 5.0}
seed: 0
device: auto
