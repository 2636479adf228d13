"""Running compiled graphs: one stepping protocol for every architecture."""
