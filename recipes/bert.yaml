# causalnlp run bert
description: Plain BERT on the review and the aspect as a pair.
data: laptop
# DINER reads 120 tokens. They are taken around the aspect.
backbone: {name: transformer, model: google-bert/bert-base-uncased, max_length: 120}
branches:
  fused: {inputs: [text, aspect]}
# DINER's published schedule. The other recipes inherit it, so that they compare.
train: {epochs: 20, batch_size: 256, lr: 5.0e-5, weight_decay: 0.01, warmup: 0.2, clip: 1.0}
