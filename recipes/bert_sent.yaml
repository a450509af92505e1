# causalnlp run bert_sent
description: A probe that sees the review and not the aspect.
extends: bert
branches:
  fused: null
  review: {inputs: [$document]}
