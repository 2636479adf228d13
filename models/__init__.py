"""The catalog of models, and the weights of the hybrids' bridges."""
