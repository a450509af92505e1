# causalnlp run leace --preset small
description: BERT with an attribute erased from its feature after training.
extends: bert
data: cebab_shortcut
interventions:
  - {name: leace}
