# causalnlp run roberta
description: Plain RoBERTa on all of the task's fields, such as a review and its aspect.
extends: bert
backbone: {model: FacebookAI/roberta-base}
