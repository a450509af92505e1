"""Writing files, progress and marked-up tables."""
