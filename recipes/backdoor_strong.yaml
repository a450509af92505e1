# causalnlp run backdoor_strong --preset small
description: The backdoor adjustment at double strength, for a model that fits all its training rows.
extends: backdoor
interventions:
  - {name: backdoor, strength: 2.0}
