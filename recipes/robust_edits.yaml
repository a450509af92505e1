# causalnlp run robust_edits
description: The robust recipe with model-written edits of the training rows in place of its reversal rules.
extends: robust
interventions:
  - {name: aspect_anchoring}
  - {name: edits}
  - {name: context_resampling, probability: 0.5, sentences: 2}
per_data:
  laptop: {interventions: {edits: {file: laptop}}}
  restaurant: {interventions: {edits: {file: restaurant}}}
