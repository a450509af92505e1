# causalnlp run text data.train=FILE
description: Plain BERT on one text, for your own data.
extends: bert
task: text_classification
data: null
branches:
  fused: null
  text: {}
