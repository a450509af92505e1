# causalnlp run nli_poe
description: A product of experts with a model of the hypothesis alone.
extends: nli
interventions:
  # The strength was chosen on dev: at 1, the model loses too much there. See docs/methods.md.
  - {name: product_of_experts, inputs: [hypothesis], strength: 0.5}
