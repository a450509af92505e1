"""Datasets of text classification that have a known shortcut."""
