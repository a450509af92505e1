# causalnlp run extract_roberta
description: The extract recipe on RoBERTa.
extends: extract
backbone: {model: FacebookAI/roberta-base}
