# causalnlp run prompted
description: An instruction-tuned model, shown one training example of each label.
data: laptop
backbone:
  name: language_model
  max_characters: 1000
  template: |-
    Sentence: {text}
    Question: Is the sentiment towards "{aspect}" {labels}?
    Answer:
branches:
  fused: {inputs: [text, aspect]}
train: {epochs: 0}
