# causalnlp run propensity_weighting --preset small
description: BERT on rows that are weighted so that data.slices no longer goes with the label.
extends: bert
data: cebab_shortcut
interventions:
  - {name: propensity_weighting}
