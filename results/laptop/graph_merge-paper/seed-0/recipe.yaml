description: GraphMerge (Hou et al. 2021) on BERT and the parses of two spaCy models.
task: aspect_sentiment
data: laptop
backbone: {name: transformer, model: google-bert/bert-base-uncased, revision: null, max_length: 120, dropout: null,
  lora: null, freeze: false, pooling: first, unpad: true}
branches:
  fused:
    inputs: [text, aspect]
    loss_weight: 0.0
    dropout: 0.1
fusion: sum_tanh
interventions:
- name: graph_merge
  branch: null
  parsers: [en_core_web_sm, en_core_web_md]
  hidden: 128
  heads: 4
  layers: 2
  dropout: 0.1
train:
  epochs: 5
  min_steps: 0
  batch_size: 32
  lr: 0.0001
  weight_decay: 0.0
  optimizer: adam
  warmup: 0.2
  schedule: linear
  clip: 1.0
  clip_each: false
  select: last
  patience: null
  precision: fp32
  micro_batch: null
  checkpoint_minutes: 5.0
  log_to: []
  record_test: false
seed: 0
device: auto
