# causalnlp run consistency data.train=FILE
description: BERT that learns to give a row and its perturbed copy the same answer.
extends: bert
interventions:
  - {name: augmentation}
  - {name: consistency}
