# causalnlp run nli
description: Plain BERT on the premise and the hypothesis as a pair.
extends: bert
task: nli
data: cad_snli
