# causalnlp run group_dro
description: BERT trained for its worst group. The groups are the labels, split by data.slices.
extends: bert
interventions:
  - {name: group_dro, column: label}
