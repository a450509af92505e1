"""The training loop that every recipe shares, with its optimiser and checkpoints."""
