"""The front ends: the command line, the window and its panels."""
