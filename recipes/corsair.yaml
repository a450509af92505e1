# causalnlp run corsair --preset small
description: BERT that subtracts what it says of the same text with its words masked.
extends: bert
data: cebab_shortcut
interventions:
  - {name: corsair}
