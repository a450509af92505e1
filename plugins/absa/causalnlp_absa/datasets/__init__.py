"""The benchmarks of aspect sentiment, and a small sample."""
