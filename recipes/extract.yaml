# causalnlp run extract
description: BERT that finds a review's aspects and judges them, in one pass.
task: aspect_sentiment
data: laptop_xml
backbone: {name: transformer, model: google-bert/bert-base-uncased, max_length: 256}
branches:
  review: {inputs: [text]}
interventions:
  - {name: aspect_tagger}
  - {name: opinion_reversal, probability: 0.5, others: 0.5}
  - {name: context_resampling, probability: 0.3, sentences: 1}
train: {epochs: 4, batch_size: 16, lr: 4.0e-5, warmup: 0.1}
