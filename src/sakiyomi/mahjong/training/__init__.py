"""Learning from logged games, and measuring agreement with them."""
