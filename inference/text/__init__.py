"""What stands between people's text and a model: splitting, protecting and checking."""
