"""Files that ship with the program: icon, interface translations and built-in sentences."""
