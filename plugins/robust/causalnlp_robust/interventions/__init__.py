"""The interventions, each in a file with its registered name."""
