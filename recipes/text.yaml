# causalnlp run text data.train=FILE
description: Plain BERT on one text, for your own data.
extends: bert
task: text_classification
data: null
backbone: {max_length: null}  # as much as the encoder takes
branches:
  fused: null
  text: {inputs: [text]}
