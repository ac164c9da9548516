"""A game or a hand in, findings out."""
