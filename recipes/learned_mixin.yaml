# causalnlp run learned_mixin
description: BERT in a learned mix with a model of one field alone.
extends: bert
interventions:
  - {name: learned_mixin, inputs: [$shortcut]}
