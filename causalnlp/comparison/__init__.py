"""Comparing several runs in one table."""
