"""The panels, one a file. They draw records, and know no architecture."""
