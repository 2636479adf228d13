"""Choosing tokens. A strategy is a generator, and one driver runs them all."""
