"""The built-in fusions, and the interventions that several methods share."""
