"""What is kept on disk for the user: history, settings and the glossary."""
