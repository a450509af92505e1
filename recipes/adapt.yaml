# causalnlp run adapt data.train=FILE
description: Continues reviews_en, or the model that init names, on a few labels of your own.
init: reviews_en
data: {folds: auto}
train: {epochs: 3, min_steps: 80, batch_size: 8, lr: 1.0e-4, warmup: 0.1}
