description: TD-LSTM (Tang et al. 2016) on word vectors.
task: aspect_sentiment
data: {train: train.jsonl, dev: dev.jsonl, test: test.jsonl}
backbone: {name: word_vectors, vectors: vectors.txt, frequent: 50000, trainable: false, max_length: 120}
branches:
  fused:
    inputs: [text, aspect]
    loss_weight: 0.0
    dropout: 0.1
fusion: sum_tanh
interventions:
- {name: td_lstm, branch: null, hidden: 8}
train: {epochs: 2, batch_size: 8, lr: 0.003, weight_decay: 1.0e-05, optimizer: adam, warmup: 0.0, schedule: constant,
  clip: null, select: accuracy, patience: 5, precision: auto, micro_batch: null, checkpoint_minutes: 5.0}
seed: 0
device: cpu
