"""The HTML report on finished runs. Nothing here needs torch, weights or a network."""
