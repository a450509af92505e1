# causalnlp run jtt --preset small
description: BERT trained again, with the errors of a first model repeated.
extends: bert
data: cebab_shortcut
interventions:
  - {name: jtt}
