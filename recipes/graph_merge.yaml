# causalnlp run graph_merge
description: GraphMerge (Hou et al. 2021) on BERT and the parses of two spaCy models.
extends: bert
interventions: [graph_merge]
# The learning rate was chosen on laptop's dev set: see docs/baselines.md.
train: {optimizer: adam, lr: 1.0e-4, weight_decay: 0, epochs: 5, batch_size: 32}
