# causalnlp run dfr --preset small
description: BERT whose last layer is refitted on balanced groups of the dev set.
extends: bert
data: cebab_shortcut
interventions:
  - {name: dfr}
