# causalnlp run poe
description: BERT in a product of experts with a model of one field alone.
extends: bert
interventions:
  - {name: product_of_experts, inputs: [$shortcut]}
