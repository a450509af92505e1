# causalnlp run robust_diner
description: The three parts of `robust` on DINER's graph.
extends: diner
task: aspect_sentiment
interventions:
  aspect_anchoring: {}
  opinion_reversal: {probability: 0.5, others: 0.5}
  context_resampling: {probability: 0.5, sentences: 2}
