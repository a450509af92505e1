# causalnlp run extract_reviews
description: A small adapter, trained on openly licensed reviews. It gave reviews_en_terms.
extends: extract
data: {name: dmaste, pool: {mams: 1}}
backbone:
  model: sentence-transformers/all-MiniLM-L6-v2
  revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
  lora: 32
train: {epochs: 4, lr: 1.0e-3}
