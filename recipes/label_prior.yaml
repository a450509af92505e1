# causalnlp run label_prior
description: Plain BERT that predicts as if every label had been equally common in training.
extends: bert
interventions:
  - {name: label_prior, strength: 1.0}
