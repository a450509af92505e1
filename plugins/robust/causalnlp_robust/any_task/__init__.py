"""Perturbations for any text task, all of which keep the label."""
