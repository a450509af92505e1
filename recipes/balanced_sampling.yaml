# causalnlp run balanced_sampling --preset small
description: BERT on batches that draw evenly on the groups.
extends: bert
data: cebab_shortcut
interventions:
  - {name: balanced_sampling}
