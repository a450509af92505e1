# causalnlp run robust_edits_roberta
description: The robust_edits recipe on RoBERTa.
extends: robust_edits
backbone: {model: FacebookAI/roberta-base}
