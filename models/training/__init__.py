"""The recipe that trains a hybrid's bridge. It needs the `training` extra; users never run it."""
