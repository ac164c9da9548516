"""Playing from Python: one game, one seat's view of a game, and many games at once."""
