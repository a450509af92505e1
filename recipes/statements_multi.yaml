# causalnlp run statements_multi
description: Reads aspects and statements with an adapter on a multilingual encoder.
extends: statements
init: null
backbone:
  model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  revision: e8f8c211226b894fcb81acc59f3b34ba3efd5f42
  lora: 16
train: {lr: 1.0e-3}
