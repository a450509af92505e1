# causalnlp run bert
description: Plain BERT on all of the task's fields, such as a review and its aspect.
data: laptop
backbone: {name: transformer, model: google-bert/bert-base-uncased}
per_data:  # DINER reads 120 tokens of the benchmarks. They are taken around the aspect.
  laptop, restaurant, laptop_xml, restaurant_xml, mams, dmaste, cebab, cebab_shortcut, sample:
    backbone: {max_length: 120}
  cad_snli:
    backbone: {max_length: 120}
branches:
  fused: {}  # with no inputs, a branch reads all fields
# DINER's published schedule. The other recipes inherit it, so that they compare.
train: {epochs: 20, batch_size: 256, lr: 5.0e-5, weight_decay: 0.01, warmup: 0.2, clip: 1.0}
