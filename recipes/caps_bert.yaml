# causalnlp run caps_bert
description: CapsNet-BERT (Jiang et al. 2019).
extends: bert
task: aspect_sentiment
interventions: [capsules]
train: {optimizer: adam, lr: 2.0e-5, weight_decay: 0, epochs: 5, batch_size: 32}
