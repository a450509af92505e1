"""Hooks, and the registry of the parts that plugins provide."""
