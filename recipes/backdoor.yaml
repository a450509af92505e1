# causalnlp run backdoor --preset small
description: BERT whose logits are adjusted for the confounder that data.slices names.
extends: bert
data: cebab_shortcut
interventions:
  - {name: backdoor}
