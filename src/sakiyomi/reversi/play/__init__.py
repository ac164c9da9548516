"""Players, matches, GTP and reviews."""
