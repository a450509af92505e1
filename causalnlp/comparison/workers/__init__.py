"""Training a comparison's runs: one by one, in several processes, or on a Ray cluster."""
