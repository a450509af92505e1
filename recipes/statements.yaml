# causalnlp run statements
description: Continues reviews_en_terms, so that it reads statements too. It gave reviews_en.
extends: extract_reviews
init: reviews_en_terms
data:
  name: mams_themes
  pool: {dmaste: 1, written_reviews: 1, amazon_statements: 1}
interventions:
  aspect_tagger: {statements: true}
train: {epochs: 2, batch_size: 24, lr: 8.0e-4}
