# causalnlp run reweighting
description: BERT, with less weight on rows that one field alone gets right.
extends: bert
interventions:
  - {name: reweighting, inputs: [$shortcut]}
