# causalnlp run adversarial --preset small
description: BERT that hides an attribute from an adversary.
extends: bert
data: cebab_shortcut
interventions:
  - {name: adversarial}
