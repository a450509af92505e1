# causalnlp run vrex --preset small
description: BERT with a penalty on the variance of the groups' losses.
extends: bert
data: cebab_shortcut
interventions:
  - {name: vrex}
