"""Choosing which rows to label next."""
