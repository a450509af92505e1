# causalnlp run robust2_roberta
description: The robust2 recipe on RoBERTa.
extends: robust2
backbone: {model: FacebookAI/roberta-base}
