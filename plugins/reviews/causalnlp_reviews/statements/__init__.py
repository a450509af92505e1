"""Training a model to read statements: the format, the data and the head."""
