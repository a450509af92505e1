# causalnlp run statements_base
description: Reads aspects and statements with an adapter on a base-size English encoder.
extends: statements
init: null
backbone:
  model: sentence-transformers/all-mpnet-base-v2
  revision: e8c3b32edf5434bc2275fc9bab85f82640a19130
  lora: 8
train: {lr: 5.0e-4}
