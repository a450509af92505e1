# causalnlp run nli
description: Plain BERT on the premise and the hypothesis as a pair.
extends: bert
task: nli
data: cad_snli
backbone: {max_length: null}  # as much as the encoder takes
per_data:
  cad_snli:
    backbone: {max_length: 120}
branches:
  fused: {inputs: [premise, hypothesis]}
