"""The CPU or GPU that a model runs on, and fast operations for each."""
