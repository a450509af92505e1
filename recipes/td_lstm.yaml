# causalnlp run td_lstm
description: TD-LSTM (Tang et al. 2016) on word vectors.
data: laptop
backbone: {name: word_vectors, vectors: en_core_web_lg}
per_data:
  laptop, restaurant, laptop_xml, restaurant_xml, mams, dmaste, cebab, cebab_shortcut, sample:
    backbone: {max_length: 120}
branches:
  fused: {inputs: [text, aspect]}
interventions: [td_lstm]
# The other word-vector recipes inherit this schedule.
train:
  optimizer: adam
  lr: 1.0e-3
  weight_decay: 1.0e-5
  batch_size: 32
  warmup: 0
  schedule: constant
  clip: null
  epochs: 30
  select: accuracy
  patience: 5
